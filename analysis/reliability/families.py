"""Which models are relatives."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.arrays import Bools, Floats, Ints
from analysis.scores import Scores

NEAR_COPY_CORRELATION = 0.9
# "org/model", "org__model", or HELM's "org_model", where the organisation is no date.
_ORGANISATION = (
    re.compile(r"([^/]+?)(?:/|__)."),
    re.compile(r"(?!\d+_)([^_]+)_(?!\d+$)[^_]*[-.][^_]*$"),
)


def family_codes(scores: Scores) -> Ints:
    """Each model's family as 0, 1, …."""
    codes: Ints = kinship(scores)[0]
    return codes


def kinship(scores: Scores) -> Ints:
    """Rows of codes, the first being families. Models that share any row's code are relatives.

    Families are those that the data names, else the organisation in each name. Near-copies all join
    the organisation that most of them come from. Merging their whole organisations instead would
    chain most of a leaderboard together, through weak models that always give the same letter.
    """
    if scores.families is not None:
        return _codes(np.array(scores.families))[None]
    from scipy.sparse.csgraph import connected_components

    named = _codes(np.array([organisation(model) for model in scores.models]))
    copies = connected_components(_near_copies(scores.values), directed=False)[1]
    homes = np.array([np.bincount(named[copies == code]).argmax() for code in np.unique(copies)])
    return np.array([_codes(homes[copies]), named])


def organisation(model: str) -> str:
    """The part of a name that says who made the model, or else the whole name."""
    name = model.removeprefix("details_").lower()
    return next((found[1] for form in _ORGANISATION if (found := form.match(name))), name)


def _codes(labels: NDArray[Any]) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _near_copies(values: Floats) -> Bools:
    """Models that agree closely both as they are and beyond what item difficulty explains."""
    ease = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    filled = np.where(np.isnan(values), ease, values).astype(np.float32)
    with np.errstate(invalid="ignore", divide="ignore"):
        raw = np.corrcoef(filled, dtype=np.float32)
        beyond = np.corrcoef(filled - ease.astype(np.float32), dtype=np.float32)
    near: Bools = np.minimum(raw, beyond) >= NEAR_COPY_CORRELATION
    return near
