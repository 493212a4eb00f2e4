"""subset.json holds all that predict needs, and stays readable."""

import json
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError, Subset
from analysis.locations import DATA
from analysis.seeds import stream
from analysis.selection.horizon import HORIZON

STORED = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("method", ["horizon", "focus", "mrmr", "ridge", "random", "anchor-points"])
def test_a_saved_subset_predicts_as_the_original(method, known, new, tmp_path):
    if method == "anchor-points":
        known, new = (replace(s, confidences=0.1 + 0.8 * s.values) for s in (known, new))
    subset = analysis.select(known, size=20, method=method, trials=8, jobs=1)
    subset.save(tmp_path / "subset.json")
    loaded = Subset.load(tmp_path / "subset.json")
    assert loaded.record == subset.record
    pd.testing.assert_frame_equal(loaded.predict(new).table, subset.predict(new).table)


def test_the_stored_estimate_is_the_selectors_own(known, new, subset):
    choice = HORIZON.fit(known, rng=stream(0, "subset", "horizon")).subset(30)
    assert {known.item_labels[item] for item in choice.items} == set(subset.table["item"])
    own = pd.Series(100 * choice.estimate(new.values[:, choice.items]), new.models)
    table = subset.predict(new).table
    assert table["score"].tolist() == pytest.approx(own[table["model"]].tolist(), abs=1e-3)


@pytest.mark.parametrize("kind", ["linear", "kernel", "mixture"])
def test_a_file_of_version_1_opens_whole_and_estimates_as_documented(kind):
    """The files were written by `mdad select samples/scores.csv --size 6`, and never change."""
    fields = json.loads((STORED / f"{kind}.json").read_text())
    subset, scores = (
        Subset.load(STORED / f"{kind}.json"),
        analysis.load(DATA / "samples/scores.csv"),
    )
    assert msgspec.to_builtins(subset.record) == fields
    x = scores.values[:, [scores.items.index(item["id"]) for item in fields["items"]]]
    parts = {name: np.array(value) for name, value in fields["estimator"].items()}
    if kind == "linear":
        expected = parts["intercept"] + x @ [item["weight"] for item in fields["items"]]
    elif kind == "kernel":
        expected = (
            parts["intercept"] + (x @ parts["support"].T / 6 + 1) ** 2 @ parts["coefficients"]
        )
    else:
        odds = np.exp(parts["biases"] + x @ parts["slopes"].T)
        expected = x @ parts["weights"] + odds @ parts["offsets"] / odds.sum(axis=1)
    predicted = subset.predict(scores).table.set_index("model")["score"][list(scores.models)]
    assert predicted.tolist() == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda fields: fields.update(version=2), "Upgrade mdad"),
        (lambda fields: fields.pop("format"), "not a subset file"),
        (lambda fields: fields.pop("calibration"), "missing required field `calibration`"),
        (lambda fields: fields["items"].pop(), "does not match its list of items"),
        (lambda fields: fields["items"].append(fields["items"][0]), "listed twice"),
        (lambda fields: fields["calibration"].update(slope=0), "calibration.slope"),
        (lambda fields: fields["items"][0].update(weight=float("nan")), r"items\[0\].weight"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(damage, message, tmp_path):
    fields = json.loads((STORED / "mixture.json").read_text())
    damage(fields)
    (tmp_path / "subset.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match=message):
        Subset.load(tmp_path / "subset.json")


@pytest.mark.parametrize("content", [b"", b"\x80\x04K\x01.", b"[" * 100_000, b'{"format": "mdad'])
def test_what_is_not_json_is_refused(content, tmp_path):
    (tmp_path / "subset.json").write_bytes(content)
    with pytest.raises(InputError, match="not JSON"):
        Subset.load(tmp_path / "subset.json")


def test_a_failed_save_leaves_nothing_behind(subset, tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        subset.save(tmp_path / "taken")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
