"""The selectors that diversify, cluster or follow information."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from boards import AWKWARD, board, fitted, rasch
from scipy import stats
from sklearn.cluster import KMeans

import analysis
from analysis.selection import selector_named
from analysis.selection.anchor_points import correlation_distances
from analysis.selection.diversity import exponents, polynomial_basis, sample_projection
from analysis.selection.information import Fisher, difficulty_quartiles, greedy_order
from analysis.selection.kmeans import cluster
from analysis.selection.medoids import find_medoids
from analysis.selection.tinybenchmarks import anchors_of

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
TINY = ["tinybenchmarks", "tinybenchmarks-pirt", "tinybenchmarks-gpirt"]
STATIC = ["diversity", "anchor-points", *TINY, "fisher"]


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("method", [*STATIC, "adaptive"])
def test_any_size_gives_distinct_items_and_estimates_on_the_scale(method, case):
    sources = AWKWARD[case]
    values, (models, pool) = sources.values, sources.shape
    selector = fitted(method, sources)
    for size in {1, pool // 2, pool - 1}:
        choice, asked = selector.subset(size), []
        if method == "adaptive":
            estimates = choice.administer(
                lambda items, asked=asked: asked.append(items) or values[range(models), items],
                models,
            )
        else:
            asked, estimates = choice.items[:, None], choice.estimate(values[:, choice.items])
        assert all(len(own) == len(set(own)) == size for own in np.transpose(asked))
        assert values.min() - 0.25 <= estimates.min() <= estimates.max() <= values.max() + 0.25


@pytest.mark.parametrize("method", STATIC)
def test_a_size_does_not_depend_on_the_others(method):
    sources = rasch(40, 120)
    busy = fitted(method, sources)
    busy.subset(60), busy.subset(5)
    assert np.array_equal(busy.subset(20).items, fitted(method, sources).subset(20).items)


def test_projection_samples_follow_their_determinants():
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(6, 3)))[0]
    sets = list(combinations(range(6), 3))
    expected = [4000 * np.linalg.det(basis[list(rows)]) ** 2 for rows in sets]
    counts = Counter(tuple(sorted(sample_projection(basis, rng).tolist())) for _ in range(4000))
    assert stats.chisquare([counts[rows] for rows in sets], expected).pvalue > 0.01


def test_the_basis_spans_the_first_monomials():
    assert exponents(6, 2).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1], [0, 2], [1, 2]]
    points = np.random.default_rng(0).uniform(-1, 1, (200, 4))
    basis = polynomial_basis(points, 50)
    monomials = (points[:, None] ** exponents(50, 4)).prod(axis=2)
    assert basis @ (basis.T @ monomials) == pytest.approx(monomials, abs=1e-10)


def test_distances_are_one_minus_correlation_and_constants_keep_together():
    varied = rasch(50, 10).values
    distances = correlation_distances(np.c_[varied, np.ones((50, 2)), np.zeros(50)])
    assert distances[:10, :10] == pytest.approx(1 - np.corrcoef(varied.T), abs=1e-6)
    assert distances[10].tolist() == [1] * 10 + [0, 0, 1]


@pytest.mark.parametrize("size", [1, 2, 7, 30])
def test_no_swap_improves_the_medoids(size):
    distances = correlation_distances(analysis.simulate(30, 70).confidences)
    medoids = find_medoids(distances, np.arange(size))
    loss = distances[medoids].min(axis=0).sum()
    for slot in range(size):
        others = np.delete(distances[medoids], slot, axis=0).min(axis=0, initial=9)
        assert np.minimum(distances, others).sum(axis=1).min() > loss - 1e-4


def test_anchors_weigh_as_much_as_the_items_that_they_stand_for():
    kinds = rasch(60, 3).values
    sources = board(np.repeat(kinds, [10, 6, 4], axis=1))
    for method in ("anchor-points", "tinybenchmarks"):
        for size in (3, 8):
            choice = fitted(method, sources).subset(size)
            assert choice.estimate(sources.values[:, choice.items]) == pytest.approx(sources.means)


def test_confidences_are_used_only_where_the_data_has_them():
    sources = analysis.simulate(40, 80)
    bare, as_scores = replace(sources, confidences=None), board(sources.confidences)
    assert fitted("anchor-points", sources).subset(9).uses_confidences
    assert not fitted("anchor-points", bare).subset(9).uses_confidences
    for method in ("anchor-points", "diversity"):
        items = [fitted(method, s).subset(9).items.tolist() for s in (sources, as_scores, bare)]
        assert items[0] == items[1] != items[2]


def test_too_many_items_for_anchor_points_are_refused_with_a_remedy():
    with pytest.raises(analysis.Unsupported, match="30,000 items; study one subtask"):
        selector_named("anchor-points").require(board(np.zeros((5, 30_001))))


@pytest.mark.parametrize("count", [5, 60])
def test_k_means_is_as_good_as_scikit_learns(count):
    points = np.random.default_rng(0).normal(size=(600, 6))
    ours = [cluster(points, count, np.random.default_rng(seed))[1].sum() for seed in range(8)]
    theirs = [KMeans(count, n_init=1, random_state=seed).fit(points).inertia_ for seed in range(8)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=0.015)


def test_the_anchor_is_the_member_nearest_the_centre():
    points = np.array([[0.0], [1], [3], [100], [104], [105], [106], [111]])
    choice = anchors_of(points, 2, np.random.default_rng(0))
    assert dict(zip(choice.items, choice.weights, strict=True)) == {1: 3 / 8, 5: 5 / 8}


def test_irt_estimates_beat_the_weighted_mean_where_the_model_holds():
    scores = rasch(200, 300)
    errors, estimates = {}, {}
    for method in TINY:
        choice = fitted(method, scores.take(range(120))).subset(15)
        estimates[method] = choice.estimate(scores.values[120:, choice.items])
        errors[method] = np.abs(estimates[method] - scores.means[120:]).mean()
    mean, modelled, blended = estimates.values()
    assert 0 < choice.share < 1
    assert blended == pytest.approx(choice.share * mean + (1 - choice.share) * modelled)
    assert errors["tinybenchmarks-pirt"] < 0.9 * errors["tinybenchmarks"]


def test_fisher_takes_the_best_item_at_every_step():
    information = np.random.default_rng(0).exponential(size=(6, 25))
    order = list(greedy_order(information, np.zeros(25, dtype=int), np.random.default_rng(0)))
    for step, item in enumerate(order):
        total = 1 + information[:, order[:step]].sum(axis=1, keepdims=True)
        errors = ((total + information) ** -0.5).sum(axis=0)
        assert errors[item] == pytest.approx(errors[order[step:]].min())


def test_quartiles_take_turns():
    greedy = Fisher(quartiles=True).fit(rasch(40, 100), rng=np.random.default_rng(0))
    assert difficulty_quartiles(greedy.bank)[greedy.subset(8).items].tolist() == [0, 1, 2, 3] * 2


@pytest.mark.parametrize("split", ["random", "family", "frontier"])
def test_information_methods_run_beside_random_under_every_split(split):
    options = {"sizes": 25, "trials": 8, "n_resamples": 100, "jobs": 1, "split": split}
    study = analysis.study(analysis.simulate(120, 300), methods="random,fisher,adaptive", **options)
    tau = study.rows()["kendall_tau"]
    # Items calibrated on weaker models need not beat random ones at the frontier.
    floor = 0.2 if split == "frontier" else tau["random"]
    assert min(tau["fisher"], tau["adaptive"]) > floor


def test_gpqa_lands_near_the_published_figures(reference_data):
    published = pd.read_csv(reference_data / "methods" / "yauney-2025-results.csv")
    options = {"sizes": [25, 50, 100, 200], "protocol": "paper", "n_resamples": 100, "jobs": 1}
    methods = ["difficulty", "diversity", "tinybenchmarks"]
    ours = analysis.study(analysis.load("gpqa"), methods=methods, **options).table
    both = ours.merge(published.query("benchmark == 'gpqa'"), on=["method", "size", "truth"])
    gaps = both["kendall_tau_x"] - both["kendall_tau_y"]
    assert len(both) == 24
    # On 0/1 scores diversity does better than it did on the paper's confidences.
    assert gaps[both["method"] != "diversity"].abs().max() < 0.07
    assert gaps[both["method"] == "diversity"].between(0, 0.12).all()
