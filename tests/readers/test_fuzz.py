"""Whatever a file holds, the readers give scores or an InputError, and no warning."""

import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import InputError, summarise

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

LOGS = Path(__file__).parent / "logs"
WORDS = "model item score group task repeat confidence family metric id total q1 q2 a A 0 1 2 0.5"
CELLS = st.sampled_from(
    [*WORDS.split(), "", " ", "1,5", "85%", "1e999", "NaN", '"', "é", "\r", "²"]
)
GRIDS = st.integers(1, 5).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=7)
)
ODD_VALUES = [None, True, -1, 10**30, 1e308, float("nan"), float("inf"), "", "x", "\ud800"]
ODD_VALUES += [[], {}, [[]], [1, "a"], {"a": None}]


def first(pattern):
    return min(LOGS.glob(pattern))


STAT = {"name": {"name": "exact_match", "split": "test"}, "mean": 1}
EEE = {"model_id": "m", "evaluation_name": "t", "sample_id": 1, "evaluation": {"score": 1}}
SAMPLES = first("lm-eval/mock__two/samples_add_choice*")
FOLDERS = {
    "lm-eval": {
        SAMPLES.name: [json.loads(line) for line in SAMPLES.read_text().splitlines()[:2]],
        (path := first("lm-eval/mock__two/results*")).name: json.loads(path.read_text()),
    },
    "inspect": {"log.json": json.loads(first("inspect/*.json").read_text())},
    "helm": {
        "run_spec.json": {"name": "a:model=m", "adapter_spec": {"model": "m"}},
        "per_instance_stats.json": [{"instance_id": "id1", "stats": [STAT]}],
        "stats.json": [STAT],
        "instances.json": [{"id": "id1", "input": {"text": "?"}}],
    },
    "every-eval-ever": {
        "x_samples.jsonl": [EEE, EEE | {"sample_id": 2, "metadata": {"epoch": 1}}],
        "x.json": {"evaluation_results": [{"evaluation_name": "t", "score_details": {"score": 1}}]},
    },
    "swe-bench": {"m.json": {"resolved_ids": ["a"], "submitted_ids": ["a"], "incomplete_ids": []}},
    "py-irt": {"r.jsonl": [{"subject_id": name, "responses": {"q": 1}} for name in "ab"]},
}


def attempt(contents):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        for name, content in contents.items():
            Path(folder, name).write_bytes(content)
        summary = summarise(folder)
        assert summary.table["items"].sum() > 0
        assert summary.summary() in repr(summary)


def with_one_change(value, data):
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 5)) == 5:
        return data.draw(st.sampled_from(ODD_VALUES))
    place = data.draw(
        st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
    )
    changed = value.copy()
    if data.draw(st.integers(0, 7)) == 7:
        del changed[place]
    else:
        changed[place] = with_one_change(value[place], data)
    return changed


def encoded(name, content):
    lines = content if name.endswith(".jsonl") and isinstance(content, list) else [content]
    return "\n".join(map(json.dumps, lines)).encode()


@given(GRIDS, st.sampled_from(",;\t"), st.sampled_from(["", "model,item,score", "item,a,b"]))
def test_any_grid(grid, separator, header):
    rows = [[*header.split(","), *grid[0]][: len(grid[0])], *grid[1:]] if header else grid
    attempt({"t.csv": "\n".join(map(separator.join, rows)).encode()})


@given(GRIDS)
def test_any_frame(grid):
    with suppress(InputError):
        assert len(summarise(pd.DataFrame(grid[1:], columns=grid[0])).table)


@pytest.mark.parametrize("kind", FOLDERS)
@given(data=st.data())
def test_any_change_to_a_log(kind, data):
    folder = FOLDERS[kind].copy()
    name = data.draw(st.sampled_from(list(folder)))
    folder[name] = with_one_change(folder[name], data)
    attempt({name: encoded(name, content) for name, content in folder.items()})


def table_as(kind):
    table, buffer = pd.DataFrame({"item": ["q1", "q2"], "a": [1, 0]}), io.BytesIO()
    getattr(table, f"to_{kind}")(buffer, index=False)
    return buffer.getvalue()


FILES = {"t.csv": table_as("csv"), "t.parquet": table_as("parquet"), "t.xlsx": table_as("excel")}
FILES |= {"t.eval": first("inspect/*.eval").read_bytes(), SAMPLES.name: SAMPLES.read_bytes()}


@pytest.mark.parametrize("name", FILES, ids=lambda name: Path(name).suffix)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=4))
def test_any_damage_to_the_bytes(name, where, noise):
    content = FILES[name]
    start = int(where * len(content))
    attempt({name: content[:start] + noise + content[start + len(noise) :]})
