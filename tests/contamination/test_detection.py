from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, spearmanr

from analysis import InputError, Scores, Unsupported
from analysis.contamination import detect_contamination, simulate_wordings
from analysis.contamination.gaps import paired_gaps
from analysis.contamination.items import item_drops
from analysis.contamination.leaderboards import reversals
from analysis.plots.contamination import plot_gaps, plot_wordings
from analysis.resolution.significance import adjust, t_interval

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def first_right(*counts, items=100):
    """Models a, b, … that get so many of the first items right."""
    return Scores(
        np.arange(items) < np.array(counts)[:, None], "abcdef"[: len(counts)], range(items)
    )


def by_model(result):
    return result.table.set_index("model").sort_index()


def clean_gaps(seed, models, harder):
    original, paraphrased, _ = simulate_wordings(models, 500, leaked=0, harder=harder, rng=seed)
    return paired_gaps(original.values, paraphrased.values, np.full(models, -1))


def test_gaps_by_hand():
    table = by_model(detect_contamination(first_right(90, 60, 50), first_right(50, 55, 48)))
    np.testing.assert_allclose(table["gap"], [40, 5, 2])
    np.testing.assert_allclose(table["corrected_gap"], [35, 0, -3], atol=1e-9)
    assert table.loc["a", "mde"] == pytest.approx(280.16 * (0.4 * 0.6 / 100) ** 0.5, abs=0.001)
    assert table["flagged"].tolist() == [True, False, False]
    assert table["rank_paraphrased"].tolist() == [2, 1, 3]


def test_a_base_replaces_the_median_and_stays_out_of_it():
    original, paraphrased = first_right(90, 60, 50, 70), first_right(50, 55, 48, 61)
    table = by_model(detect_contamination(original, paraphrased, bases={"a": "c", "z": "y"}))
    np.testing.assert_allclose(table["corrected_gap"], [38, 0, -3, 4], atol=1e-9)
    assert table["reference"].tolist() == ["c", "median", "median", "median"]


def test_planted_leaks_are_flagged_and_corroborated():
    original, paraphrased, fresh = simulate_wordings(items=3000)
    result = detect_contamination(original, paraphrased, fresh=fresh)
    table = by_model(result)
    for column in ("flagged", "corroborated"):
        assert table[column].tolist() == table.index.str.contains("leaked").tolist()
    expected = spearmanr(table["ability_original"], table["ability_paraphrased"]).statistic
    assert result.rank_correlation == pytest.approx(expected, abs=1e-3)
    assert plot_gaps(result)._repr_png_() != plot_wordings(result)._repr_png_()


@pytest.mark.parametrize(("models", "harder"), [(3, 0), (6, 0.5), (40, 0), (40, 0.3), (40, 1.5)])
def test_clean_boards_are_flagged_at_most_one_time_in_twenty(models, harder):
    p = [adjust(clean_gaps(seed, models, harder).p_value).min() for seed in range(300)]
    assert (np.array(p) <= 0.05).mean() <= 0.05
    assert (np.array(p) <= 0.5).mean() > 0.02


@pytest.mark.parametrize("at_chance", [0, 25])
def test_a_leak_is_found_among_equal_models_and_beside_a_crowd_at_chance(at_chance):
    draw = np.random.default_rng(0)
    skill = np.r_[np.full(15, 0.6), np.zeros(at_chance)][:, None]
    before, after = (draw.random((len(skill), 2000)) < 0.25 + k * skill for k in (0.6, 0.5))
    before[0] |= draw.random(2000) < 0.6
    gaps = paired_gaps(before.astype(float), after.astype(float), np.full(len(skill), -1))
    assert np.flatnonzero(adjust(gaps.p_value) <= 0.05).tolist() == [0]


def test_intervals_cover_zero_for_clean_models():
    fits = [clean_gaps(seed, 40, 0) for seed in range(50)]
    limits = np.hstack([t_interval(fit.corrected, fit.error, fit.freedom, 0.05) for fit in fits])
    assert 0.94 < ((limits[0] < 0) & (limits[1] > 0)).mean() < 0.975


def test_a_few_items_cannot_flag():
    result = detect_contamination(first_right(3, 1, 2, items=3), first_right(0, 1, 2, items=3))
    assert not result.table["flagged"].any()


def test_a_broken_paraphrase_is_the_only_item_flagged():
    original, paraphrased, _ = simulate_wordings(80, 300, leaked=0)
    before, after = original.values.copy(), paraphrased.values.copy()
    before[:, 7], after[:60, 7] = 1, 0
    items = item_drops(replace(original, values=before), replace(paraphrased, values=after), 0.05)
    assert items["item"][items["flagged"]].tolist() == ["q0008"]


def test_only_a_lead_that_is_clear_both_ways_is_a_true_move():
    flips = reversals(first_right(90, 60, 31, 30), first_right(40, 60, 30, 31), 0.05)
    assert flips[["model_a", "model_b", "resolved"]].to_numpy().tolist() == [
        ["a", "b", True],
        ["c", "d", False],
    ]
    assert flips["p_adjusted"][0] == pytest.approx(6 * binomtest(0, 20).pvalue)


def test_models_and_items_are_joined_by_name():
    original, paraphrased, fresh = simulate_wordings(10, 200)
    draw = np.random.default_rng(0)
    mixed = [s.take(draw.permutation(10), draw.permutation(200)) for s in (paraphrased, fresh)]
    pd.testing.assert_frame_equal(
        by_model(detect_contamination(original, paraphrased, fresh=fresh)),
        by_model(detect_contamination(original, mixed[0], fresh=mixed[1])),
    )


def test_other_items_under_the_same_ids_are_noticed():
    original, paraphrased, fresh = simulate_wordings()
    for other, noticed in ((paraphrased, False), (replace(fresh, items=original.items), True)):
        assert ("equal ids" in " ".join(detect_contamination(original, other).notes)) == noticed


def test_what_only_one_side_has_is_set_aside_and_named():
    original, paraphrased, fresh = simulate_wordings(10, 200)
    holed = paraphrased.values.copy()
    holed[0, 0] = np.nan
    part = replace(paraphrased, values=holed).take(range(9), range(150))
    result = detect_contamination(original, part, fresh=fresh.take(range(1, 10)))
    notes = " ".join(result.notes)
    for said in ("1 model with only one", "50 items with only one", "1 item that", "No fresh"):
        assert said in notes
    expected = 100 * (original.values - paraphrased.values)[0, 1:150].mean()
    assert by_model(result).loc["sim-leaked-01", "gap"] == pytest.approx(expected)
    assert not by_model(result).loc["sim-leaked-01", "corroborated"]


def test_penalties_on_another_scale_give_the_same_verdicts():
    sides = simulate_wordings(20, 800)[:2]
    penalties = [replace(s, values=5 - 5 * s.values, lower_is_better=True) for s in sides]
    plain, flipped = (by_model(detect_contamination(*pair)) for pair in (sides, penalties))
    np.testing.assert_allclose(flipped["corrected_gap"], plain["corrected_gap"] / 20, atol=1e-9)
    np.testing.assert_allclose(flipped["p_value"], plain["p_value"], atol=1e-6)
    assert flipped["rank_original"].equals(plain["rank_original"])


@pytest.mark.parametrize(
    "scores", [first_right(50, 40), first_right(0, 0), first_right(1, 0, items=1)]
)
@pytest.mark.parametrize("rule", ["adjusted", "paper"])
def test_identical_wordings_flag_nothing(scores, rule):
    result = detect_contamination(scores, scores, fresh=scores, rule=rule)
    assert not result.table["flagged"].any()
    assert "nan" not in result.summary()


def test_refusals():
    scores = first_right(50, 40)
    for other, options, message in [
        (replace(scores, models="xy"), {}, "share no model"),
        (replace(scores, items=range(100, 200)), {}, "share no item"),
        (replace(scores, values=100 * scores.values), {}, "one scale"),
        (simulate_wordings(3, 100).paraphrased, {}, "simulated"),
        (scores, {"bases": {"a": "z"}}, "no scores on both wordings: z"),
        (scores, {"mde_model": "a"}, "paper's rule"),
        (scores, {"rule": "papr"}, "Did you mean 'paper'"),
    ]:
        with pytest.raises(InputError, match=message):
            detect_contamination(scores, other, **options)
    with pytest.raises(Unsupported, match="another model"):
        detect_contamination(first_right(50), first_right(40))
