"""How close an estimated ranking is to the true one."""

from collections.abc import Callable

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import require_choice

# The weight of each rank (1 for the best), given how many models count as the top.
RANK_WEIGHTS: dict[str, Callable[[Floats, int], Floats]] = {
    "inverse-square": lambda ranks, top: ranks**-2.0,
    "inverse": lambda ranks, top: 1 / ranks,
    "inverse-root": lambda ranks, top: ranks**-0.5,
    "top": lambda ranks, top: np.where(ranks <= top, 1.0, 0.01),
    "equal": lambda ranks, top: np.ones_like(ranks),
}


def weigh_ranks(name: str, n_models: int, top: int) -> Floats:
    require_choice("rank weights", name, RANK_WEIGHTS)
    return RANK_WEIGHTS[name](np.arange(1.0, n_models + 1), top)


def levels(means: Floats) -> Ints:
    """0, 1, … from the lowest mean up, where means that differ only by rounding error tie."""
    order = np.argsort(means)
    rises = np.diff(means[order], prepend=means[order[0]]) > 1e-11 * np.abs(means).max()
    level = np.empty_like(order)
    level[order] = rises.cumsum()
    return level


def taus(truth: Ints, estimate: Ints, rank_weights: Floats) -> tuple[float, float, float]:
    """Vigna's weighted tau with a pair's weights added, then multiplied, and Kendall's tau-b.

    These equal `scipy.stats.weightedtau` and `kendalltau`, which would take most of a replay's
    time, except that a ranking with every model tied scores 0, not NaN. As in scipy, the weighted
    forms average over the weights of the true ranks and those of the estimated ones.
    """
    true_order, estimated_order = (np.sign(x[:, None] - x).astype(float) for x in (truth, estimate))
    pairs = np.stack([true_order * estimated_order, true_order**2, estimated_order**2])
    per_model = pairs.sum(axis=2)
    added = multiplied = 0.0
    for keys in ((estimate, truth), (truth, estimate)):
        weights = np.empty(len(truth))
        weights[np.lexsort(keys)[::-1]] = rank_weights
        added += _cosine(per_model @ weights) / 2
        multiplied += _cosine(pairs @ weights @ weights) / 2
    return added, multiplied, _cosine(per_model.sum(axis=1))


def _cosine(sums: Floats) -> float:
    agreeing, true_total, estimated_total = sums.tolist()
    return float(agreeing and agreeing / (true_total * estimated_total) ** 0.5)


def recovered(truth: Ints, estimate: Ints) -> Bools:
    """For k = 1, 2, …, whether the estimate has the best k in order.

    Truly tied models may come in any order. Estimated ties fall in the order of the models, which
    a replay shuffles.
    """
    claimed = truth[np.argsort(-estimate, kind="stable")]
    return np.logical_and.accumulate(claimed == np.sort(truth)[::-1])
