"""The published policies that choose one rating at a time, as compiled loops.

Those of Zouhar et al., "Dynamically Allocating Evaluation Effort for Model Ranking"
(arXiv:2608.03437). A rule is handed a `Tally` of the ratings so far and nothing else. Temperatures
and bonuses are in pooled standard deviations, so no choice depends on the scale of the scores.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats, Ints, compiled

RULES = ("inverse-rank", "epsilon-greedy", "boltzmann", "ucb", "thompson", "confusion", "rounds")
_INVERSE_RANK, _EPSILON_GREEDY, _BOLTZMANN, _UCB, _THOMPSON, _CONFUSION, _ROUNDS = range(len(RULES))
CONFUSION_LOOK_AHEAD = 5
CONFUSION_STEP = 3


class Tally(NamedTuple):
    """Per model: its estimate, sum of squares, ratings given and room left.

    `ranking` lists the models from best to worst.
    """

    means: Floats
    squares: Floats
    counts: Ints
    room: Ints
    ranking: Ints


@compiled()
def pick(
    rule: int,
    setting: float,
    by_rank: Floats,
    tally: Tally,
    answers: Floats,
    picks: Ints,
    rng: np.random.Generator,
) -> None:
    """Fill `picks` with the models to rate, in order.

    `by_rank` holds the odds of each rank for inverse-rank, and its quota for elimination rounds.
    In a replay, `answers` is the models × items table, and a score reaches the tally once its cell
    has been picked. In a live batch no score is back yet, and `answers` is empty.
    """
    means, squares, counts, room, ranking = tally
    n_models = len(means)
    merits, variances = np.zeros(n_models), np.zeros(n_models)
    gains = np.zeros((n_models, n_models if rule == _CONFUSION else 0))
    pooled = _variances(tally, variances)
    model, repeats, place = -1, 0, n_models - 1
    for step in range(len(picks)):
        if repeats > 0 and room[model] > 0:
            repeats -= 1
        elif rule == _INVERSE_RANK and setting == 0:
            model = _by_rank(by_rank, room, ranking, merits, rng.random())
        elif rule == _ROUNDS:
            while place > 0 and _reached(tally, by_rank[place]) > place:
                place -= 1
            model = _survivor(tally, by_rank[place])
            repeats = int(by_rank[place]) - counts[model] - 1
        elif rule == _CONFUSION:
            if model >= 0:
                variances[model] = (squares[model] + pooled) / counts[model]
            model = _least_confusing(tally, variances, gains, merits, model)
            repeats = CONFUSION_STEP - 1
        else:
            model = _by_merit(rule, setting, by_rank, tally, variances, merits, rng)
        picks[step] = model
        counts[model] += 1
        room[model] -= 1
        if answers.size:
            _learn(means, squares, ranking, model, counts[model], answers[model, counts[model] - 1])


@compiled()
def _learn(means: Floats, squares: Floats, ranking: Ints, model: int, n: int, score: float) -> None:
    """Welford's update, then the model moves to its new place in the ranking."""
    surprise = score - means[model]
    means[model] += surprise / n
    squares[model] += surprise * (score - means[model])
    place = 0
    while ranking[place] != model:
        place += 1
    while place > 0 and means[ranking[place - 1]] < means[model]:
        ranking[place] = ranking[place - 1]
        place -= 1
    while place + 1 < len(ranking) and means[ranking[place + 1]] > means[model]:
        ranking[place] = ranking[place + 1]
        place += 1
    ranking[place] = model


@compiled()
def _by_rank(by_rank: Floats, room: Ints, ranking: Ints, odds: Floats, chance: float) -> int:
    """A draw by rank among the models that have room, as in the authors' code."""
    _rank_odds(by_rank, room, ranking, odds)
    return _draw(odds, chance)


@compiled()
def _rank_odds(by_rank: Floats, room: Ints, ranking: Ints, odds: Floats) -> None:
    rank = 0
    for place in range(len(ranking)):
        model = ranking[place]
        odds[model] = by_rank[rank] if room[model] else 0.0
        rank += room[model] > 0


@compiled()
def _by_merit(
    rule: int,
    setting: float,
    by_rank: Floats,
    tally: Tally,
    variances: Floats,
    merits: Floats,
    rng: np.random.Generator,
) -> int:
    means, _, counts, room, ranking = tally
    unit = math.sqrt(_variances(tally, variances))
    leader = _best(means, room)
    if rule in (_UCB, _THOMPSON):
        given = 0
        for model in range(len(means)):
            given += counts[model]
        bonus = setting * unit * math.sqrt(math.log(given))
        for model in range(len(means)):
            if rule == _THOMPSON:
                bonus = rng.standard_normal() * math.sqrt(variances[model])
            merits[model] = means[model] + bonus / math.sqrt(counts[model])
        return _best(merits, room)
    if rule == _EPSILON_GREEDY and rng.random() >= setting:
        return leader
    _rank_odds(by_rank, room, ranking, merits)
    for model in range(len(means)):
        if rule == _INVERSE_RANK:
            merits[model] *= (math.sqrt(variances[model]) / unit) ** setting
        elif rule == _BOLTZMANN and room[model]:
            merits[model] = math.exp((means[model] - means[leader]) / (setting * unit))
    return _draw(merits, rng.random())


@compiled()
def _variances(tally: Tally, variances: Floats) -> float:
    """Fill in each model's variance, and return the pooled one.

    The pool counts as one more rating, so a run of equal scores is not taken for certainty.
    """
    squares, freedom = 0.0, 0
    for model in range(len(variances)):
        squares += tally.squares[model]
        freedom += tally.counts[model] - 1
    pooled = squares / freedom if squares > 0 and freedom > 0 else 1.0
    for model in range(len(variances)):
        variances[model] = (tally.squares[model] + pooled) / tally.counts[model]
    return pooled


@compiled()
def _least_confusing(
    tally: Tally, variances: Floats, gains: Floats, merits: Floats, changed: int
) -> int:
    """The model whose next ratings most raise Σ wi wj Φ(|gap| / its error), with w = 1/rank.

    `gains` keeps every pair's term, and only those of the `changed` model (all, if -1) are redone.
    """
    means, _, counts, room, ranking = tally
    for one in range(len(means)):
        if changed < 0 or one == changed:
            for other in range(len(means)):
                gains[one, other] = _gain(means, variances, counts, one, other)
                gains[other, one] = _gain(means, variances, counts, other, one)
    weights = np.zeros(len(means))
    for place in range(len(means)):
        weights[ranking[place]] = 1 / (place + 1)
    for one in range(len(means)):
        merits[one] = weights[one] * _dot(gains[one], weights) if room[one] else 0.0
    return _best(merits, room)


@compiled()
def _gain(means: Floats, variances: Floats, counts: Ints, one: int, other: int) -> float:
    gap, rival = abs(means[one] - means[other]), variances[other] / counts[other]
    now = variances[one] / counts[one] + rival
    later = variances[one] / (counts[one] + CONFUSION_LOOK_AHEAD) + rival
    return (math.erfc(gap / math.sqrt(2 * now)) - math.erfc(gap / math.sqrt(2 * later))) / 2


@compiled(fastmath=True)
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for position in range(len(first)):
        total += first[position] * second[position]
    return total


@compiled()
def _reached(tally: Tally, quota: float) -> int:
    reached = 0
    for model in range(len(tally.counts)):
        reached += tally.counts[model] >= quota or tally.room[model] == 0
    return reached


@compiled()
def _survivor(tally: Tally, quota: float) -> int:
    """The best model that is short of the quota, among those that have come furthest.

    Counts alone show who was dropped in an earlier round. Once every quota is met, the rest of the
    budget goes to the model that has come furthest.
    """
    chosen, furthest = -1, -math.inf
    for place in range(len(tally.ranking)):
        model = tally.ranking[place]
        progress = tally.counts[model] if tally.counts[model] < quota else -1 / tally.counts[model]
        if tally.room[model] and progress > furthest:
            chosen, furthest = model, progress
    return chosen


@compiled()
def _best(merits: Floats, room: Ints) -> int:
    best = -1
    for model in range(len(merits)):
        if room[model] and (best < 0 or merits[model] > merits[best]):
            best = model
    return best


@compiled()
def _draw(odds: Floats, chance: float) -> int:
    total = 0.0
    for model in range(len(odds)):
        total += odds[model]
    left, drawn = chance * total, -1
    for model in range(len(odds)):
        if odds[model] > 0:
            drawn = model
            left -= odds[model]
            if left < 0:
                break
    return drawn
