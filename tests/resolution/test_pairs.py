"""The array core against worked values, scipy, statsmodels and slow obvious versions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from resolution.simulations import scores_of
from scipy import integrate, optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from analysis import resolve
from analysis.resolution import anytime
from analysis.resolution.paired import FEW, differences, from_counts
from analysis.resolution.significance import adjust, intervals, p_values

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def counts(wins, losses, n):
    return from_counts(np.array([float(wins)]), np.array([float(losses)]), n)


def pair(a, b):
    return differences(np.array([a, b], dtype=float), np.array([0]), np.array([1]))


@pytest.mark.parametrize(
    ("test", "p"), [("chi2", 0.048583), ("exact", 0.053586), ("mid-p", 0.048690)]
)
def test_the_worked_hellaswag_example(test, p):
    values = np.repeat([[1, 0, 1], [0, 1, 1]], [295, 249, 10_042 - 544], axis=1)
    (row,) = resolve(scores_of(values), test=test).table.itertuples()
    assert row.p_value == pytest.approx(p, abs=1e-6)
    assert row.q == pytest.approx(0.49577, abs=1e-5)
    assert row.e_value == pytest.approx(0.374761, abs=1e-6)
    assert (row.n, row.n_required, row.resolved) == (10_042, 20_256, False)
    assert row.gap / row.mde == pytest.approx(row.q**0.5)


@given(st.integers(0, 300), st.integers(1, 300))
def test_mcnemar_agrees_with_statsmodels(wins, losses):
    paired, table = counts(wins, losses, 700), [[1, wins], [losses, 1]]
    assert p_values(paired)[0] == pytest.approx(mcnemar(table).pvalue)
    chi2 = mcnemar(table, exact=False, correction=False).pvalue
    assert p_values(paired, "chi2")[0] == pytest.approx(chi2)


@pytest.mark.parametrize(("wins", "losses", "n"), [(37, 31, 500), (6, 1, 20), (2, 9, 14)])
def test_tango_limits_are_where_the_score_test_turns(wins, losses, n):
    def score(gap):
        def misfit(loss):
            chances = [loss + gap, loss, 1 - 2 * loss - gap]
            return -np.dot([wins, losses, n - wins - losses], np.log(chances))

        bounds = (max(0, -gap) + 1e-12, (1 - gap) / 2 - 1e-12)
        loss = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
        return (wins - losses - n * gap) / np.sqrt(n * (2 * loss + gap * (1 - gap)))

    (low,), (high,) = intervals(counts(wins, losses, n))
    assert [score(low), score(high)] == pytest.approx([1.959964, -1.959964], abs=1e-5)


def test_tango_without_discordant_items_is_wilsons_limit():
    limit = stats.binomtest(0, 50).proportion_ci(method="wilson").high
    assert np.ravel(intervals(counts(0, 0, 50))) == pytest.approx([-limit, limit])


@pytest.mark.parametrize("n", [FEW + 1, 400])
def test_graded_scores_get_scipys_paired_t_test(n):
    a, b = np.random.default_rng(n).normal(3, 1, (2, n))
    expected = stats.ttest_rel(a, b)
    assert p_values(pair(a, b))[0] == pytest.approx(expected.pvalue)
    assert np.ravel(intervals(pair(a, b), 0.1)) == pytest.approx(expected.confidence_interval(0.9))


@pytest.mark.parametrize("differing", [2, 7, FEW])
def test_few_differences_get_scipys_sign_flip_test(differing):
    draw = np.random.default_rng(differing)
    a, deltas = draw.normal(3, 1, 300), draw.choice([-0.3, 0.1, 0.2, 0.7], differing)
    b = a.copy()
    b[draw.choice(300, differing, replace=False)] -= deltas
    flips = stats.permutation_test((deltas,), np.sum, permutation_type="samples")
    share = np.mean(np.abs(flips.null_distribution) >= abs(deltas.sum()) - 1e-9)
    assert p_values(pair(a, b))[0] == pytest.approx(share)


def test_a_constant_difference_is_a_run_of_wins_despite_rounding():
    a = np.random.default_rng(0).random(20) * 7
    paired = pair(a + 0.1, a)
    assert (paired.variance[0], p_values(paired)[0]) == (0, 2 * 0.5**20)


def test_near_copies_keep_their_precision():
    a, noise = np.random.default_rng(0).normal(size=(2, 100))
    assert pair(a + 1e-8 * noise, a).variance[0] == pytest.approx(1e-16 * noise.var(), rel=1e-5)


@given(
    st.sampled_from([[0, 1], [0, 0.1, 0.7, 1], [-25, -1, 0, 3.5]]).flatmap(
        lambda levels: arrays(
            float,
            st.tuples(st.integers(2, 5), st.integers(1, 60)),
            elements=st.sampled_from(levels),
        )
    )
)
def test_any_matrix_gets_the_obvious_moments_and_a_proper_interval(values):
    first, second = np.triu_indices(len(values), 1)
    paired, deltas = differences(values, first, second), values[first] - values[second]
    assert paired.gap == pytest.approx(deltas.mean(axis=1), abs=1e-10)
    assert paired.variance == pytest.approx(deltas.var(axis=1), abs=1e-10)
    assert ((p_values(paired) > 0) & (p_values(paired) <= 1)).all()
    for low, high in (intervals(paired), anytime.confidence_sequences(paired, 0.05)):
        assert ((low <= paired.gap + 1e-12) & (paired.gap <= high + 1e-12) & (low < high)).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30).map(np.array))
def test_corrections_agree_with_statsmodels(p):
    for ours, theirs in (("bonferroni", "bonferroni"), ("bh", "fdr_bh")):
        assert adjust(p, ours) == pytest.approx(multipletests(p, method=theirs)[1])


def test_holm_agrees_with_statsmodels_with_ties():
    p = np.random.default_rng(0).random(200).round(2) ** 5
    assert adjust(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_the_worked_e_value():
    assert np.exp(anytime.log_e_values(counts(9, 1, 50))) == pytest.approx(9.309091)


def test_the_graded_e_value_is_its_integral_and_below_the_gamblers_wealth():
    a, b = np.random.default_rng(0).random((2, 80)) ** [[1], [2]]
    d = a - b
    bound = integrate.quad(lambda s: np.exp(s * d.sum() + (s + np.log1p(-s)) * d @ d), 0, 1)[0] / 2
    wealth = integrate.quad(lambda stake: np.prod(1 + stake * d), -1, 1)[0] / 2
    assert np.exp(anytime.log_e_values(pair(a, b))[0]) == pytest.approx(bound)
    assert 1 < bound < wealth


def test_the_confidence_sequence_leaves_zero_when_the_graded_e_value_reaches_twenty():
    values = np.random.default_rng(0).random((30, 150)) ** np.linspace(1, 2, 30)[:, None]
    paired = differences(values, *np.triu_indices(30, 1))
    low, high = anytime.confidence_sequences(paired, 0.05)
    e, excluded = np.exp(anytime.log_e_values(paired)), (low > 0) | (high < 0)
    assert 20 <= e[excluded].min() < 30
    assert e[~excluded].max() < 20.2
