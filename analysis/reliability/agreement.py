"""Which pairs of models a subset orders as the full benchmark does."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.arrays import Bools, Floats, Ints, compiled
from analysis.errors import InputError
from analysis.units import Units, nearest_round

# Relative to the largest score. Wide enough for scores that were once stored as float32.
TIE_TOLERANCE = 1e-7
MOST_BUCKETS = 5_000
MOST_PAIRS = 200_000_000
MISS, HIT = 0, 1


@dataclass(frozen=True, eq=False)
class Rankings:
    """One entry per model per trial, in order of trial, on the reported scale.

    `trial` and `model` are codes from 0; `truth` is the full score and `estimate` the subset's.
    """

    trial: Ints
    model: Ints
    truth: Floats
    estimate: Floats

    @classmethod
    def of_grid(cls, models: Ints, truth: Floats, estimate: Floats) -> Self:
        """From trials × targets arrays."""
        trial = np.repeat(np.arange(len(models)), models.shape[1])
        model = np.unique(models.ravel(), return_inverse=True)[1]
        return cls(trial, model, truth.ravel(), estimate.ravel())

    @cached_property
    def lengths(self) -> Ints:
        return np.bincount(self.trial)

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def only(self, entries: Bools) -> Self:
        columns = (self.trial[entries], self.model[entries])
        return type(self)(*columns, self.truth[entries], self.estimate[entries])

    def within_trial_mean(self, values: Floats) -> Floats:
        """For each entry, the mean of these values over its trial."""
        means: Floats = np.bincount(self.trial, values)[self.trial] / self.lengths[self.trial]
        return means


@dataclass(frozen=True, eq=False)
class Tally:
    """The pairs within each trial, sorted into buckets by their gap on the full benchmark.

    Pairs that are tied on the full benchmark are counted in `tied` and `tied_on_both` alone.
    """

    outcomes: Ints  # per pair: 2 × bucket + MISS or HIT; -1 if tied
    by_trial: Floats  # trials × buckets × (MISS, HIT)
    mean_gap: Floats  # per bucket
    smallest_gap: float
    tied: int
    tied_on_both: int
    concordance: Floats  # per entry: its concordant pairs minus its discordant ones
    separated: Floats  # per trial: pairs not tied on the subset

    @cached_property
    def counts(self) -> Floats:
        """Buckets × (MISS, HIT), over all trials."""
        counts: Floats = self.by_trial.sum(axis=0)
        return counts


def default_bucket_width(full: Floats, units: Units) -> float:
    """Half a point, or on another scale the round number nearest 1/100 of the spread of `full`."""
    return 0.5 if units.points else nearest_round((float(np.ptp(full)) or 1.0) / 100)


def tolerance(scores: Floats) -> float:
    return TIE_TOLERANCE * float(np.abs(scores).max(initial=0))


def require_few_enough_pairs(pairs: int) -> None:
    if pairs > MOST_PAIRS:
        raise InputError(
            f"That makes {pairs:,} pairs of models, and the limit is {MOST_PAIRS:,}. "
            "Use fewer trials or fewer targets."
        )


def tally(rankings: Rankings, width: float) -> Tally:
    """A pair agrees when the subset orders it as the truth does; a tie on the subset is a miss."""
    slack = tolerance(rankings.truth)
    buckets = int((np.ptp(rankings.truth) + slack) / width) + 1
    if buckets > MOST_BUCKETS:
        raise InputError(f"A bucket width of {width:g} makes over {MOST_BUCKETS:,} buckets.")
    pairs = int((rankings.lengths * (rankings.lengths - 1) // 2).sum())
    require_few_enough_pairs(pairs)
    outcomes = np.full(pairs, -1, dtype=np.int16)
    by_trial = np.zeros((len(rankings.lengths), buckets, 2))
    gap_sums, separated = np.zeros(buckets), np.zeros(len(by_trial))
    concordance = np.zeros(len(rankings.truth))
    smallest, tied, tied_on_both = _compare_pairs(
        (rankings.starts, rankings.truth, rankings.estimate),
        (width, slack, tolerance(rankings.estimate)),
        (outcomes, by_trial, gap_sums, concordance, separated),
    )
    mean_gap = gap_sums / np.maximum(by_trial.sum(axis=(0, 2)), 1)
    return Tally(outcomes, by_trial, mean_gap, smallest, tied, tied_on_both, concordance, separated)


@compiled()
def _compare_pairs(
    rankings: tuple[Ints, Floats, Floats],
    limits: tuple[float, float, float],
    filled: tuple[Ints, Floats, Floats, Floats, Floats],
) -> tuple[float, int, int]:
    starts, truth, estimate = rankings
    width, truth_slack, estimate_slack = limits
    outcomes, by_trial, gap_sums, concordance, separated = filled
    smallest, tied, tied_on_both, pair = np.inf, 0, 0, -1
    for trial in range(len(starts) - 1):
        for i in range(starts[trial], starts[trial + 1]):
            for j in range(i + 1, starts[trial + 1]):
                pair += 1
                gap, lead = truth[i] - truth[j], estimate[i] - estimate[j]
                apart = abs(lead) > estimate_slack
                separated[trial] += apart
                if abs(gap) <= truth_slack:
                    tied += 1
                    tied_on_both += not apart
                    continue
                order = apart * (1 if (gap > 0) == (lead > 0) else -1)
                bucket, hit = int((abs(gap) + truth_slack) / width), int(order > 0)
                outcomes[pair] = 2 * bucket + hit
                by_trial[trial, bucket, hit] += 1
                gap_sums[bucket] += abs(gap)
                concordance[i] += order
                concordance[j] += order
                smallest = min(smallest, abs(gap))
    return smallest, tied, tied_on_both
