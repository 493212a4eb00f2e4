from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from resolution.simulations import answers, scores_of
from scipy import stats
from statsmodels.stats.multitest import multipletests

import analysis
from analysis import InputError, Unsupported, resolve
from analysis.resolution import rank
from analysis.resolution.headline import headline

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

NEVER_RESOLVED = {
    "one item": [[1], [0]],
    "one rating": [[4.5], [2]],
    "identical": [[1, 0, 1] * 50] * 2,
    "identical ratings": [[3] * 50] * 2,
    "five of five": [[1] * 5, [0] * 5],
    "three ratings one apart": [[3, 4, 5], [2, 3, 4]],
}


def board(kind="0/1", models=8, items=300, spread=1.2):
    ability = np.linspace(0, spread, models)[:, None]
    return scores_of(answers(np.random.default_rng(0), ability, items, kind))


@pytest.mark.parametrize("groups", [None, "one", "two", "each"])
@pytest.mark.parametrize("case", NEVER_RESOLVED)
def test_thin_evidence_is_never_resolved(case, groups):
    n = len(NEVER_RESOLVED[case][0])
    labels = {None: None, "one": [0] * n, "two": np.arange(n) % 2, "each": range(n)}[groups]
    scores = scores_of(NEVER_RESOLVED[case], groups=labels)
    for average in ("items", "groups") if groups else ("items",):
        found = resolve(scores, average=average)
        assert not found.table.filter(like="resolved").any(axis=None)
        assert (found.table["gap_low"] < found.table["gap_high"]).all()
        assert "0 of 1 adjacent pair" in repr(found)
        assert "nan" not in found.sentences()[0]
        assert rank(scores, average=average).n_tiers == 1


def test_equal_scores_need_endless_items_and_five_wins_fall_just_short():
    tied = resolve(scores_of([[1, 0], [0, 1]])).table.iloc[0]
    assert (tied["q"], tied["n_required"], tied["p_value"]) == (0, np.inf, 1)
    swept = resolve(scores_of(NEVER_RESOLVED["five of five"])).table.iloc[0]
    assert (swept["p_value"], swept["n_required"]) == (0.0625, 6)
    assert resolve(scores_of([[1] * 6, [0] * 6])).table["resolved"].all()


@pytest.mark.parametrize("correction", ["holm", "bonferroni", "bh"])
def test_neighbours_are_corrected_over_all_pairs_of_the_top(correction):
    everyone = resolve(board(), top=6, pairs="all", correction=correction).table
    expected = multipletests(everyone["p_value"], method=correction.replace("bh", "fdr_bh"))[1]
    assert everyone["p_adjusted"].to_numpy() == pytest.approx(expected)
    assert everyone["resolved"].tolist() == ((everyone["q"] >= 1) & (expected <= 0.05)).tolist()
    found = resolve(board(), top=6, correction=correction)
    assert (len(everyone), len(found.table.merge(everyone))) == (15, 5)
    assert 0 < found.resolved_in_family == everyone["resolved"].sum() < 15


def test_the_correction_for_45_pairs_multiplies_the_required_items():
    table = resolve(board(models=10, spread=0.1)).table.query("gap > 0")
    ratios = table["n_required_adjusted"] / table["n_required"]
    assert ratios.to_numpy() == pytest.approx(2.144, abs=2e-3)


def test_a_baseline_gives_signed_gaps_and_top_does_not_ease_its_correction():
    scores = board("ratings")
    table = resolve(scores, baseline="m004", correction="bonferroni").table.set_index("model_a")
    assert set(table["model_b"]) == {"m004"}
    expected = stats.ttest_rel(scores.values[0], scores.values[4])
    assert table.loc["m000", "gap_high"] == pytest.approx(expected.confidence_interval().high)
    assert table.loc["m000", "p_adjusted"] == pytest.approx(7 * expected.pvalue)
    top = resolve(scores, baseline="m004", correction="bonferroni", top=2).table
    assert top["p_adjusted"].tolist() == table["p_adjusted"].head(2).tolist()


@pytest.mark.parametrize("kind", ["0/1", "ratings"])
def test_lower_is_better_mirrors_the_table_but_keeps_the_scores(kind):
    scores = board(kind)
    losses = replace(scores, values=scores.units.flip(scores.values), lower_is_better=True)
    ours, mirrored = resolve(scores).table, resolve(losses).table
    assert mirrored["score_a"][0] == pytest.approx(losses.means.min() * losses.units.factor)
    own = ["score_a", "score_b"]
    pd.testing.assert_frame_equal(ours.drop(columns=own), mirrored.drop(columns=own))


def test_the_order_of_models_and_items_does_not_matter_even_with_ties():
    values = np.random.default_rng(0).choice([0.1, 0.2, 0.7], 40)
    scores = scores_of([np.roll(values, shift) for shift in range(6)])
    table = resolve(scores).table
    assert set(table["rank_b"]) == {1}
    assert not table["gap"].any()
    shuffled = scores.take([3, 1, 5, 0, 2, 4], np.arange(40)[::-1])
    pd.testing.assert_frame_equal(table, resolve(shuffled).table)


@pytest.mark.parametrize(
    ("wins", "losses", "ending"),
    [
        (60, 10, "the order is resolved."),
        (32, 16, "significant but below the 9.57 points detectable with 80% power, so the"),
        (12, 10, "the gap is below the 6.57 points detectable with 80% power, so the order is"),
        (0, 0, "too few items separate the two to resolve their order."),
    ],
)
def test_sentences_say_why(wins, losses, ending):
    values = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, 200 - wins - losses], axis=1)
    assert ending in resolve(scores_of(values)).sentences()[0]


def test_a_sentence_about_a_trailing_model_gives_the_interval_of_its_deficit():
    scores = scores_of(np.repeat([[1, 0, 1], [0, 1, 1]], [60, 10, 130], axis=1), models="AB")
    ahead, behind = (resolve(scores, baseline=name).sentences()[0] for name in "BA")
    assert ahead.startswith("A leads B by 25.0 points on 200 items (95% CI 17.")
    assert behind == ahead.replace("A leads B", "B trails A")


def test_ranks_count_the_significant_pairs_and_no_tier_holds_one():
    scores = board(models=25, spread=2)
    ranks = rank(scores).table.set_index("model")
    apart = resolve(scores, pairs="all").table.query("p_adjusted <= 0.05")
    for model, row in ranks.iterrows():
        assert row["rank_low"] == 1 + (apart["model_b"] == model).sum() <= row["rank"]
        assert row["rank_high"] == 25 - (apart["model_a"] == model).sum()
    above, below = (apart[side].map(ranks["tier"]) for side in ("model_a", "model_b"))
    assert (above < below).all()
    assert set(below[below == above + 1]) == set(range(2, ranks["tier"].max() + 1))


def test_top_shortens_the_ranks_without_narrowing_them():
    scores = board(models=25)
    pd.testing.assert_frame_equal(rank(scores, top=3).table, rank(scores).table.head(3))


def test_tied_models_share_a_tier_when_only_one_trails_the_leader_significantly():
    leader = np.repeat([1, 0], 100)
    nested, unrelated = np.repeat([1, 0], [85, 115]), np.repeat([0, 1], [115, 85])
    table = rank(scores_of([leader, unrelated, nested])).table
    assert table["rank_low"].tolist() == [1, 1, 2]
    assert table["tier"].tolist() == [1, 2, 2]


@pytest.mark.parametrize(
    ("values", "parts"),
    [
        ([[1] * 30, [0] * 30], ["between the two models is large", "m000 is clearly"]),
        (np.repeat([[1, 0], [0, 1]], [32, 16], axis=1), ["is not large", "is probably the best"]),
        ([[1, 0], [0, 1]], ["two models is not large", "Neither model"]),
        ([[1] * 30, [1] * 30, [0] * 30], ["1 of the 2 gaps", "2 of the 3 models cannot"]),
        ([[1, 0]] * 12, ["none of the 9 gaps between neighbours in the top 10", "No model"]),
    ],
)
def test_the_headline_fits_the_board(values, parts):
    scores = scores_of(values)
    text = headline(resolve(scores, top=10), rank(scores), None)
    assert all(part in text for part in parts), text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 1}, "top must be"),
        ({"alpha": 0.95}, "alpha must be"),
        ({"power": 80}, "power must be"),
        ({"correction": "holms"}, "Did you mean 'holm'"),
        ({"baseline": "m01"}, "no model 'm01'"),
        ({"baseline": "m001", "pairs": "all"}, "not both"),
        ({"average": "groups"}, "no groups"),
        ({"span": 0.5}, "differ by 1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        resolve(board(), **options)


def test_one_model_and_too_many_are_refused():
    with pytest.raises(Unsupported, match="needs two models"):
        resolve(scores_of([[1, 0]]))
    with pytest.raises(Unsupported, match="at most 5,000"):
        rank(scores_of(np.ones((5001, 2))))


def test_a_wider_span_widens_only_the_anytime_interval():
    seen, told = (resolve(board("ratings"), span=span).table for span in (None, 10))
    assert (told["gap_low_anytime"] < seen["gap_low_anytime"]).all()
    assert told["gap_low"].tolist() == seen["gap_low"].tolist()


def test_swebench_top_ten(reference_data):
    table = resolve(analysis.load("swebench-verified"), top=10).table
    assert (len(table), table["resolved_unadjusted"].sum()) == (9, 0)
    assert table["q"].max() == pytest.approx(0.0675, abs=5e-5)


@pytest.mark.parametrize("average", ["items", "groups"])
def test_skipped_items_earn_no_rank(reference_data, average):
    scores = analysis.load(reference_data / "scores" / "mmlu-pro-29.parquet")
    skipper, llama = "DeepSeek-Coder-V2", "Meta-Llama-3_1-70B-Instruct"
    assert scores.means[scores.models.index(skipper)] > scores.means[scores.models.index(llama)]
    default = resolve(scores, average=average)
    assert skipper not in default.board.models
    assert any(skipper in note for note in default.notes)
    with pytest.raises(InputError, match="--missing common"):
        resolve(scores, baseline=skipper)
    for missing in ("common", "worst"):
        order = rank(scores, missing=missing, average=average).table["model"].tolist()
        assert order.index(llama) < order.index(skipper)
