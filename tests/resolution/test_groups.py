import numpy as np
import pandas as pd
import pytest
from resolution.simulations import UNEQUAL_GROUPS, answers, scores_of
from scipy import stats

from analysis import Unsupported, resolve

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
GROUPS = np.repeat(np.arange(6), [90, 40, 30, 20, 15, 5])


def grouped(groups=GROUPS, models=2, kind="ratings", luck=0.6, spread=0.8):
    draw = np.random.default_rng(2)
    ability = draw.normal(0, luck, (models, groups.max() + 1))[:, groups]
    ability += np.linspace(spread, 0, models)[:, None]
    return scores_of(answers(draw, ability, len(groups), kind), groups=groups)


def by_group(scores):
    deltas = np.subtract(*scores.values)
    return [deltas[scores.group_codes == g] for g in range(scores.group_codes.max() + 1)]


def test_the_design_effect_follows_from_scipys_anova():
    scores, sizes = grouped(), np.bincount(GROUPS)
    f, m = stats.f_oneway(*by_group(scores)).statistic, sizes @ sizes / 200
    icc = (f - 1) / (f - 1 + (200 - m) / 5)
    row = resolve(scores).table.iloc[0]
    assert row["icc"] == pytest.approx(icc)
    assert row["design_effect"] == pytest.approx(1 + (m - 1) * icc)
    assert row["q_clustered"] == pytest.approx(row["q"] / row["design_effect"])


def test_the_papers_design_effect_for_equal_groups():
    # 14 groups of 859, whose means and spread give an ICC of 0.0356 and an N* of 432.
    within, between = stats.zscore(np.arange(859), ddof=1), stats.zscore(np.arange(14), ddof=1)
    deltas = np.ravel(between[:, None] * np.sqrt(0.0356 / 0.9644 + 1 / 859) + within)
    deltas += 2.801585 * deltas.std() / np.sqrt(431.9)
    row = resolve(scores_of([deltas, 0 * deltas], groups=np.repeat(range(14), 859))).table.iloc[0]
    assert (row["n_required"], row["icc"]) == (432, pytest.approx(0.0356))
    assert row["n_required_clustered"] == pytest.approx(13_600, rel=0.005)


def test_the_clustered_test_is_a_jackknife_with_bell_mccaffrey_freedom():
    scores = grouped()
    deltas, member = np.subtract(*scores.values), np.eye(6)[GROUPS]
    moves = [deltas[g != GROUPS].mean() - deltas.mean() for g in range(6)]
    error = np.sqrt(5 / 6 * np.sum(np.square(moves)))
    residual_maker = (np.eye(200) - 1 / 200) @ member / np.sqrt(1 - member.mean(axis=0))
    eigenvalues = np.linalg.eigvalsh(residual_maker.T @ residual_maker)
    t = stats.t(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())
    row = resolve(scores).table.iloc[0]
    assert row["p_clustered"] == pytest.approx(2 * t.sf(abs(deltas.mean()) / error))
    assert row["gap_high_clustered"] - row["gap"] == pytest.approx(t.isf(0.025) * error)


def test_groups_that_agree_exactly_do_not_narrow_anything():
    values = np.tile([[1, 1, 0, 1], [0, 0, 1, 1]], 5)
    row = resolve(scores_of(values, groups=np.repeat(range(5), 4))).table.iloc[0]
    assert (row["design_effect"], row["p_clustered"]) == (1, row["p_value"])
    assert row["gap_low_clustered"] == row["gap_low"]


@pytest.mark.parametrize("groups", [None, [0] * 200, range(200)])
def test_without_real_groups_the_clustered_columns_are_empty(groups):
    found = resolve(scores_of(grouped().values, groups=groups))
    assert found.table.filter(regex="clustered|design_effect").isna().all(axis=None)
    with pytest.raises(Unsupported, match="two or more"):
        found.vary_groups()


def test_averaging_groups_can_reverse_the_order():
    values = np.repeat([[1, 0, 0], [0, 1, 1]], [100, 20, 20], axis=1)
    scores = scores_of(values, models="AB", groups=np.repeat(range(3), [100, 20, 20]))
    assert resolve(scores).table["model_a"][0] == "A"
    row = resolve(scores, average="groups").table.iloc[0]
    assert (row["model_a"], row["score_a"]) == ("B", pytest.approx(200 / 3))
    assert row["gap_low"] < row["gap"] == pytest.approx(100 / 3)
    assert pd.isna(row["resolved_anytime"])


def test_averaging_groups_weighs_the_intervals_too():
    scores = grouped()
    means = [part.mean() for part in by_group(scores)]
    weights = 1 / (6 * np.bincount(GROUPS)[GROUPS])
    error = np.linalg.norm(
        weights / np.sqrt(1 - weights) * (np.subtract(*scores.values) - np.mean(means))
    )
    row = resolve(scores, average="groups").table.iloc[0]
    assert row["mde"] == pytest.approx(2.801585 * error * np.sqrt(199 / 200))
    assert row["gap_high"] - row["gap"] == pytest.approx(2 * error, rel=0.02)
    assert row["p_clustered"] == pytest.approx(stats.ttest_1samp(means, 0).pvalue)


def test_averaging_equal_groups_changes_nothing():
    scores = grouped(np.repeat(range(4), 50), models=4, kind="0/1")
    pd.testing.assert_frame_equal(resolve(scores).table, resolve(scores, average="groups").table)


def test_leaving_a_group_out_is_resolving_without_it():
    scores = grouped(UNEQUAL_GROUPS, models=5, luck=0.2, spread=1.2)
    varied = resolve(scores, pairs="all").vary_groups(n_resamples=100)
    left_out = varied.table.query("check == 'left out'")
    for row in left_out.itertuples():
        table = resolve(scores.take(items=np.array(scores.groups) != row.group), pairs="all").table
        assert row.unresolved == (~table["resolved"]).sum()
        assert row.unresolved_clustered == (~table["resolved_clustered"]).sum()
    assert len(left_out) == 12
    assert left_out["unresolved"].nunique() > 1


def test_the_bootstrap_redraws_whole_groups():
    # Only the first of two groups separates the models, and a quarter of resamples lack it.
    scores = scores_of(np.repeat([[1, 1], [0, 1]], 40, axis=1), groups=np.repeat([0, 1], 40))
    varied = resolve(scores).vary_groups(n_resamples=2000)
    assert varied.draws["unresolved"].mean() == pytest.approx(0.25, abs=0.03)
    assert varied.table["unresolved"].tolist() == [0, 0, 1, 1, 0]
    assert varied.draws.equals(resolve(scores).vary_groups(n_resamples=2000).draws)
    assert not varied.draws.equals(resolve(scores).vary_groups(n_resamples=2000, rng=1).draws)
