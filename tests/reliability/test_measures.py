from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau
from sklearn.isotonic import IsotonicRegression

import analysis
from analysis import InputError


def row(full, micro, **options):
    return analysis.check(full, micro, n_resamples=50, **options).table.iloc[0]


def slow_paper_mdad(full, micro, items):
    """From counts of right answers, in exact arithmetic."""
    buckets = {}
    for truth, estimate in zip(full, micro, strict=True):
        for i, j in combinations(range(len(truth)), 2):
            gap, lead = int(truth[i] - truth[j]), int(estimate[i] - estimate[j])
            credit = Fraction(lead != 0, 2) if gap == 0 else Fraction(gap * lead > 0)
            buckets.setdefault(Fraction(200 * abs(gap), items) // 1, []).append(credit)
    reached = [b for b, credits in buckets.items() if sum(credits) >= Fraction(4, 5) * len(credits)]
    return min(reached, default=np.inf) / 2


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(4, 14), st.sampled_from([50, 600]))
def test_measures_match_slow_versions(seed, trials, models, items):
    rng = np.random.default_rng(seed)
    full = rng.integers(items // 4, items // 2, (trials, models))
    micro = rng.binomial(20, full / items)
    found = row(full / items, micro / 20)
    taus = [kendalltau(*pair).statistic for pair in zip(full, micro, strict=True)]
    assert found.mdad_paper == slow_paper_mdad(full, micro, items)
    assert found.kendall_tau == pytest.approx(np.mean(np.nan_to_num(taus)))
    assert found.estimation_error == pytest.approx(100 * np.abs(full / items - micro / 20).mean())


@pytest.mark.parametrize("seed", range(5))
def test_mdad_is_the_crossing_of_scikit_learns_isotonic_fit(seed):
    rng = np.random.default_rng(seed)
    full = rng.uniform(0.2, 0.7, 40)
    micro = full + rng.normal(0, 0.05, (6, 40))
    i, j = np.triu_indices(40, 1)
    gaps = np.tile(100 * np.abs(full[i] - full[j]), 6)
    hits = ((full[i] - full[j]) * (micro[:, i] - micro[:, j]) > 0).ravel()
    buckets = pd.DataFrame({"gap": gaps, "hit": hits}).groupby(gaps // 0.5)
    gap, share = buckets.mean().to_numpy().T
    fit = IsotonicRegression().fit_transform(gap, share, sample_weight=buckets.size())
    k = np.argmax(fit >= 0.8)
    found = row(full, micro)
    assert found.mdad == pytest.approx(np.interp(0.8, fit[k - 1 : k + 1], gap[k - 1 : k + 1]))
    assert found.agreement == pytest.approx(hits.mean())
    assert found.mdad_low < found.mdad < found.mdad_high


def test_hand_worked_ties():
    # a-b tie on the benchmark; a-c and b-c agree; a-d and b-d agree; c-d tie on the subset.
    found = row({"a": 0.5, "b": 0.5, "c": 0.4, "d": 0.3}, {"a": 0.6, "b": 0.5, "c": 0.1, "d": 0.1})
    assert (found.pairs, found.agreement) == (5, 0.8)
    assert found.mdad_paper == 20
    assert found.status == "too few pairs"
    assert np.isnan(found.mdad)


def test_rounding_neither_breaks_a_tie_nor_moves_a_gap():
    assert row([0.5, 0.4], [0.1 + 0.2, 0.3]).agreement == 0
    assert row([0.3, 0.1], [0.9, 0.1]).mdad_paper == 20
    assert row([0.5, 0.4], [float(np.float32(0.3)), 0.3]).agreement == 0


def test_perfect_and_reversed_subsets():
    full = np.random.default_rng(0).uniform(0.2, 0.8, 40)
    perfect, backwards = row(full, full), analysis.check(full, 1 - full)
    assert perfect.mdad <= 100 * np.diff(np.sort(full)).min() * (1 + 1e-9)
    assert (perfect.status, perfect.kendall_tau, perfect.estimation_error) == ("ok", 1, 0)
    assert backwards.table.iloc[0][["mdad", "status"]].tolist() == [np.inf, "not reached"]
    assert "not reached: above" in repr(backwards)


@pytest.mark.parametrize("models", [9, 20, 50])
@pytest.mark.parametrize("outlier", [False, True])
def test_noise_seldom_gets_a_finite_mdad(models, outlier):
    rng = np.random.default_rng(models)
    full = rng.normal(0.3, 0.02, models) + 0.3 * outlier * (np.arange(models) == 0)
    finite = [np.isfinite(row(full, rng.random(models)).mdad) for _ in range(200)]
    assert np.mean(finite) <= 0.05
    signal = [np.isfinite(row(full, full + rng.normal(0, 0.004, models)).mdad) for _ in range(20)]
    assert np.mean(signal) >= 0.9


def test_models_are_joined_by_name_in_every_form():
    rng = np.random.default_rng(1)
    full = pd.Series(rng.random(15), index=[f"m{i:02}" for i in range(15)])
    micro = pd.DataFrame(full.to_numpy() + rng.normal(0, 0.1, (3, 15)), columns=full.index)
    expected = row(full.to_numpy(), micro.to_numpy())
    for form in (micro.iloc[:, ::-1], micro.stack(), micro.to_dict("records")):
        pd.testing.assert_series_equal(row(full[::-1].to_dict(), form), expected)


def test_a_model_that_lacks_a_score_is_named():
    result = analysis.check({"a": 0.1, "b": 0.2, "c": 0.3}, {"a": 0.1, "b": 0.2, "d": 0.4})
    assert "c and d" in " ".join(result.notes)
    assert result.table["pairs"][0] == 1


def test_other_scales_keep_their_units():
    full = np.linspace(-6, -1, 20)
    found = row(full, full + 0.25)
    assert (found.units, found.bucket_width) == ("score units", 0.05)
    assert found.estimation_error == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("full", "micro", "options", "message"),
    [
        ([0.1, 0.2, 0.3], [0.1, 0.2], {}, "equal length"),
        ({"a": 0.1, "b": 0.2}, [0.1, 0.2], {}, "both with names"),
        ([0.1, "high"], [0.1, 0.2], {}, "one number per model"),
        ([0.1, np.inf], [0.1, 0.2], {}, "infinite"),
        ([0.1], [0.1], {}, "two models"),
        ([], [], {}, "two models"),
        (pd.Series([0.1, 0.2], index=["a", "a"]), {"a": 0.1}, {}, "more than one score"),
        ([0.1, 0.9], [0.1, 0.2], {"threshold": 80}, "threshold"),
        ([0.1, 0.9], [0.1, 0.2], {"bucket_width": 1e-9}, "buckets"),
    ],
)
def test_bad_input_is_refused(full, micro, options, message):
    with pytest.raises(InputError, match=message):
        analysis.check(full, micro, **options)
