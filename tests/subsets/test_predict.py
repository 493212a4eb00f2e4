"""New models' scores, their intervals and the chance of each order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from boards import rasch

import analysis
from analysis import InputError
from analysis.scores import Origin

QUICK = {"trials": 8, "jobs": 1, "cache": False}


def by_model(subset, scores):
    return subset.predict(scores).table.set_index("model").sort_index()


def places(subset, scores):
    return np.array([scores.item_labels.index(item) for item in subset.table["item"]])


def test_items_are_joined_by_id_and_others_are_ignored(subset, new):
    only_those = new.take(items=places(subset, new)[::-1])
    pd.testing.assert_frame_equal(by_model(subset, only_those), by_model(subset, new))


def test_a_models_estimate_does_not_depend_on_who_else_is_there(subset, new):
    columns = ["score", "score_low", "score_high"]
    alone = by_model(subset, new.take([3]))[columns]
    pd.testing.assert_frame_equal(alone, by_model(subset, new).loc[alone.index, columns])


def test_missing_answers_widen_the_interval_and_are_not_wrong(subset, new):
    lost = np.isin(np.arange(120), places(subset, new)[:5])
    whole, holed, wrong = (
        by_model(subset, replace(new, values=np.where(lost, fill, new.values)))
        for fill in (new.values, np.nan, 0)
    )
    assert (holed["missing"] == 5).all()
    assert (holed["score_low"] <= whole["score_low"] + 1e-9).all()
    assert (holed["score_high"] >= whole["score_high"] - 1e-9).all()
    assert (holed["score"] > wrong["score"]).all()
    assert abs((holed["score"] - whole["score"]).mean()) < 2


def test_a_model_that_lacks_much_is_set_aside_by_name(subset, new):
    values = new.values.copy()
    values[0, places(subset, new)[:7]] = np.nan
    prediction = subset.predict(replace(new, values=values))
    assert "m40" not in set(prediction.table["model"])
    assert any("Set aside" in note and "m40" in note for note in prediction.notes)
    with pytest.raises(InputError, match="m40 lacks 7"):
        subset.predict(replace(new, values=values).take([0]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": ["x"] * 60 + ["y"] * 60}, "none of the subset's items"),
        ({"origin": Origin(positional_ids=True)}, "by position"),
        ({"values": np.full((8, 120), 50.0)}, "same metric and scale"),
        ({"lower_is_better": True}, "Lower scores are better"),
    ],
)
def test_results_that_do_not_fit_are_refused(subset, new, changes, message):
    with pytest.raises(InputError, match=message):
        subset.predict(replace(new, **changes))


def test_another_metric_is_refused(known, new):
    subset = analysis.select(
        replace(known, origin=Origin(metrics=(("sums", "acc"),))), size=9, **QUICK
    )
    with pytest.raises(InputError, match="built on acc for sums"):
        subset.predict(replace(new, origin=Origin(metrics=(("sums", "acc_norm"),))))


def test_error_rates_give_the_mirror_image_of_accuracies(known, new, subset):
    def as_errors(scores):
        return replace(scores, values=1 - scores.values, lower_is_better=True)

    mirror = analysis.select(as_errors(known), size=30, **QUICK | {"trials": 10})
    errors, accuracies = mirror.predict(as_errors(new)).table, subset.predict(new).table
    assert errors["model"].tolist() == accuracies["model"].tolist()
    assert errors["score"].tolist() == pytest.approx(100 - accuracies["score"])
    assert errors["score_low"].tolist() == pytest.approx(100 - accuracies["score_high"])


def test_with_all_items_but_one_the_interval_is_as_narrow_as_that_item(known, new):
    table = by_model(analysis.select(known, size=119, **QUICK), new)
    assert (table["score_high"] - table["score_low"]).max() <= 100 / 120 + 1e-9
    assert table["score"].tolist() == pytest.approx(100 * new.means, abs=100 / 120)


def outcomes(scores, known, new, seed):
    """Whether each interval covered, and each pair's probability with whether it held."""
    subset = analysis.select(scores.take(known), size=30, rng=seed, **QUICK)
    prediction, truth = subset.predict(scores.take(new)), 100 * scores.means
    table, pairs, truth = prediction.table, prediction.pairs.table, pd.Series(truth, scores.models)
    gap = pairs["model_a"].map(truth) - pairs["model_b"].map(truth)
    covered = table["model"].map(truth).between(table["score_low"], table["score_high"])
    return covered, pairs.assign(held=gap > 0)[gap != 0]


@pytest.mark.parametrize("graded", [False, True], ids=["0/1", "graded"])
def test_intervals_and_probabilities_keep_their_promise_on_similar_models(graded):
    found = []
    for seed in range(25):
        scores = rasch(120, 250, seed=seed, spread=0.5)
        if graded:
            noise = np.random.default_rng(seed).normal(0, 1, scores.shape)
            scores = replace(scores, values=(0.7 * scores.values + 0.3 / (1 + np.exp(noise))))
        found.append(outcomes(scores, range(80), range(80, 120), seed))
    covered, pairs = map(pd.concat, zip(*found, strict=True))
    assert 0.87 <= covered.mean() <= 0.95
    bins = pairs.groupby(np.minimum(pairs["probability"] // 0.1, 9))[["probability", "held"]].mean()
    assert (bins["probability"] - bins["held"]).abs().max() < 0.05


def test_intervals_hold_for_stronger_real_models(reference_data):
    scores, covered = analysis.load(reference_data / "scores" / "ifeval.parquet"), []
    for seed in range(10):
        halves = np.random.default_rng(seed).permutation(540).reshape(2, -1)
        order = np.argsort(scores.take(items=halves[0]).means)
        covered.append(outcomes(scores.take(items=halves[1]), order[:-50], order[-50:], seed)[0])
    assert 0.85 <= pd.concat(covered).mean() <= 0.99
