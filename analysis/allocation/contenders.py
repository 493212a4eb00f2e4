"""Our policy: rate where a wrong order is both likely and costly, and a rating helps most."""

import numpy as np

from analysis.allocation.estimators import TINY, Estimate
from analysis.allocation.state import Cells, State
from analysis.arrays import Floats, Ints

RANK_DRAWS = 96
# Set on the development data that docs/allocation.md names.
FOCUS = 1.4
DECAY = 1.35
EMPHASIS = 1.2
# A pair that looks far apart keeps a little doubt, since real scores have heavy tails.
TAIL = 1e-3


def round_size(state: State) -> int:
    """How many ratings to plan before looking again: 5% of those so far."""
    return max(4, int(state.counts.sum()) // 20)


def draw_ranks(estimate: Estimate, draws: int, rng: np.random.Generator) -> Ints:
    """draws × models ranks, 0 for the best, from the normal posterior in antithetic pairs."""
    noise = rng.standard_normal((draws // 2, len(estimate.means))) * np.sqrt(estimate.variances)
    return np.argsort(np.argsort(np.vstack([noise, -noise]) - estimate.means, axis=1), axis=1)


def plan(
    state: State, estimate: Estimate, rank_weights: Floats, size: int, rng: np.random.Generator
) -> Cells:
    """Hand out `size` cells. Ratings handed out in one round count as certainty in the next."""
    weights = rank_weights[draw_ranks(estimate, RANK_DRAWS, rng)].mean(axis=0) ** EMPHASIS
    unseen_at_first = np.maximum(_unseen(state.rated.sum(axis=1), state.n_items), TINY)
    rounds = []
    while size:
        variances = estimate.variances * _unseen(state.counts, state.n_items) / unseen_at_first
        stakes = _stakes(estimate.means, variances, weights)
        models = _most_useful(state, stakes, min(size, round_size(state)))
        rounds.append(state.hand_out(models))
        size -= len(models)
    return Cells.joined(rounds)


def _unseen(counts: Floats | Ints, n_items: int) -> Floats:
    """1/n − 1/N: the variance of a mean of n out of N items, per unit of their variance."""
    return 1 / np.maximum(counts, 1) - 1 / n_items


def _stakes(means: Floats, variances: Floats, weights: Floats) -> Floats:
    """Per model, the expected weight of wrongly ordered pairs that its own error accounts for.

    A pair weighs the sum of its expected rank weights. Its doubt falls with the square of its gap
    in standard errors, and is split between the two models in proportion to their variances.
    """
    variances = np.maximum(variances, TINY * (variances.max() or 1))
    joint = variances[:, None] + variances
    z_squared = (means[:, None] - means) ** 2 / joint
    doubt = (np.exp(-FOCUS / 2 * np.minimum(z_squared, 100)) + TAIL / (1 + z_squared)) / joint
    np.fill_diagonal(doubt, 0)
    stakes: Floats = variances * (weights * doubt.sum(axis=1) + doubt @ weights)
    return stakes


def _most_useful(state: State, stakes: Floats, size: int) -> Ints:
    """The `size` ratings that remove the most stake, most useful first.

    The next rating removes a share of about N / (n (N − n)) of a model's variance. That share
    grows again towards the last item, which is why close rivals get rated in full.
    """
    ahead = np.arange(min(size, state.room.max()))
    counts = state.counts[:, None] + ahead + 0.5
    gains = stakes[:, None] / (counts**DECAY * np.maximum(state.n_items - counts, 0.5))
    gains[ahead >= state.room[:, None]] = -1
    best = np.argpartition(-gains.ravel(), size - 1)[:size]
    return best[np.lexsort((best, -gains.ravel()[best]))] // len(ahead)
