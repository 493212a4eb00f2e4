"""Choosing a subset, and handing it to a harness."""

import json
import shlex
import subprocess
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
import pytest
from boards import rasch

import analysis
from analysis import InputError, Unsupported
from analysis.locations import DATA
from analysis.scores import Origin
from analysis.subsets.try_out import try_out

QUICK = {"trials": 10, "jobs": 1, "cache": False}


def test_what_to_expect_is_a_study_of_held_out_models(known, subset):
    expected = subset.expected.set_index(["targets", "method"])["mdad"]
    for targets, split in [("similar", "random"), ("stronger", "frontier")]:
        study = analysis.study(known, methods="horizon,random", sizes=30, split=split, **QUICK)
        assert expected[targets].to_dict() == study.rows()["mdad"].to_dict()


def test_a_gap_gives_a_size_that_detects_it_and_a_wider_gap_a_smaller_one():
    scores = rasch(60, 300)
    narrow, wide = (analysis.select(scores, gap=gap, **QUICK) for gap in (3, 8))
    assert wide.size < narrow.size < 300
    assert narrow.expected.query("method == 'horizon'")["mdad"].max() <= 3
    half = analysis.select(scores, size=narrow.size // 2, **QUICK)
    assert half.expected.query("method == 'horizon'")["mdad"].max() > 3


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({}, InputError, "either a size or a gap"),
        ({"size": 5, "gap": 2}, InputError, "not both"),
        ({"size": 120}, InputError, "smaller than the 120 items"),
        ({"size": 0}, InputError, "size"),
        ({"gap": -1}, InputError, "gap"),
        ({"gap": 0.01}, Unsupported, "No subset of up to 119 items"),
        ({"size": 5, "method": "adaptive"}, Unsupported, "cannot be kept as a subset"),
        ({"size": 5, "method": "horizn"}, InputError, "horizon"),
    ],
)
def test_refusals(known, options, kind, message):
    with pytest.raises(kind, match=message):
        analysis.select(known, **options, **QUICK)


def test_too_few_models_are_refused():
    with pytest.raises(Unsupported, match="takes 8 models"):
        analysis.select(rasch(7, 50), size=5)


def test_a_try_out_learns_nothing_from_the_models_that_it_holds_out(everyone):
    before = try_out(everyone, size=20, **QUICK)
    held = np.isin(everyone.models, before.table["model"])
    assert before.table.nlargest(6, "full")["kind"].eq("stronger").all()
    shuffled = np.where(held[:, None], everyone.values[:, ::-1], everyone.values)
    after = try_out(replace(everyone, values=shuffled), size=20, **QUICK)
    assert after.prediction.record == before.prediction.record
    assert after.table["score"].tolist() != before.table["score"].tolist()


def arguments_of(command, program):
    """What a shell passes to the program."""
    script = f'{program}() {{ printf "%s\\0" "$@"; }}; {command}'
    variables = {"MODEL": "a b", "TASK_FILE": "t.py", "PATH": "/usr/bin:/bin"}
    return subprocess.check_output(["sh", "-c", script], env=variables, text=True).split("\0")


def test_lm_eval_gets_sorted_ids_for_only_the_tasks_that_have_some(subset, tmp_path):
    path = tmp_path / "it's $(my) ids.json"
    passed = arguments_of(subset.export("lm-eval", path), "lm_eval")
    assert passed[passed.index("--samples") + 1] == str(path)
    ids = json.loads(path.read_text())
    assert passed[passed.index("--tasks") + 1].split(",") == list(ids)
    assert all(own and own == sorted(own) for own in ids.values())
    assert {f"{t}/{i}" for t, own in ids.items() for i in own} == set(subset.table["item"])


def test_inspect_patterns_match_exactly_the_chosen_ids(tmp_path):
    forms = ["{}", "q{}*", "q[{}]", "it's $({})", "q?{}"]
    ids = [form.format(number) for number in range(8) for form in forms]
    subset = analysis.select(rasch(12, 40, items=ids), size=20, **QUICK)
    passed = arguments_of(subset.export("inspect", tmp_path / "my ids.txt"), "inspect")
    patterns = passed[passed.index("--sample-id") + 1].split(",")
    matched = {name for name in ids if any(fnmatchcase(name, pattern) for pattern in patterns)}
    assert matched == set(subset.table["id"])


@pytest.mark.parametrize(
    ("harness", "fields", "message"),
    [
        ("lm-eval", {"origin": Origin(positional_ids=True)}, "only row positions"),
        ("inspect", {"origin": Origin(positional_ids=True)}, "only row positions"),
        ("lm-eval", {"origin": Origin(format="inspect")}, "come from inspect logs"),
        ("lm-eval", {}, "needs each item's task"),
        ("lm-eval", {"tasks": ["t"] * 20}, "whole numbers"),
        ("lm-eval", {"tasks": ["a,b"] * 20}, "misread the task name"),
        ("inspect", {"items": [f"a,{i}" for i in range(20)]}, "cannot pass the id"),
    ],
)
def test_ids_that_would_run_other_items_are_not_exported(harness, fields, message, tmp_path):
    subset = analysis.select(rasch(9, 20, **fields), size=4, **QUICK)
    with pytest.raises(Unsupported, match=message):
        subset.export(harness, tmp_path / "ids")
    assert not list(tmp_path.iterdir())


def test_the_commands_select_export_and_predict(mdad, mdad_table, tmp_path):
    data, out = DATA / "samples/scores.csv", tmp_path / "my subset.json"
    chosen = mdad_table("select", data, "--size", 12, "--out", out, "--trials", 8)
    assert list(chosen.columns[:3]) == ["item", "group", "weight"]
    predicted = mdad_table("predict", out, data)
    assert list(predicted.columns[:4]) == ["model", "score", "score_low", "score_high"]
    expected = analysis.Subset.load(out).predict(analysis.load(data)).table
    pd.testing.assert_frame_equal(predicted[expected.columns], expected, check_dtype=False)
    pairs = mdad_table("predict", out, data, "--pairs")
    assert len(pairs) == len(predicted) * (len(predicted) - 1) // 2
    said = mdad("select", data, "--size", 12, "--out", out, "--trials", 8, "--export", "inspect")
    assert shlex.split(said.stderr.splitlines()[-1])[:2] == ["inspect", "eval"]
    assert (tmp_path / "my subset.inspect.txt").read_text().count(",") == 11


def test_a_file_that_is_not_a_subset_is_not_replaced(mdad, tmp_path):
    (out := tmp_path / "results.json").write_text("{}")
    result = mdad("select", DATA / "samples/scores.csv", "--size", 5, "--out", out)
    assert (result.exit_code, out.read_text()) == (2, "{}")
