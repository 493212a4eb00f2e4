"""The array core: how much more a model loses on a second item set than its reference does.

`bases` holds, for each model, the row of its clean base, or -1. Models without a base are the
*field*, and their median is the reference of each of them. Everything is in raw units.
"""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.resolution.significance import t_test

_MAD_TO_SD = 1.4826
_OUTLYING, _REFITS = 2.5, 3
# What a harder wording costs depends on ability, and the field's gaps show how, as a line or a
# parabola. A small field shows it poorly, so there a gap may exceed the median by half of it.
_FEWEST_FOR_LINE, _FEWEST_FOR_PARABOLA = 8, 18
_SMALL_FIELD, _ALLOWANCE = 12, 0.5


@dataclass(frozen=True, eq=False)
class Gaps:
    """Per model: the raw gap, the gap less its reference's, that one's standard error, and the
    one-sided p-value for "no more than a clean model of this ability would lose"."""

    gap: Floats
    corrected: Floats
    error: Floats
    p_value: Floats
    freedom: int


def paired_gaps(original: Floats, paraphrased: Floats, bases: Ints) -> Gaps:
    """For two complete matrices whose columns are the same items."""
    drops = original - paraphrased
    level = (original + paraphrased).mean(axis=1) / 2
    return _gaps(drops.mean(axis=1), _sampling_variance(drops, bases), level, bases, drops.shape[1])


def unpaired_gaps(original: Floats, fresh: Floats, bases: Ints) -> Gaps:
    """For different items. `fresh` may have holes: each model is scored on its own items."""
    before, after = original.mean(axis=1), np.nanmean(fresh, axis=1)
    variance = _sampling_variance(original, bases) + _sampling_variance(fresh, bases)
    items = min(original.shape[1], int(np.isfinite(fresh).sum(axis=1).min()))
    return _gaps(before - after, variance, (before + after) / 2, bases, items)


def _gaps(gap: Floats, variance: Floats, level: Floats, bases: Ints, items: int) -> Gaps:
    field, freedom = bases < 0, max(items - 1, 1)
    corrected = gap - np.where(field, np.median(gap[field]), gap[bases])
    if field.sum() == 2:
        # The median of two lies halfway between them, which halves the error too.
        variance = np.where(field, variance / 4, variance)
    # The variance is taken about 0, as in a score test, so that a few items cannot look certain.
    error = np.sqrt(variance + corrected**2 / items)
    allowance = np.zeros(len(gap))
    if field.sum() < _SMALL_FIELD:
        allowance[field] = _ALLOWANCE * np.abs(_median_of_others(gap[field]))
    p_value = _above_zero(corrected - allowance, error, freedom)
    if field.sum() >= _FEWEST_FOR_LINE:
        by_trend = _against_trend(gap[field], variance[field], level[field])
        p_value[field] = np.maximum(p_value[field], by_trend)
    return Gaps(gap, corrected, np.sqrt(variance), np.where(gap > 0, p_value, 1.0), freedom)


def _sampling_variance(values: Floats, bases: Ints) -> Floats:
    """Of each model's mean less its reference's, over the draw of items.

    On each item the reference is the base, or else the mean of the rest of the field. Two imagined
    differences of the largest size seen, one each way, keep the variance above 0.
    """
    present, field = np.isfinite(values), (bases < 0)[:, None]
    filled = np.where(present, values, 0)
    others = (present & field).sum(axis=0) - present
    reference = (filled.sum(axis=0, where=field) - filled) / np.maximum(others, 1)
    based = np.flatnonzero(bases >= 0)
    reference[based], others[based] = filled[bases[based]], present[bases[based]]
    apart = filled - np.where(others > 0, reference, filled.sum() / present.sum())
    count = present.sum(axis=1)
    squares = apart.var(axis=1, where=present) * count + 2 * np.abs(apart).max() ** 2
    return np.asarray(squares / count**2)


def _against_trend(gap: Floats, variance: Floats, level: Floats) -> Floats:
    """p-values against a curve of gap on ability, fitted to the other models.

    A harder wording costs a model at chance or at the ceiling less than one in between, so a gap
    above the median may only reflect ability. Gaps far from the rest do not shape the curve, and
    errors widen by however much the field scatters about it beyond sampling.
    """
    excess = gap - np.median(gap)
    spread = max(_MAD_TO_SD * np.median(np.abs(excess)), np.sqrt(np.median(variance)))
    usual = np.abs(excess) <= _OUTLYING * spread
    # A leak lifts a model's level too, away from the peers that it should be compared with.
    level = level - np.where(usual, 0, np.maximum(excess, 0) / 2)
    terms = 3 if len(gap) >= _FEWEST_FOR_PARABOLA else 2
    design = np.vander((level - level.mean()) / (level.std() or 1), terms)
    for _ in range(_REFITS):
        standard = _standard_residuals(design, gap, variance, usual)
        usual = np.abs(standard) <= _OUTLYING
    return _above_zero(standard, np.ones(len(gap)), np.inf)


def _standard_residuals(design: Floats, gap: Floats, variance: Floats, usual: Bools) -> Floats:
    """Residuals from a fit to the usual models, over errors that include the fit's own."""
    hat = design @ np.linalg.pinv(design[usual])
    own = np.zeros(len(gap))
    own[usual] = np.diag(hat[usual])
    noise = variance * (1 - 2 * own) + hat**2 @ variance[usual]
    standard = (gap - hat @ gap[usual]) / np.sqrt(np.where(noise > 1e-9 * variance, noise, np.inf))
    return np.asarray(standard / max(1, _MAD_TO_SD * np.median(np.abs(standard[usual]))))


def _median_of_others(gap: Floats) -> Floats:
    others = np.arange(len(gap))[:, None] != np.arange(len(gap))
    return np.array([np.median(gap[row]) if row.any() else 0.0 for row in others])


def _above_zero(estimate: Floats, error: Floats, freedom: float) -> Floats:
    half = t_test(estimate, error, freedom) / 2
    return np.where(estimate > 0, half, 1 - half)
