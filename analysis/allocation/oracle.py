"""A yardstick for replays: greedy, with sight of every score."""

import numpy as np

from analysis.arrays import Floats, Ints, compiled


@compiled()
def pick(answers: Floats, truth: Floats, weights: Floats, counts: Ints, picks: Ints) -> None:
    """Fill `picks` with the model whose next rating most improves the running means' ranking.

    A pair counts the sum of its `weights`, which follow the true ranks. If no single rating helps,
    it rates the model most to blame for the pairs still wrong, and with none wrong it does the
    least harm. It looks one rating ahead, so it is a yardstick and no upper bound.
    """
    n_models, n_items = answers.shape
    means = np.zeros(n_models)
    for model in range(n_models):
        for item in range(counts[model]):
            means[model] += answers[model, item] / counts[model]
    for step in range(len(picks)):
        best, best_mean, best_merit = -1, 0.0, (-np.inf, 0.0, 0.0)
        for model in range(n_models):
            n = counts[model]
            if n < n_items:
                mean = means[model] + (answers[model, n] - means[model]) / (n + 1)
                wrong = _wrong(means, truth, weights, model, means[model])
                gain = wrong - _wrong(means, truth, weights, model, mean)
                merit = (max(gain, 0.0), wrong * abs(means[model] - truth[model]), gain)
                if merit > best_merit:
                    best, best_mean, best_merit = model, mean, merit
        picks[step] = best
        means[best] = best_mean
        counts[best] += 1


@compiled(fastmath=True)
def _wrong(means: Floats, truth: Floats, weights: Floats, model: int, mean: float) -> float:
    """The weight of the model's pairs that would not be in their true order at this `mean`."""
    wrong = 0.0
    for other in range(len(means)):
        gap = truth[model] - truth[other]
        misplaced = (gap != 0) & (gap * (mean - means[other]) <= 0)
        wrong += misplaced * (weights[model] + weights[other])
    return wrong
