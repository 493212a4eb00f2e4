"""The minimum detectable ability difference: where agreement first reaches a threshold."""

import numpy as np

from analysis.arrays import Bools, Floats, compiled
from analysis.reliability.agreement import HIT, MISS, Rankings, Tally

FEWEST_PAIRS = 30
OK, NOT_REACHED, TOO_FEW_PAIRS = "ok", "not reached", "too few pairs"
_ROUNDING = 1e-12
_ONE_SIDED_Z = 1.96


def status_of(mdad: float) -> str:
    return TOO_FEW_PAIRS if np.isnan(mdad) else NOT_REACHED if np.isinf(mdad) else OK


def paper_mdad(pairs: Tally, width: float, threshold: float) -> float:
    """The lower edge of the first bucket that reaches the threshold (Yauney et al. 2025).

    A pair tied on the full benchmark and not on the subset counts as half right.
    """
    hits, totals = pairs.counts[:, HIT].copy(), pairs.counts.sum(axis=1)
    hits[0] += (pairs.tied - pairs.tied_on_both) / 2
    totals[0] += pairs.tied
    reached = np.flatnonzero((totals > 0) & (hits >= (threshold - _ROUNDING) * totals))
    return float(f"{reached[0] * width:.12g}") if reached.size else np.inf


def crossings(
    counts: Floats, gaps: Floats, smallest_gap: float, threshold: float, fewest: float
) -> tuple[Floats, Bools, Floats]:
    """For curves × buckets × (MISS, HIT) counts, where each isotonic fit crosses the threshold.

    Returns the gaps (inf without `fewest` pairs at or above the crossing), whether a curve starts
    above the threshold, and the fitted agreement in each bucket (NaN where it is empty).
    """
    found, starts_above = np.full(len(counts), np.inf), np.zeros(len(counts), dtype=np.bool_)
    fitted = np.full(counts.shape[:2], np.nan)
    counts = np.ascontiguousarray(counts, dtype=np.float64)
    limits = (float(smallest_gap), float(threshold), float(fewest))
    _cross(counts, gaps, limits, found, starts_above, fitted)
    return found, starts_above, fitted


def beats_chance(rankings: Rankings, pairs: Tally) -> bool:
    """Kendall's one-sided test at 2.5%, pooled over trials.

    A count of pairs is not enough to rule out noise: one outlying model supplies all the widest
    gaps, and noise puts it on the right side of nearly everyone a fifth of the time.
    """
    n = rankings.lengths.astype(np.float64)
    variance = (n * (n - 1) * (2 * n + 5) / 18).sum()
    return bool(pairs.concordance.sum() / 2 > _ONE_SIDED_Z * np.sqrt(variance))


def widest_tested_gap(counts: Floats, gaps: Floats, fewest: float) -> float:
    """The largest gap at which a crossing could have shown: what "not reached" lies above."""
    totals = counts.sum(axis=1)
    enough = np.flatnonzero((np.cumsum(totals[::-1])[::-1] >= fewest) & (totals > 0))
    return float(gaps[enough[-1]]) if enough.size else np.nan


@compiled()
def _cross(
    counts: Floats,
    gaps: Floats,
    limits: tuple[float, float, float],
    found: Floats,
    starts_above: Bools,
    fitted: Floats,
) -> None:
    smallest_gap, threshold, fewest = limits
    blocks = np.empty((len(gaps), 3))
    for curve in range(len(counts)):
        fit = fitted[curve]
        remaining = _fit_isotonic(counts[curve], blocks, fit)
        below = -1
        for bucket in range(len(gaps)):
            if np.isnan(fit[bucket]):
                continue
            if remaining < fewest - 1e-6:
                break
            if fit[bucket] < threshold - _ROUNDING:
                remaining -= counts[curve, bucket, MISS] + counts[curve, bucket, HIT]
                below = bucket
                continue
            if below < 0:
                # From the first bucket's mean gap, when it just passes, to the smallest gap.
                origin, share = smallest_gap, (1 - fit[bucket]) / (1 - threshold)
            else:
                origin, share = gaps[below], (threshold - fit[below]) / (fit[bucket] - fit[below])
            found[curve] = origin + min(share, 1.0) * (gaps[bucket] - origin)
            starts_above[curve] = below < 0
            break


@compiled()
def _fit_isotonic(counts: Floats, blocks: Floats, fit: Floats) -> float:
    """Pool adjacent violators into `fit`; a block is (hits, pairs, first bucket). Returns pairs."""
    size, everything = 0, 0.0
    for bucket in range(len(counts)):
        hits, pairs, first = counts[bucket, HIT], counts[bucket, MISS] + counts[bucket, HIT], bucket
        if pairs <= 0:
            continue
        everything += pairs
        while size and blocks[size - 1, 0] * pairs >= hits * blocks[size - 1, 1]:
            size -= 1
            hits, pairs, first = (
                hits + blocks[size, 0],
                pairs + blocks[size, 1],
                int(blocks[size, 2]),
            )
        blocks[size, 0], blocks[size, 1], blocks[size, 2] = hits, pairs, first
        size += 1
    for bucket in range(len(counts) - 1, -1, -1):
        if counts[bucket, MISS] + counts[bucket, HIT] > 0:
            size -= blocks[size - 1, 2] > bucket
            fit[bucket] = blocks[size - 1, 0] / blocks[size - 1, 1]
    return everything
