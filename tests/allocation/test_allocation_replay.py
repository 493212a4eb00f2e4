"""Replays through Python and the command, and their plots."""

import numpy as np
import pandas as pd
import pytest
from boards import HOSTILE_NAMES, board, rasch
from scipy import stats

import analysis
from analysis import InputError, Unsupported
from analysis.allocation import ItemList, review
from analysis.plots.allocation import plot_quality, plot_ratings

SCORES = rasch(6, 80)


def replay(scores=SCORES, **options):
    return analysis.replay(scores, **({"trials": 6, "jobs": 1} | options))


def test_uniform_recovery_matches_the_hypergeometric_chance():
    # The first model wins 11 items of 20 and loses the rest; a budget of 25% shows five of them.
    wins = np.arange(20) < 11
    row = replay(board([wins, ~wins]), policies="uniform", budgets=0.25, trials=600).table.iloc[0]
    chance = stats.hypergeom(20, 11, 5).sf(2)
    assert row["top1_low"] < chance < row["top1_high"]
    assert row["kendall_tau"] == pytest.approx(2 * row["top1"] - 1)
    exact = stats.binomtest(round(600 * row["top1"]), 600).proportion_ci()
    assert (row["top1_low"], row["top1_high"]) == pytest.approx(tuple(exact))


def test_the_loss_interval_is_students():
    result = replay(policies="uniform")
    expected = stats.ttest_1samp(result.losses["loss"], 0).confidence_interval()
    assert result.policies["loss_high"][0] == pytest.approx(expected.high)
    assert result.policies["loss"][0] == pytest.approx(1 - result.table["weighted_tau"].mean())


def test_the_needed_budget_is_where_recovery_stays_above_the_probability():
    budgets = [step / 20 for step in range(1, 21)]
    options = {"policies": "uniform", "top": 2, "probability": 0.8, "trials": 40}
    table = replay(budgets=budgets, **options).table
    needed = table.loc[table["topk"] < 0.8, "budget"].max() + 0.05
    result = replay(budgets=0.1, **options)
    assert result.table["needed_budget"][0] == pytest.approx(needed)
    assert f"best 2 in order in 80% of trials takes a budget of {needed:.0%}" in result.summary()


def test_rows_do_not_depend_on_their_neighbours_or_the_cache():
    policies = ["contenders", "thompson", "successive-halving"]
    many = replay(policies=policies, budgets=[0.13, 0.4, 0.77]).table
    for policy in policies:
        alone = replay(policies=policy, budgets=0.4, cache=False).table
        row = many[(many["policy"] == policy) & (many["budget"] == 0.4)]
        columns = alone.columns.drop("needed_budget")
        pd.testing.assert_frame_equal(alone[columns], row[columns].reset_index(drop=True))
    assert not replay(rng=1).table.equals(replay().table)


def test_costs_and_weights_are_not_served_from_a_stale_cache():
    priced = ItemList(SCORES.items, cost=np.arange(1.0, 81))
    tables = [replay(**options).table for options in ({}, {"items": priced}, {"weights": "equal"})]
    assert len({table["weighted_tau"].sum() for table in tables}) == 3
    assert tables[2]["weighted_tau"].to_numpy() == pytest.approx(tables[2]["kendall_tau"])


def test_lower_is_better_rates_the_low_scorers():
    flipped = board(1 - SCORES.values, lower_is_better=True)
    pd.testing.assert_frame_equal(replay(flipped).ratings, replay().ratings)


def test_the_order_of_models_breaks_no_tie():
    values = np.zeros((4, 200))
    values[0, 0] = 1
    rate = replay(board(values), policies="uniform", budgets=0.01, trials=200).table["top1"][0]
    assert 0.17 < rate < 0.35


def test_sorted_items_mislead_the_running_mean_but_not_the_additive_fit():
    difficulty = np.linspace(0, 300, 100)
    scores = board(np.arange(5)[:, None] - difficulty)
    result = replay(
        scores,
        policies=["inverse-rank", "inverse-rank:estimator=mean"],
        items=ItemList(scores.items[::-1], difficulty=difficulty[::-1]),
        order="difficulty",
    )
    additive, mean = result.policies["loss"]
    assert additive == pytest.approx(0)
    assert mean > 0.1
    assert any("no random sample" in note for note in result.notes)


def test_each_group_is_its_own_campaign():
    values = np.hstack([SCORES.values, np.ones((6, 10))])
    scores = board(values, groups=["a"] * 50 + ["b"] * 30 + ["tied"] * 10)
    result = replay(scores, policies="uniform", by_group=True)
    alone = replay(SCORES.take(items=np.arange(50, 80)), policies="uniform")
    in_b = result.table[result.table["group"] == "b"]
    assert in_b["weighted_tau"].tolist() == alone.table["weighted_tau"].tolist()
    assert "Left out 1 group in which all models tie: tied." in result.notes
    assert len(plot_quality(result, group="a").axes) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policies": "contender"}, "Did you mean 'contenders'"),
        ({"policies": []}, "at least one policy"),
        ({"policies": "ucb:epsilon=1"}, "Unknown setting of ucb"),
        ({"policies": "boltzmann:temperature=0"}, "temperature must be"),
        ({"policies": "ucb:gamma=nan"}, "gamma must be"),
        ({"budgets": [40]}, "0.4 is 40%"),
        ({"budgets": []}, "number of budgets"),
        ({"order": "utility"}, "needs an item list with a utility column"),
        ({"items": ItemList(["q0"])}, "lacks 79 items"),
        ({"by_group": True}, "no groups"),
        ({"weights": "top3"}, "Unknown rank weights"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        replay(**options)


@pytest.mark.parametrize("values", [np.ones((1, 9)), np.eye(3)])
def test_there_must_be_a_ranking_to_find(values):
    with pytest.raises(Unsupported):
        replay(board(values))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("values", [[[1], [0]], [[1, 1, 1], [0, 0, 0]], np.tri(2, 40)])
def test_tiny_and_constant_tables_replay_cleanly(values):
    policies = ["contenders", "contenders:estimator=additive", "confusion", "successive-halving"]
    result = replay(board(values), policies=policies, budgets=[0.5, 1], trials=1)
    assert result.table["weighted_tau"].tolist()[1::2] == [1] * 4


def test_the_command_prints_the_public_columns(mdad_table, tmp_path):
    pd.DataFrame(SCORES.values.T, columns=SCORES.models).assign(item=SCORES.items).to_csv(
        tmp_path / "scores.csv", index=False
    )
    pd.DataFrame({"item": SCORES.items, "cost": 2}).to_csv(tmp_path / "items.csv", index=False)
    table = mdad_table(
        *("allocate", "replay", tmp_path / "scores.csv", "--items", tmp_path / "items.csv"),
        *("--policies", "uniform,ucb:gamma=1", "--budgets", "0.1,0.4", "--trials", 3),
    )
    assert list(table)[:6] == ["policy", "budget", "weighted_tau", "kendall_tau", "top1", "top3"]
    assert table["spent"].tolist() == pytest.approx([0.1, 0.4] * 2)


def test_the_review_reads_a_replay_correctly():
    result = replay(policies=["oracle", "uniform", "uniform:estimator=mean"], trials=20)
    assert "oracle does better than uniform" in review.compare(result, "oracle", "uniform")
    assert "does worse than" in review.compare(result, "uniform", "oracle", weighted=False)
    same = review.conclude(result, "uniform", "uniform:estimator=mean")
    assert "neither clearly better nor worse" in same
    assert "is -1.00, so better models vary less" in review.describe_spread(
        board([[2, 4], [0, 4], [-2, 4]])
    )


def test_a_shortlist_keeps_the_best_and_says_so():
    short = review.shortlist(SCORES, models=2, items=500)
    assert sorted(short.means) == sorted(SCORES.means)[-2:]
    assert short.notes == ("The replay uses the best 2 of 6 models.",)


def test_plots_draw_the_table_and_keep_names_as_text():
    result = replay(board(SCORES.values, models=HOSTILE_NAMES), policies="uniform")
    quality, ratings = plot_quality(result), plot_ratings(result, 0.41)
    assert list(quality.axes[0].lines[0].get_ydata()) == result.table["weighted_tau"].tolist()
    assert list(ratings.axes[0].lines[0].get_xdata()) == [0.4] * 6
    assert ratings._repr_png_().startswith(b"\x89PNG")
