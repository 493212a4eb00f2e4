"""Our policy: rate where a wrong order is both likely and costly, and a rating helps most."""

import numpy as np

from analysis.allocation.estimators import TINY, Estimate
from analysis.allocation.settling import links
from analysis.allocation.state import Cells, State
from analysis.arrays import Floats, Ints

RANK_DRAWS = 96
# Each would be 1 for a normal model taken at its word. They were set on the development data that
# docs/allocation.md names, where the loss is flat around them.
FOCUS = 1.4  # how fast doubt falls with the gap
DECAY = 1.35  # how fast a rating's worth falls with those already made
EMPHASIS = 1.2  # the power of the rank weights
# A pair that looks far apart keeps a little doubt, since real scores have heavy tails.
TAIL = 1e-3
# Past this share of all cells, ratings also go to pairs with too little evidence for the verdict.
PATIENCE = 0.3
ENOUGH_EVIDENCE = 10  # as a log


def round_size(state: State) -> int:
    """How many ratings to plan before looking again: 5% of those so far."""
    return max(4, int(state.counts.sum()) // 20)


def draw_ranks(estimate: Estimate, draws: int, rng: np.random.Generator) -> Ints:
    """draws × models ranks, 0 for the best, from the normal posterior in antithetic pairs."""
    noise = rng.standard_normal((draws // 2, len(estimate.means))) * np.sqrt(estimate.variances)
    return np.argsort(np.argsort(np.vstack([noise, -noise]) - estimate.means, axis=1), axis=1)


def plan(
    state: State,
    estimate: Estimate,
    rank_weights: Floats,
    top: int,
    size: int,
    rng: np.random.Generator,
) -> Cells:
    """Hand out `size` cells. Ratings handed out in one round count as certainty in the next.

    A model's stake is the expected weight of wrongly ordered pairs that its own error accounts
    for: a pair weighs the sum of its expected rank weights, times the doubt about its order, and is
    split between the two models in proportion to their variances.
    """
    weights = rank_weights[draw_ranks(estimate, RANK_DRAWS, rng)].mean(axis=0) ** EMPHASIS
    unseen_at_first = np.maximum(_unseen(state.rated.sum(axis=1), state.n_items), TINY)
    rounds = []
    while size:
        variances = estimate.variances * _unseen(state.counts, state.n_items) / unseen_at_first
        variances = np.maximum(variances, TINY * (variances.max() or 1))
        joint = variances[:, None] + variances
        doubt = _doubt(state, estimate.means, joint, top) / joint
        stakes = variances * (weights * doubt.sum(axis=1) + doubt @ weights)
        models = _most_useful(state, stakes, min(size, round_size(state)))
        rounds.append(state.hand_out(models))
        size -= len(models)
    return Cells.joined(rounds)


def _unseen(counts: Floats | Ints, n_items: int) -> Floats:
    """1/n − 1/N: the variance of a mean of n out of N items, per unit of their variance."""
    return 1 / np.maximum(counts, 1) - 1 / n_items


def _doubt(state: State, means: Floats, joint: Floats, top: int) -> Floats:
    """For each pair, a doubt from 0 to 1 that falls with the square of its gap in standard errors.

    A pair that the verdict on the top still waits for keeps some doubt, however clear it looks,
    and more as the campaign wears on: otherwise the verdict would come later than under `uniform`.
    Bernstein's exponent stands in for the evidence that the verdict will find.
    """
    z_squared = (means[:, None] - means) ** 2 / joint
    doubt: Floats = np.exp(-FOCUS / 2 * np.minimum(z_squared, 100)) + TAIL / (1 + z_squared)
    ahead, behind = links(np.argsort(-means, kind="stable"), top)
    gaps = means[ahead] - means[behind]
    unseen = _unseen(np.minimum(state.counts[ahead], state.counts[behind]), state.n_items)
    doubled = 2 * joint[ahead, behind] + (state.highest - state.lowest) * gaps * unseen
    urgency = max(state.counts.mean() / state.n_items - PATIENCE, 0) / 2
    waiting = urgency * (gaps**2 < ENOUGH_EVIDENCE * doubled)
    doubt[ahead, behind] = doubt[behind, ahead] = np.maximum(doubt[ahead, behind], waiting)
    np.fill_diagonal(doubt, 0)
    return doubt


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
