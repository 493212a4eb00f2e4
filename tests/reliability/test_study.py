from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from boards import board, rasch

import analysis
from analysis import InputError, Unsupported
from analysis.reliability.design import Design
from analysis.reliability.families import family_codes, organisation
from analysis.selection import METHODS
from analysis.selection.protocol import plain_mean

SCORES = analysis.simulate(45, 120)
QUICK = {"sizes": [10, 25], "trials": 8, "n_resamples": 100, "cache": False}


class FirstItems:
    """A user's selector, which also records what it was shown."""

    name = "first"

    def __init__(self):
        self.shown = []

    def fit(self, sources, *, rng):
        self.shown.append(sources)
        return self

    def subset(self, size):
        return plain_mean(np.arange(size))


def test_gpqa_falls_in_the_reference_ranges(reference_data):
    options = {"protocol": "paper", "trials": 500, "sizes": [10, 25, 50, 100, 200]}
    table = analysis.study(analysis.load("gpqa"), methods="random", cache=False, **options).table
    seen = table[table["truth"] == "seen"]
    assert seen["mdad_paper"].between([16, 10, 6.5, 4, 1], [24.5, 13, 8, 4.5, 1.5]).all()
    assert list(seen["estimation_error"]) == pytest.approx([11.3, 6.8, 4.5, 2.7, 0.84], rel=0.04)
    assert list(seen["kendall_tau"]) == pytest.approx([0.23, 0.35, 0.46, 0.63, 0.89], abs=0.02)


def test_adding_a_method_or_size_leaves_other_rows_alone():
    small = analysis.study(SCORES, methods="difficulty", **QUICK | {"sizes": [25]}).table
    large = analysis.study(SCORES, methods=["random", "difficulty"], **QUICK).table
    pd.testing.assert_frame_equal(small, large.tail(1).reset_index(drop=True))


def test_seeds_matter_and_repeat():
    first, again, other = (
        analysis.study(SCORES, methods="random", rng=seed, **QUICK).table for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("split", ["random", "family", "frontier"])
def test_a_selector_sees_no_target_and_no_unseen_item(split):
    spy = FirstItems()
    study = analysis.study(SCORES, methods=spy, protocol="paper", split=split, **QUICK)
    assert len(spy.shown) == QUICK["trials"]
    for trial, sources in enumerate(spy.shown):
        draw = study.outcomes.design.draw(trial)
        assert not set(sources.models) & {SCORES.models[i] for i in draw.targets}
        assert not set(sources.items) & {SCORES.items[i] for i in draw.unseen}
        assert sources.values.base is None
        assert sources.shape[1] == 60


@pytest.mark.parametrize("method", METHODS)
def test_targets_and_unseen_items_cannot_change_a_pick(method):
    options = QUICK | {"methods": method, "protocol": "paper", "trials": 1, "sizes": [10]}
    before = analysis.study(SCORES, **options)
    draw = before.outcomes.design.draw(0)
    kept, changed = draw.targets[:3], np.zeros(SCORES.shape, dtype=bool)
    changed[np.setdiff1d(draw.targets, kept)] = changed[:, draw.unseen] = True
    values, confidences = (np.where(changed, 1 - m, m) for m in (SCORES.values, SCORES.confidences))
    after = analysis.study(replace(SCORES, values=values, confidences=confidences), **options)
    assert before.picks()["item"].equals(after.picks()["item"])
    assert after.estimates()["micro"][:3].tolist() == pytest.approx(before.estimates()["micro"][:3])
    assert not after.table.equals(before.table)


def test_paper_protocol_halves_each_subtask():
    draw = Design.plan(SCORES, protocol="paper").draw(3)
    halves = [np.bincount(SCORES.group_codes[half]) for half in (draw.seen, draw.unseen)]
    assert np.abs(halves[0] - halves[1]).max() <= 1
    assert sorted([*draw.seen, *draw.unseen]) == list(range(120))


@pytest.mark.parametrize(
    ("models", "targets", "sources"), [(14, 14, 0), (15, 5, 10), (100, 33, 67), (420, 50, 300)]
)
def test_default_counts(models, targets, sources):
    draw = Design.plan(rasch(models, 20)).draw(0)
    assert (len(draw.targets), len(draw.sources)) == (targets, sources)


def test_frontier_takes_the_strongest_in_either_direction():
    for scores in (SCORES, replace(SCORES, values=1 - SCORES.values, lower_is_better=True)):
        study = analysis.study(scores, methods="random", split="frontier", **QUICK)
        targets = study.outcomes.targets[0]
        assert SCORES.means[targets].min() >= np.delete(SCORES.means, targets).max()
        assert study.estimates()["full"][:15].tolist() == pytest.approx(100 * scores.means[targets])


def test_frontier_under_the_paper_protocol_is_judged_on_the_unseen_half():
    draw = Design.plan(SCORES, protocol="paper", split="frontier").draw(0)
    unseen = SCORES.values[:, draw.unseen].mean(axis=1)
    assert unseen[draw.targets].min() >= unseen[draw.sources].max()


def test_family_split_keeps_out_organisations_and_near_copies():
    values = rasch(30, 200).values.copy()
    values[29] = values[0]
    values[29, :2] = 1 - values[29, :2]
    scores = board(values, models=[f"lab{i // 3}/m{i}" for i in range(30)])
    assert family_codes(scores)[29] == family_codes(scores)[0]
    design = Design.plan(scores, split="family")
    for draw in map(design.draw, range(40)):
        assert len(draw.targets) == 10
        assert not set(draw.targets // 3) & set(draw.sources // 3)
        assert not ({0, 29} & set(draw.targets) and {0, 29} & set(draw.sources))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Qwen/Qwen2-7B", "qwen"),
        ("details_meta-llama__Llama-2", "meta-llama"),
        ("01-ai_yi-34b", "01-ai"),
        ("20240402_sweagent-gpt4", "20240402_sweagent-gpt4"),
        ("model_12", "model_12"),
    ],
)
def test_organisation(name, expected):
    assert organisation(name) == expected


def test_fixed_targets():
    names = list(SCORES.models[:6])
    study = analysis.study(SCORES, methods="random", targets=names, **QUICK)
    assert set(study.estimates()["model"]) == set(names)


def test_few_models_get_the_methods_that_need_no_sources():
    study = analysis.study(rasch(8, 60), methods="all", trials=5, cache=False)
    assert study.methods == ("random",)
    assert study.sizes == (10, 25, 50)
    assert any("Left out difficulty" in note for note in study.notes)


@pytest.mark.parametrize(
    ("scores", "options", "kind", "message"),
    [
        (SCORES, {"sizes": [120]}, InputError, "smaller than the 120"),
        (SCORES, {"sizes": [60], "protocol": "paper"}, InputError, "smaller than the 60"),
        (SCORES, {"sizes": [2.5]}, InputError, "whole number"),
        (SCORES, {"methods": "randm"}, InputError, "Did you mean 'random'"),
        (SCORES, {"trials": 0}, InputError, "trials"),
        (SCORES, {"targets": ["nobody", "else"]}, InputError, "nobody"),
        (SCORES, {"sources": 40}, Unsupported, "leaves 30"),
        (rasch(8, 60), {"methods": "difficulty"}, Unsupported, "source models"),
        (rasch(20, 60), {"methods": "subtask"}, Unsupported, "groups"),
        (rasch(1, 60), {}, Unsupported, "two models"),
        (rasch(20, 60, families="ab" * 10), {"split": "family"}, Unsupported, "three families"),
    ],
)
def test_refusals(scores, options, kind, message):
    with pytest.raises(kind, match=message):
        analysis.study(scores, **options)


def test_a_selector_that_cheats_on_size_is_refused():
    greedy = FirstItems()
    greedy.subset = lambda size: plain_mean(np.arange(size + 1))
    with pytest.raises(InputError, match="10 distinct items"):
        analysis.study(SCORES, methods=greedy, **QUICK)


def test_paired_differences():
    methods = {"one": FirstItems(), "twin": FirstItems(), "focus": "focus"}
    study = analysis.study(SCORES, methods=methods, **QUICK | {"trials": 30, "sizes": [25]})
    table = study.differences("one").set_index(["method", "measure"])
    assert (table.loc["twin", "kendall_tau"][["difference", "low", "high"]] == 0).all()
    error, rows = table.loc["focus", "estimation_error"], study.rows()["estimation_error"]
    assert error["difference"] == pytest.approx(rows["focus"] - rows["one"])
    assert error["low"] < error["difference"] < error["high"] < 0


def test_tiers_match_a_direct_count():
    study = analysis.study(rasch(12, 100), methods="random", **QUICK | {"sizes": [25]})
    points = study.estimates()
    top = points.drop_duplicates("model").set_index("model")["full"].nlargest(4).index
    pairs = points[points["model"].isin(top)].merge(points[points["model"].isin(top)], on="trial")
    gap, lead = pairs["full_x"] - pairs["full_y"], pairs["micro_x"] - pairs["micro_y"]
    found = study.tiers.set_index("tier").loc["top"]
    assert found["agreement"] == pytest.approx((lead[gap > 1e-9] > 1e-9).mean())
    assert found["mean_gap"] == pytest.approx(gap[gap > 1e-9].mean())
    distinct = pairs["model_x"] != pairs["model_y"]
    assert found["noise"] == pytest.approx(np.sqrt(((lead - gap)[distinct] ** 2).mean()))


def test_items_needed_agrees_with_the_exact_curve():
    scores = rasch(60, 400)
    study = analysis.study(scores, methods="random", trials=400, cache=False)
    needed = analysis.compute_exact(scores).items_needed(6)
    assert study.items_needed(6)["items"][0] == pytest.approx(needed, rel=0.1)
    assert pd.isna(study.items_needed(0.1)["items"][0])


def test_sweeps_equal_separate_studies():
    options = QUICK | {"methods": "difficulty"}
    swept = analysis.sweep(SCORES, sources=[5, 20], threshold=[0.7, 0.9], **options).table
    part = swept.query("sources == 20 and threshold == 0.9").iloc[:, 2:].reset_index(drop=True)
    alone = analysis.study(SCORES, sources=20, threshold=0.9, **options).table
    pd.testing.assert_frame_equal(part, alone)


def test_each_subtask_gets_the_sizes_that_it_can_hold():
    scores = rasch(20, 55, groups=["big"] * 30 + ["small"] * 20 + ["tiny"] * 5)
    swept = analysis.sweep(scores, each_group=True, methods="random", **QUICK)
    rows = swept.table[["group", "size"]].to_numpy().tolist()
    assert rows == [["big", 10], ["big", 25], ["small", 10]]
    assert any("tiny" in note for note in swept.notes)
