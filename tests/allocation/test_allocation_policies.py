"""What every policy promises, and each published rule against its definition."""

import numpy as np
import pytest
from boards import board
from scipy import stats

import analysis
from analysis.allocation import ItemList
from analysis.allocation.estimators import ESTIMATORS
from analysis.allocation.policies import POLICIES, Planner, parse_policy
from analysis.allocation.quality import weigh_ranks
from analysis.allocation.state import State
from analysis.allocation.trial import play

BLIND = [name for name in POLICIES if name != "oracle"]


def field(models=6, items=60, seed=0):
    rng = np.random.default_rng(seed)
    quality = np.linspace(1, 0, models)[:, None]
    return quality + rng.normal(size=items) + rng.normal(size=(models, items))


def planner_for(policy, shape, budget=1.0, estimator="auto"):
    weights = weigh_ranks("inverse-square", shape[0], 3)
    return Planner(parse_policy(policy, estimator), weights, np.ones(shape[1]), budget)


def played(policy, answers, **options):
    return play(planner_for(policy, answers.shape, **options), answers, np.random.default_rng(0))


def started(answers, counts):
    rated = np.arange(answers.shape[1]) < np.reshape(counts, (-1, 1))
    return State.of(np.where(rated, answers, np.nan), np.zeros(answers.shape, dtype=bool))


def choices(policy, state, size, seed=0):
    planner = planner_for(policy, state.values.shape)
    return planner.plan(state, size, np.random.default_rng(seed)).models


def peeks(policy, estimator):
    """Whether any choice changes when the scores not yet rated at that point are replaced."""
    answers = field()
    cells = played(policy, answers, budget=0.7, estimator=estimator)
    for known in (31, 47, 95, 130, 200):
        altered = np.random.default_rng(known).normal(0, 50, answers.shape)
        altered[cells.part(0, known)] = answers[cells.part(0, known)]
        again = played(policy, altered, budget=0.7, estimator=estimator)
        if (again.models[: known + 1] != cells.models[: known + 1]).any():
            return True
    return False


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("policy", BLIND)
def test_no_policy_sees_an_unrated_score(policy, estimator):
    assert not peeks(policy, estimator)


def test_the_oracle_does_see_them_and_gains_by_it():
    assert peeks("oracle", "mean")
    result = analysis.replay(board(field(8, 150)), policies=["oracle", "uniform"], trials=20)
    oracle, uniform = result.policies["loss"]
    assert oracle < uniform / 2


@pytest.mark.parametrize("policy", POLICIES)
def test_models_walk_the_shared_order_and_never_repeat_a_cell(policy):
    cells = played(policy, field())
    assert all(cells.items[cells.models == model].tolist() == list(range(60)) for model in range(6))


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("priced", [False, True])
def test_budgets_are_used_but_never_overspent_and_the_whole_gives_the_truth(estimator, priced):
    scores = board((field(items=30) > 0.5)[[0, 1, 1, 2, 3, 4]] / 3)
    costs = np.random.default_rng(1).uniform(0.2, 5, 30) if priced else np.ones(30)
    table = analysis.replay(
        scores,
        policies=list(POLICIES),
        budgets=[0.001, 0.07, 0.33, 0.9, 1],
        trials=1,
        estimator=estimator,
        items=ItemList(scores.items, cost=costs),
    ).table
    unspent = table["budget"] - table["spent"]
    assert unspent.between(-1e-9, costs.max() / (6 * costs.sum())).all()
    whole = table[table["budget"] == 1]
    measures = ["weighted_tau", "weighted_tau_product", "kendall_tau", "top1", "top3"]
    assert whole[measures].to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("policy", BLIND)
def test_choices_do_not_depend_on_the_scale(policy):
    plain, scaled = (played(policy, x, budget=0.5) for x in (field(), 64 * field()))
    assert plain.models.tolist() == scaled.models.tolist()


@pytest.mark.parametrize("policy", ["ucb", "successive-halving", "successive-rejects"])
def test_a_replay_equals_live_batches_of_one(policy):
    answers = field()
    planner, counts = planner_for(policy, answers.shape, 0.5), np.zeros(6, dtype=int)
    for model in played(policy, answers, budget=0.5).models[:170]:
        live = planner.plan(started(answers, counts), 1, np.random.default_rng(0))
        assert (live.models[0], live.items[0]) == (model, counts[model])
        counts[model] += 1


def steps(models=4, items=20_000):
    """Means of 3, 2, 1 and 0, and standard deviations in the ratio 1 : 2 : 3 : 4."""
    signs = np.resize([1.0, -1.0], items)
    return np.arange(models)[::-1, None] + np.arange(1, models + 1)[:, None] * signs


RANKS = np.arange(1, 5)
POOLED_SD = np.sqrt(np.mean(RANKS**2))


@pytest.mark.parametrize(
    ("policy", "odds"),
    [
        ("inverse-rank", 1 / RANKS),
        ("inverse-rank:exponent=1", 1 / RANKS**2),
        ("inverse-rank:spread=1", RANKS / RANKS),
        ("epsilon-greedy", np.array([5, 1, 1, 1])),
        ("epsilon-greedy:epsilon=0.2", np.array([17, 1, 1, 1])),
        ("boltzmann", np.exp(-RANKS / POOLED_SD)),
        ("boltzmann:temperature=0.5", np.exp(-2 * RANKS / POOLED_SD)),
    ],
)
def test_random_rules_draw_with_their_stated_odds(policy, odds):
    drawn = np.bincount(choices(policy, started(steps(), [6000] * 4), 4000))
    assert stats.chisquare(drawn, 4000 * odds / odds.sum()).pvalue > 0.001


def test_thompson_picks_a_model_as_often_as_it_may_be_best():
    answers = np.resize([1.0, -1.0], (2, 200)) + np.array([[0.1], [0]])
    first = [choices("thompson", started(answers, [100, 100]), 1, seed)[0] for seed in range(400)]
    assert stats.binomtest(first.count(0), 400, stats.norm.cdf(0.1 / 0.02**0.5)).pvalue > 0.001


@pytest.mark.parametrize("seed", range(8))
def test_ucb_and_confusion_follow_their_formulas(seed):
    answers, n = field(seed=seed), np.random.default_rng(seed).integers(15, 50, 6)
    rated = [row[:count] for row, count in zip(answers, n, strict=True)]
    means, squares = np.array([(x.mean(), len(x) * x.var()) for x in rated]).T
    pooled = squares.sum() / (n - 1).sum()
    bounds = means + np.sqrt(2 * pooled * np.log(n.sum()) / n)
    assert choices("ucb", started(answers, n), 1)[0] == bounds.argmax()

    weights, variances = 1 / stats.rankdata(-means), (squares + pooled) / n

    def clarity(counts):
        errors = np.sqrt(np.add.outer(variances / counts, variances / counts))
        return weights @ stats.norm.cdf(abs(np.subtract.outer(means, means)) / errors) @ weights

    best = np.argmax([clarity(n + 5 * extra) for extra in np.eye(6)])
    assert choices("confusion", started(answers, n), 3).tolist() == [best] * 3


@pytest.mark.parametrize(
    ("policy", "shares"),
    [
        ("successive-halving", [7, 7, 3, 3, 1, 1, 1, 1]),
        ("successive-rejects", 1 / np.array([2, 2, 3, 4, 5, 6, 7, 8])),
    ],
)
def test_elimination_follows_the_published_schedule(policy, shares):
    answers = np.repeat(np.arange(8.0)[::-1, None], 1000, axis=1)
    counts = np.bincount(played(policy, answers, budget=0.3).models[:2400])
    assert counts == pytest.approx(2400 * np.divide(shares, np.sum(shares)), abs=5)


def test_contenders_spends_on_close_leaders_not_on_a_clear_one_or_the_tail():
    noise = np.random.default_rng(0).normal(size=(6, 400))
    answers = np.array([[5], [2], [2], [0], [-2], [-4]]) + noise
    counts = np.bincount(played("contenders", answers, budget=0.3).models)
    assert counts[1:3].min() > 5 * counts[[0, 3, 4, 5]].max()


def test_on_professional_ratings_contenders_beats_inverse_rank_which_beats_uniform(reference_data):
    scores = analysis.load(reference_data / "scores" / "summeval.parquet")
    contenders, inverse_rank, uniform = analysis.replay(scores, trials=80, jobs=1).policies["loss"]
    assert contenders < 0.85 * inverse_rank < 0.65 * uniform
