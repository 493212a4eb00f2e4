"""Which models are relatives."""

import re

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.scores import Scores

NEAR_COPY_CORRELATION = 0.9
# "org/model", "org__model", or HELM's "org_model", where the organisation is no date.
_ORGANISATION = (
    re.compile(r"([^/]+?)(?:/|__)."),
    re.compile(r"(?!\d+_)([^_]+)_(?!\d+$)[^_]*[-.][^_]*$"),
)


def family_codes(scores: Scores) -> Ints:
    """Each model's family as 0, 1, ….

    The families that the data names, else the organisation in each name, merged with near-copies.
    """
    if scores.families is not None:
        return np.unique(np.array(scores.families), return_inverse=True)[1]
    from scipy.sparse.csgraph import connected_components

    named = np.unique([organisation(model) for model in scores.models], return_inverse=True)[1]
    related = (named[:, None] == named) | _near_copies(scores.values)
    codes: Ints = connected_components(related, directed=False)[1]
    return codes


def organisation(model: str) -> str:
    """The part of a name that says who made the model, or else the whole name."""
    name = model.removeprefix("details_").lower()
    return next((found[1] for form in _ORGANISATION if (found := form.match(name))), name)


def _near_copies(values: Floats) -> np.ndarray:
    """Models that agree closely both as they are and beyond what item difficulty explains."""
    ease = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    filled = np.where(np.isnan(values), ease, values).astype(np.float32)
    with np.errstate(invalid="ignore", divide="ignore"):
        raw = np.corrcoef(filled, dtype=np.float32)
        beyond = np.corrcoef(filled - ease.astype(np.float32), dtype=np.float32)
    return np.minimum(raw, beyond) >= NEAR_COPY_CORRELATION
