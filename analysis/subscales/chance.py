"""An observed figure beside the same figure under random regrouping."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import require_between, require_count

MOST_RESAMPLES = 100_000
_TIE = 1e-9
_COLUMNS = ("chance", "chance_low", "chance_high", "p_value", "p_adjusted")


def require_options(n_resamples: int, confidence_level: float) -> None:
    require_count("n_resamples", n_resamples, least=20, most=MOST_RESAMPLES)
    require_between("confidence_level", confidence_level, 0.5, 1)


def against_chance(observed: Floats, draws: Floats, confidence_level: float) -> dict[str, Floats]:
    """The mean and central range of `draws` (resamples × figures), and p for "larger than chance".

    `p_adjusted` allows for all the figures: it sets each, standardised, against the largest in
    every draw (Westfall and Young's max-T). Draws in which a figure is NaN are left out of it, and
    a figure that is NaN itself, or in most draws, gets NaN throughout.
    """
    usable = np.isfinite(observed) & (np.isfinite(draws).mean(axis=0) > 0.5)
    columns = {name: np.full(len(observed), np.nan) for name in _COLUMNS}
    if usable.any():
        pooled = np.vstack([observed, draws])[:, usable]
        centre, spread = np.nanmean(pooled, axis=0), np.nanstd(pooled, axis=0)
        standard = (pooled - centre) / np.where(spread > _TIE, spread, np.inf)
        largest = np.fmax.reduce(standard, axis=1, keepdims=True)
        tail = (1 - confidence_level) / 2
        found = (
            np.nanmean(pooled[1:], axis=0),
            *np.nanquantile(pooled[1:], [tail, 1 - tail], axis=0),
            *(_share_reaching(rivals, standard) for rivals in (standard, largest)),
        )
        for column, values in zip(columns.values(), found, strict=True):
            column[usable] = values
    return columns


def _share_reaching(rivals: Floats, standard: Floats) -> Floats:
    reached = (rivals >= standard[0] - _TIE) & np.isfinite(standard)
    return np.asarray(reached.sum(axis=0) / np.isfinite(standard).sum(axis=0))


def shuffled_within(labels: Ints, strata: Ints, draw: np.random.Generator) -> Ints:
    """The labels, dealt out afresh inside each stratum. `strata` must be sorted."""
    return labels[np.argsort(strata + draw.random(len(labels)) / 2)]
