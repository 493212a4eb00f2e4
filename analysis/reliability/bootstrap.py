"""Resampling models and trials together, without counting their interaction twice.

Resampling models gives the variance from models plus that of models × trials. Resampling trials
gives the variance from trials plus the same interaction. So a draw takes the whole deviation from
resampled models, and the deviation from resampled trials damped to what trials add alone: the
subtraction of two-way cluster-robust variances, applied to draws.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from analysis.arrays import Floats, Ints, compiled
from analysis.reliability.agreement import Rankings, Tally
from analysis.seeds import stream

# Resamples handled at once, so that their running counts stay in the processor's cache.
_CHUNK = 256


@dataclass(frozen=True, eq=False)
class Weights:
    """How often each resample holds each model and each trial, as units × resamples.

    Methods that share these can be compared draw by draw.
    """

    models: Floats
    trials: Floats

    @classmethod
    def draw(cls, rankings: Rankings, n_resamples: int, seed: int) -> Self:
        return cls(
            _multinomial(int(rankings.model.max()) + 1, n_resamples, stream(seed, "models")),
            _multinomial(len(rankings.lengths), n_resamples, stream(seed, "trials")),
        )


@dataclass(frozen=True)
class Calibration:
    """What a statistic's own variance components say about its bootstrap.

    `damping` scales the deviations from resampled trials. `shrinkage` scales the spread of the
    draws: a pair's weight is the product of its two models' weights, which counts the luck of
    single pairs three times. `distinct_pairs` is how many pairs of models these rest on.
    """

    damping: float = 1.0
    shrinkage: float = 1.0
    distinct_pairs: int = 0

    @classmethod
    def of(cls, rankings: Rankings, pairs: Tally, residuals: Floats) -> Self:
        """`residuals` is buckets × (MISS, HIT): what such a pair adds, or NaN if it has no say."""
        by_entry = np.zeros(len(rankings.model))
        order = np.argsort(rankings.model, kind="stable")
        layout = (rankings.starts, rankings.trial, rankings.model, order)
        by_pair, distinct = _sum_residuals(layout, pairs.outcomes, residuals.ravel(), by_entry)
        by_trial = np.bincount(rankings.trial, by_entry) / 2
        by_model = float((np.bincount(rankings.model, by_entry) ** 2).sum())
        # Each pair is in two entries, and with two models, so its own square is counted twice.
        interaction = (by_entry**2).sum() - np.nansum(pairs.counts * residuals**2)
        damping = _damping(by_trial, interaction)
        from_trials = damping**2 * float((by_trial**2).sum())
        unbiased = max(by_model - by_pair, by_pair) + from_trials
        resampled = by_model + by_pair + from_trials
        return cls(damping, np.sqrt(unbiased / resampled) if resampled > 1e-9 else 1.0, distinct)


def resampled_counts(rankings: Rankings, pairs: Tally, weights: Weights, damping: float) -> Floats:
    """Resamples × buckets × (MISS, HIT)."""
    cells, resamples = pairs.counts.size, weights.models.shape[1]
    by_models = np.empty((cells, resamples))
    for start in range(0, resamples, _CHUNK):
        chunk = np.ascontiguousarray(weights.models[:, start : start + _CHUNK], dtype=np.int32)
        counted = np.zeros((cells, chunk.shape[1]), dtype=np.int32)
        _weigh_pairs(rankings.starts, rankings.model, pairs.outcomes, chunk, counted)
        by_models[:, start : start + _CHUNK] = counted
    observed = pairs.counts.reshape(cells, 1)
    by_trials = pairs.by_trial.reshape(-1, cells).T @ weights.trials
    change = (by_trials - observed) / np.maximum(observed, 1)
    counts: Floats = (by_models * (1 + damping * change)).T.reshape(resamples, -1, 2)
    return counts


def few_models_factor(rankings: Rankings, confidence_level: float) -> float:
    """Student's quantile over the normal one, with the models as the sample."""
    level = (1 + confidence_level) / 2
    return float(stdtrit(max(rankings.model.max(), 1), level) / ndtri(level))


def resampled_deviations(rankings: Rankings, influence: Floats, weights: Weights) -> Floats:
    """Draws of the error of a smooth statistic, from what each entry adds to that error."""
    by_model = np.bincount(rankings.model, influence)
    by_trial = np.bincount(rankings.trial, influence)
    damping = _damping(by_trial, float((influence**2).sum()))
    by_model = by_model * np.sqrt(len(by_model) / max(len(by_model) - 1, 1))
    draws: Floats = by_model @ (weights.models - 1) + damping * by_trial @ (weights.trials - 1)
    return draws


def percentiles(draws: Floats, confidence_level: float) -> tuple[float, float]:
    """An equal-tailed interval in which a NaN draw counts against both ends."""
    tail = int(len(draws) * (1 - confidence_level) / 2 + 1e-9)
    unknown = np.isnan(draws)
    low = np.sort(np.where(unknown, -np.inf, draws))[tail]
    high = np.sort(np.where(unknown, np.inf, draws))[-1 - tail]
    return float(low), float(high)


def _damping(by_trial: Floats | Ints, interaction: float) -> float:
    variance = float(((by_trial - by_trial.mean()) ** 2).sum())
    return float(np.sqrt(np.clip(1 - interaction / variance, 0, 1))) if variance > 0 else 0.0


def _multinomial(units: int, n_resamples: int, rng: np.random.Generator) -> Floats:
    cells = rng.integers(units, size=(units, n_resamples)) * n_resamples + np.arange(n_resamples)
    counts = np.bincount(cells.ravel(), minlength=units * n_resamples)
    return counts.reshape(units, n_resamples).astype(np.float64)


@compiled()
def _weigh_pairs(starts: Ints, model: Ints, outcomes: Ints, weights: Ints, counted: Ints) -> None:
    pair = -1
    for trial in range(len(starts) - 1):
        for i in range(starts[trial], starts[trial + 1]):
            for j in range(i + 1, starts[trial + 1]):
                pair += 1
                if outcomes[pair] >= 0:
                    cell, first, second = outcomes[pair], model[i], model[j]
                    for draw in range(weights.shape[1]):
                        counted[cell, draw] += weights[first, draw] * weights[second, draw]


@compiled()
def _sum_residuals(
    layout: tuple[Ints, Ints, Ints, Ints], outcomes: Ints, residuals: Floats, by_entry: Floats
) -> tuple[float, int]:
    """Fills `by_entry`. Returns the sum of squares of distinct pairs' totals, and their number."""
    starts, trial, model, by_model = layout
    first_pair = np.zeros(len(starts), dtype=np.int64)
    for t in range(len(starts) - 1):
        n = starts[t + 1] - starts[t]
        first_pair[t + 1] = first_pair[t] + n * (n - 1) // 2
    totals, last_met = np.zeros(len(model)), np.full(len(model), -1)
    squares, distinct = 0.0, 0
    for i in by_model:
        start, n = starts[trial[i]], starts[trial[i] + 1] - starts[trial[i]]
        for j in range(start, start + n):
            a, b = min(i, j) - start, max(i, j) - start
            pair = first_pair[trial[i]] + a * (2 * n - a - 3) // 2 + b - 1
            if a == b or outcomes[pair] < 0 or np.isnan(residuals[outcomes[pair]]):
                continue
            if last_met[model[j]] != model[i]:
                last_met[model[j]], totals[model[j]] = model[i], 0.0
                distinct += 1
            residual = residuals[outcomes[pair]]
            squares += residual * (2 * totals[model[j]] + residual)
            totals[model[j]] += residual
            by_entry[i] += residual
    return squares / 2, distinct // 2
