"""Random items with a learned estimate (Zhang, Dorner and Hardt, arXiv:2506.07673)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.scores import Scores
from analysis.selection.protocol import WeightedChoice, plain_mean

# Multiples of the kernel's mean diagonal.
PENALTIES = np.logspace(-3, 3, 19)


def leave_one_out_ridge(basis: Floats, spectrum: Floats, outcomes: Floats) -> Floats:
    """Dual coefficients of ridge regression, at the penalty with the least leave-one-out error.

    The doubly centred kernel is `basis @ diag(spectrum) @ basis.T`, and the intercept is free.
    """
    kept = spectrum > 1e-9 * spectrum.max()
    basis, spectrum = basis[:, kept], spectrum[kept]
    if not kept.any():
        return np.zeros(len(outcomes))
    centred = outcomes - outcomes.mean()
    projected = basis.T @ centred
    penalties = PENALTIES * spectrum.sum() / len(outcomes)
    shrinkage = spectrum[:, None] / (spectrum[:, None] + penalties)
    residuals = centred[:, None] - basis @ (shrinkage * projected[:, None])
    leverage = 1 / len(outcomes) + basis**2 @ shrinkage
    best = np.argmin(((residuals / (1 - leverage)) ** 2).sum(axis=0))
    dual: Floats = basis @ (projected / (spectrum + penalties[best]))
    return dual


def ridge_choice(values: Floats, items: Ints) -> WeightedChoice:
    """Ridge regression from the sources' answers on `items` to their full scores."""
    full, answers = values.mean(axis=1), values[:, items]
    centred = answers - answers.mean(axis=0)
    if len(items) < len(values):
        spectrum, axes = np.linalg.eigh(centred.T @ centred)
        basis = centred @ axes / np.sqrt(np.maximum(spectrum, 1e-300))
    else:
        spectrum, basis = np.linalg.eigh(centred @ centred.T)
    weights = centred.T @ leave_one_out_ridge(basis, spectrum, full)
    return WeightedChoice(items, weights, float(full.mean() - answers.mean(axis=0) @ weights))


def aipw_choice(values: Floats, items: Ints) -> WeightedChoice:
    """A target's answers, plus predictions for the other items, plus the mean residual.

    The predictions are a ridge regression of its answers on the sources' answers to the same items.
    Each residual comes from the fit without its item. All three terms are linear in the answers.
    """
    size, pool = len(items), values.shape[1]
    features = values - values[:, items].mean(axis=1, keepdims=True)
    seen = features[:, items]
    kernel = seen.T @ seen
    penalty = np.trace(kernel) / size
    if penalty < 1e-12:
        return plain_mean(items)
    inverse = np.linalg.inv(kernel + penalty * np.eye(size))
    predicted = 1 / size + inverse @ (seen.T @ features.sum(axis=1)) / max(pool - size, 1)
    residual = penalty * inverse - 1 / size
    correction = (residual / np.diag(residual)[:, None]).mean(axis=0)
    return WeightedChoice(items, (1 + (pool - size) * (predicted + correction)) / pool)


@dataclass(frozen=True, eq=False)
class _Sampled:
    values: Floats
    order: Ints
    learn: Callable[[Floats, Ints], WeightedChoice]

    def subset(self, size: int) -> WeightedChoice:
        return self.learn(self.values, self.order[:size])


@dataclass(frozen=True)
class RandomThenLearn:
    """Uniformly sampled items, whose weights `learn` takes from the sources."""

    learn: Callable[[Floats, Ints], WeightedChoice]

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> _Sampled:
        return _Sampled(sources.values, rng.permutation(sources.shape[1]), self.learn)


RIDGE = RandomThenLearn(ridge_choice)
AIPW = RandomThenLearn(aipw_choice)
