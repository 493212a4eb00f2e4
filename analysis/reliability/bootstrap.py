"""Resampling models and trials together, without counting their interaction twice.

Resampling models gives the variance from models plus that of models × trials. Resampling trials
gives the variance from trials plus the same interaction. So a draw takes the whole deviation from
resampled models, and the deviation from resampled trials damped to what trials add alone: the
subtraction of two-way cluster-robust variances, applied to draws.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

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


def resampled_counts(rankings: Rankings, pairs: Tally, weights: Weights, scored: Floats) -> Floats:
    """Resamples × buckets × (MISS, HIT).

    `scored` is buckets × (MISS, HIT): what one such pair adds to the statistic of interest.
    """
    cells, resamples = pairs.counts.size, weights.models.shape[1]
    by_models = np.empty((cells, resamples))
    for start in range(0, resamples, _CHUNK):
        chunk = np.ascontiguousarray(weights.models[:, start : start + _CHUNK], dtype=np.int32)
        counted = np.zeros((cells, chunk.shape[1]), dtype=np.int32)
        _weigh_pairs(rankings.starts, rankings.model, pairs.outcomes, chunk, counted)
        by_models[:, start : start + _CHUNK] = counted
    by_trial = pairs.by_trial.reshape(-1, cells)
    observed = pairs.counts.reshape(cells, 1)
    change = (by_trial.T @ weights.trials - observed) / np.maximum(observed, 1)
    by_entry = np.zeros(len(rankings.model))
    _score_entries(rankings.starts, pairs.outcomes, scored.ravel(), by_entry)
    # Each pair is in two entries, so its own square is counted once too often.
    interaction = (by_entry**2).sum() - (pairs.counts * scored**2).sum()
    damping = _damping(by_trial @ scored.ravel(), interaction)
    counts: Floats = (by_models * (1 + damping * change)).T.reshape(resamples, -1, 2)
    return counts


def resampled_deviations(rankings: Rankings, influence: Floats, weights: Weights) -> Floats:
    """Draws of the error of a smooth statistic, from what each entry adds to that error."""
    by_model = np.bincount(rankings.model, influence)
    by_trial = np.bincount(rankings.trial, influence)
    damping = _damping(by_trial, float((influence**2).sum()))
    few_models = np.sqrt(len(by_model) / max(len(by_model) - 1, 1))
    return few_models * by_model @ (weights.models - 1) + damping * by_trial @ (weights.trials - 1)


def percentiles(draws: Floats, confidence_level: float) -> tuple[float, float]:
    """An equal-tailed interval in which a NaN draw counts against both ends."""
    tail = int(len(draws) * (1 - confidence_level) / 2 + 1e-9)
    unknown = np.isnan(draws)
    low = np.sort(np.where(unknown, -np.inf, draws))[tail]
    high = np.sort(np.where(unknown, np.inf, draws))[-1 - tail]
    return float(low), float(high)


def _damping(by_trial: Floats, interaction: float) -> float:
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
def _score_entries(starts: Ints, outcomes: Ints, scored: Floats, by_entry: Floats) -> None:
    pair = -1
    for trial in range(len(starts) - 1):
        for i in range(starts[trial], starts[trial + 1]):
            for j in range(i + 1, starts[trial + 1]):
                pair += 1
                if outcomes[pair] >= 0:
                    by_entry[i] += scored[outcomes[pair]]
                    by_entry[j] += scored[outcomes[pair]]
