"""Estimators and ranking measures, against scipy and slow obvious versions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.allocation.estimators import ESTIMATORS, additive_fit, running_mean, shrunk_fit
from analysis.allocation.quality import RANK_WEIGHTS, levels, recovered, taus, weigh_ranks
from analysis.allocation.state import State

NAN = np.nan


def state_of(ratings):
    ratings = np.array(ratings, dtype=float)
    return State.of(ratings, np.zeros(ratings.shape, dtype=bool))


@pytest.mark.parametrize("name", RANK_WEIGHTS)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=12))
def test_taus_equal_scipy_with_ties(name, pairs):
    truth, estimate = np.array(pairs).T
    weights = weigh_ranks(name, len(truth), 2)
    expected = [
        stats.weightedtau(truth, estimate, weigher=weights.__getitem__, additive=additive)[0]
        for additive in (True, False)
    ] + [stats.kendalltau(truth, estimate)[0]]
    assert taus(truth, estimate, weights) == pytest.approx(np.nan_to_num(expected))


def test_default_weights_are_those_of_the_published_code():
    truth, estimate = np.arange(6), np.array([1, 0, 2, 4, 5, 3])
    published = stats.weightedtau(truth, estimate, weigher=lambda rank: 1 / (rank + 1) ** 2)
    ours = taus(truth, estimate, weigh_ranks("inverse-square", 6, 3))
    assert ours[0] == pytest.approx(published.statistic)


def test_recovery_needs_the_order_but_lets_true_ties_swap():
    truth = np.array([3, 3, 2, 1])
    assert recovered(truth, np.array([8, 9, 1, 2])).tolist() == [True, True, False, False]
    assert recovered(truth, np.array([7, 8, 9, 2])).tolist() == [False] * 4


def test_rounding_error_is_a_tie():
    assert levels(np.array([0.1 + 0.2, 0.3, 0.3001, -1])).tolist() == [1, 1, 2, 0]


def test_the_additive_fit_by_hand():
    state = state_of([[2, 4, 8, 10], [3, 5, NAN, NAN]])
    assert running_mean(state).means == pytest.approx([6, 4])
    assert additive_fit(state).means == pytest.approx([6, 7])


@pytest.mark.parametrize("seed", range(5))
def test_the_additive_fit_is_least_squares(seed):
    rng = np.random.default_rng(seed)
    ratings = np.where(rng.random((6, 25)) < 0.5, rng.normal(size=(6, 25)), NAN)
    ratings[0] = rng.normal(size=25)
    models, items = np.nonzero(~np.isnan(ratings))
    design = np.hstack([np.eye(6)[models], np.eye(25)[items]])
    fitted = np.linalg.lstsq(design, ratings[models, items])[0]
    expected = fitted[:6] + fitted[6:].mean()
    assert additive_fit(state_of(ratings)).means == pytest.approx(expected, abs=1e-8)


def test_models_that_share_no_item_keep_their_running_means():
    state = state_of([[1, 3, NAN, NAN], [NAN, NAN, 6, 8]])
    assert additive_fit(state).means == pytest.approx([2, 7])


@pytest.mark.parametrize("name", ESTIMATORS)
def test_full_ratings_give_exact_means(name):
    ratings = np.random.default_rng(0).exponential(size=(5, 30))
    estimate = ESTIMATORS[name](state_of(ratings))
    assert estimate.means == pytest.approx(ratings.mean(axis=1), abs=1e-12)
    assert not estimate.variances.any()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimates_follow_the_scale(name):
    ratings = np.random.default_rng(0).exponential(size=(5, 30))
    ratings[2:, 12:] = NAN
    plain, moved = (ESTIMATORS[name](state_of(x)) for x in (ratings, 1e6 + 1e-2 * ratings))
    assert (moved.means - 1e6) * 1e2 == pytest.approx(plain.means, abs=1e-5)
    assert moved.variances * 1e4 == pytest.approx(plain.variances, rel=1e-4)


def test_shrunk_gaps_are_closer_than_running_means_and_their_errors_are_honest():
    rng = np.random.default_rng(0)
    counts = np.array([150, 120, 60, 40, 30, 20, 20, 20])
    errors, plain_errors, standardised = [], [], []
    for _ in range(300):
        full = rng.normal(0, 0.5, (8, 1)) + rng.normal(0, 1.5, 200) + rng.normal(size=(8, 200))
        state = state_of(np.where(np.arange(200) < counts[:, None], full, NAN))
        estimate, gaps = shrunk_fit(state), np.diff(full.mean(axis=1))
        errors.append(np.diff(estimate.means) - gaps)
        plain_errors.append(np.diff(running_mean(state).means) - gaps)
        standardised.append(errors[-1] / np.sqrt(estimate.variances[1:] + estimate.variances[:-1]))
    assert np.mean(np.square(errors)) < 0.75 * np.mean(np.square(plain_errors))
    assert 0.92 < np.mean(np.abs(standardised) < 1.96) < 0.975
