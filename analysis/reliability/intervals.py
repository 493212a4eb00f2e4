"""Estimates with bootstrap intervals, for models like those at hand."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.errors import require_between, require_count
from analysis.reliability import mdad
from analysis.reliability.agreement import Rankings, Tally
from analysis.reliability.bootstrap import (
    Calibration,
    Weights,
    few_models_factor,
    percentiles,
    resampled_counts,
    resampled_deviations,
)

MOST_RESAMPLES = 100_000
# With this many distinct pairs at the crossing, the lower limit takes half of the shrinkage.
_PAIRS_TO_TRUST = 10


@dataclass(frozen=True)
class Standard:
    """How subsets are judged. `bucket_width` is on the reported scale."""

    threshold: float
    bucket_width: float
    confidence_level: float
    n_resamples: int

    def __post_init__(self) -> None:
        require_between("threshold", self.threshold)
        require_between("bucket_width", self.bucket_width, 0, np.inf)
        require_between("confidence_level", self.confidence_level)
        require_count("n_resamples", self.n_resamples, most=MOST_RESAMPLES)


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    low: float
    high: float
    draws: Floats

    @classmethod
    def unknown(cls, standard: Standard) -> Self:
        return cls(np.nan, np.nan, np.nan, np.full(standard.n_resamples, np.nan))


def estimate_mdad(
    rankings: Rankings, pairs: Tally, standard: Standard, weights: Weights
) -> tuple[Estimate, Floats]:
    """The MDAD, and the isotonic fit of agreement that it was read from."""
    rule = (pairs.mean_gap, pairs.smallest_gap, standard.threshold, mdad.FEWEST_PAIRS)
    (value,), _, (fitted,) = mdad.crossings(pairs.counts[None], *rule)
    if pairs.counts.sum() < mdad.FEWEST_PAIRS:
        return Estimate.unknown(standard), fitted
    reached = np.isfinite(value) and mdad.beats_chance(rankings, pairs)
    calibration = Calibration()
    if reached:
        calibration = Calibration.of(rankings, pairs, _residuals(fitted, standard.threshold))
    counts = resampled_counts(rankings, pairs, weights, calibration.damping)
    draws, starts_above, _ = mdad.crossings(counts, *rule)
    draws[counts.sum(axis=(1, 2)) < mdad.FEWEST_PAIRS] = np.nan
    if reached:
        factor = few_models_factor(rankings, standard.confidence_level)
        return _calibrated(float(value), draws, starts_above, calibration, factor, standard), fitted
    tested = mdad.widest_tested_gap(pairs.counts, pairs.mean_gap, mdad.FEWEST_PAIRS)
    low = min(_lower_percentile(draws, starts_above, standard), tested)
    return Estimate(np.inf, low, np.inf, draws), fitted


def estimate_mean(
    rankings: Rankings,
    values: Floats,
    shares: Floats,
    limits: tuple[float, float],
    standard: Standard,
    weights: Weights,
) -> Estimate:
    """The mean of one value per entry, weighted by `shares` and kept within `limits`."""
    shares = shares / shares.sum()
    value = float(np.clip(round(float(values @ shares), 13), *limits))
    deviations = resampled_deviations(rankings, (values - value) * shares, weights)
    deviations *= few_models_factor(rankings, standard.confidence_level)
    # A mean of errors is skewed, and nearer symmetric as a ratio.
    as_ratio = limits[0] == 0 < value
    draws = np.clip(value * np.exp(deviations / value) if as_ratio else value + deviations, *limits)
    low, high = percentiles(draws, standard.confidence_level)
    return Estimate(value, min(low, value), max(high, value), draws)


def _residuals(fitted: Floats, threshold: float) -> Floats:
    """Hit or miss minus the fit, in the two isotonic blocks on either side of the crossing."""
    levels = np.unique(fitted[~np.isnan(fitted)])
    above = min(int(np.searchsorted(levels, threshold - 1e-12)), len(levels) - 1)
    near = np.isin(fitted, levels[max(above - 1, 0) : above + 1])
    return np.where(near[:, None], np.array([0, 1]) - fitted[:, None], np.nan)


def _lower_percentile(draws: Floats, starts_above: Bools, standard: Standard) -> float:
    # A curve that starts above the threshold shows only that the crossing comes before it.
    return max(percentiles(np.where(starts_above, 0, draws), standard.confidence_level)[0], 0.0)


def _calibrated(
    value: float,
    draws: Floats,
    starts_above: Bools,
    calibration: Calibration,
    factor: float,
    standard: Standard,
) -> Estimate:
    """Percentile limits, stretched about the estimate to the width that its variance warrants.

    With few models, a straight line between sparse gaps passes under a concave curve and crosses
    late, and resamples are sparser still. So the lower limit lies at least as far down, as a
    ratio, as the finite draws reach up.
    """
    low = _lower_percentile(draws, starts_above, standard)
    _, high = percentiles(draws, standard.confidence_level)
    _, reach = percentiles(np.append(draws[np.isfinite(draws)], value), standard.confidence_level)
    ratio = min(low / value, value / reach, 1.0)
    stretch = factor * calibration.shrinkage
    trust = calibration.distinct_pairs / (calibration.distinct_pairs + _PAIRS_TO_TRUST)
    return Estimate(
        value,
        low=value * ratio ** (trust * stretch + (1 - trust) * factor),
        high=value + stretch * max(high - value, 0.0),
        draws=value + stretch * (draws - value),
    )
