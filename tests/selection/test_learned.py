"""ridge, aipw, mrmr, focus and horizon, against slow obvious versions and by simulation."""

import numpy as np
import pytest
from boards import AWKWARD, board, fitted, rasch
from scipy.special import expit
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import mutual_info_score

import analysis
from analysis.selection.conditioning import Conditioning, Population
from analysis.selection.item_curves import ItemCurves
from analysis.selection.mrmr import relevance
from analysis.selection.regression import PENALTIES, aipw_choice, ridge_choice

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
LEARNED = ["ridge", "aipw", "mrmr", "focus", "horizon"]
QUICK = {"n_resamples": 1, "jobs": 1, "cache": False}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("method", LEARNED)
def test_awkward_sources_give_distinct_items_and_finite_estimates(method, case):
    sources = AWKWARD[case]
    selector = fitted(method, sources)
    for size in {1, sources.shape[1] // 2, sources.shape[1] - 1}:
        choice = selector.subset(size)
        assert len(set(choice.items)) == size
        assert np.isfinite(choice.estimate(sources.values[:, choice.items])).all()


@pytest.mark.parametrize("method", LEARNED)
def test_subsets_are_nested_whatever_was_asked_before(method):
    sources = rasch(30, 200)
    selector = fitted(method, sources)
    large, small = selector.subset(90), selector.subset(20)
    assert small.items.tolist() == large.items[:20].tolist()
    assert small.items.tolist() == fitted(method, sources).subset(20).items.tolist()


@pytest.mark.parametrize("method", ["aipw", "focus", "horizon"])
def test_the_estimate_is_exact_once_every_item_is_in(method):
    new = rasch(7, 60, seed=1).values
    choice = fitted(method, rasch(25, 60)).subset(60)
    assert choice.estimate(new[:, choice.items]) == pytest.approx(new.mean(axis=1), abs=1e-6)


@pytest.mark.parametrize("method", ["ridge", "aipw", "focus", "horizon"])
def test_another_scale_changes_only_the_units(method):
    values = np.random.default_rng(0).random((25, 80)) * 0.5 + rasch(25, 80).values * 0.5
    unit, scaled = (fitted(method, board(v)).subset(12) for v in (values, 40 * values - 7))
    assert unit.items.tolist() == scaled.items.tolist()
    answers = values[:, unit.items]
    assert scaled.estimate(40 * answers - 7) == pytest.approx(40 * unit.estimate(answers) - 7, 1e-3)


@pytest.mark.parametrize("size", [8, 45])
def test_ridge_is_scikit_learns_with_leave_one_out(size):
    values, items = rasch(30, 90).values, np.arange(size)
    answers = values[:, items]
    theirs = RidgeCV(PENALTIES * answers.var(axis=0).sum()).fit(answers, values.mean(axis=1))
    ours = ridge_choice(values, items)
    assert ours.weights == pytest.approx(theirs.coef_, abs=1e-8)
    assert ours.intercept == pytest.approx(theirs.intercept_)


def test_aipw_is_a_regression_per_target_with_cross_fitted_residuals():
    values, target, size = rasch(12, 50).values, rasch(1, 50, seed=3).values[0], 15
    features, answers = values.T, target[:size]
    model = Ridge(features[:size].var(axis=0).sum())
    predicted = model.fit(features[:size], answers).predict(features[size:]).mean()
    residuals = [
        answers[i] - model.fit(features[:size][rest], answers[rest]).predict(features[[i]])[0]
        for i, rest in enumerate(~np.eye(size, dtype=bool))
    ]
    expected = (answers.sum() + (50 - size) * (predicted + np.mean(residuals))) / 50
    assert aipw_choice(values, np.arange(size)).estimate(answers) == pytest.approx(expected)


def test_relevance_is_scikit_learns_nearest_neighbour_estimate():
    passed = rasch(60, 25).values.astype(bool)
    # In a small class scikit-learn's search rounds distances, and counts one neighbour too many.
    passed = passed[:, np.abs(passed.sum(axis=0) - 30) < 18]
    full = passed.mean(axis=1) + np.random.default_rng(0).normal(0, 1e-3, 60)
    theirs = [mutual_info_classif(full[:, None], c, n_neighbors=5)[0] for c in passed.T]
    assert relevance(passed, full) == pytest.approx(theirs, abs=1e-6)


def test_mrmr_passes_over_a_copy_of_a_chosen_item():
    values = rasch(80, 40).values
    first = fitted("mrmr", board(values)).subset(1).items[0]
    doubled = np.c_[values, values[:, first]]
    one, other = fitted("mrmr", board(doubled)).subset(2).items
    assert mutual_info_score(doubled[:, one], doubled[:, other]) < 0.1


def test_conditioning_is_plain_greedy_on_the_full_covariance():
    rng = np.random.default_rng(0)
    factors, noise = rng.normal(0.3, 1, (6, 70)), rng.uniform(0.5, 2, 70)
    covariance = factors.T @ factors + np.diag(noise)

    def left(items):
        cross = covariance[items].sum(axis=1)
        return -cross @ np.linalg.solve(covariance[np.ix_(items, items)], cross)

    order = []
    for _ in range(14):
        order.append(min(set(range(70)) - set(order), key=lambda item: left([*order, item])))
    chooser = Conditioning(Population(factors, noise), np.ones(70))
    for size in (4, 14):
        items, weights = chooser.choose(size)
        assert items.tolist() == order[:size]
        best = np.linalg.solve(covariance[np.ix_(items, items)], covariance[items].sum(axis=1))
        assert weights == pytest.approx(best, rel=1e-4)


def test_item_curves_recover_simulated_ones():
    rng = np.random.default_rng(0)
    intercepts, slopes = rng.normal(0, 1, 300), rng.uniform(0.2, 2, 300)
    chances = expit(intercepts + rng.normal(0, 1, (500, 1)) * slopes)
    curves = ItemCurves.fit(board(rng.random(chances.shape) < chances))
    assert np.corrcoef(curves.intercepts, intercepts)[0, 1] > 0.98
    assert np.corrcoef(curves.slopes, slopes)[0, 1] > 0.93


@pytest.mark.parametrize("method", ["focus", "horizon"])
def test_sources_that_say_nothing_give_a_sample_across_subtasks(method):
    sources = board(np.ones((10, 120)), groups=np.repeat(list("abcd"), 30))
    picks = [fitted(method, sources, seed).subset(20).items for seed in range(2)]
    assert np.bincount(picks[0] // 30).tolist() == [5, 5, 5, 5]
    assert set(picks[0]) != set(picks[1])


@pytest.mark.parametrize("method", ["focus", "horizon"])
def test_the_fewer_the_sources_the_more_the_choice_is_a_sample(method):
    def overlap(sources):
        picks = [
            fitted(method, analysis.simulate(sources), seed).subset(10).items for seed in range(2)
        ]
        return len(np.intersect1d(*picks))

    assert overlap(5) < overlap(20) < overlap(300)


@pytest.mark.parametrize("name", ["swebench-verified", "wmt21-ende"], ids=["0/1", "graded"])
def test_ten_sources_are_enough_to_beat_random(name, reference_data):
    design = {"sizes": [25, 50, 100], "sources": 10, "protocol": "paper", "trials": 60}
    study = analysis.study(analysis.load(name), methods="random,focus,horizon", **design, **QUICK)
    wrong = 1 - study.table.query("truth == 'seen'").groupby("method")["agreement"].mean()
    assert max(wrong["focus"], wrong["horizon"]) < 0.9 * wrong["random"]


def test_on_stronger_real_models_horizon_beats_random_which_beats_focus(reference_data):
    scores = analysis.load(reference_data / "scores" / "ifeval.parquet")
    design = {"protocol": "paper", "split": "frontier", "trials": 40, "sizes": 25}
    study = analysis.study(scores, methods="random-coin,focus,horizon", **design, **QUICK)
    assert study.rows()["mdad"].sort_values().index.tolist() == ["horizon", "random-coin", "focus"]


def test_focus_beats_the_best_published_figures_on_gpqa(reference_data):
    design = {"protocol": "paper", "sizes": [10, 25, 50, 100, 200], "trials": 100}
    table = analysis.study(analysis.load("gpqa"), methods="focus", **design, **QUICK).table
    assert (table.query("truth == 'seen'")["mdad_paper"] <= [4.0, 3.5, 3.0, 2.0, 0.5]).all()
