"""The real notebooks, on the default data and on awkward data."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from boards import HOSTILE_NAMES, rasch

from analysis.locations import NOTEBOOKS
from analysis.report.notebooks import DEFAULT, notebooks_in

ALL = notebooks_in(NOTEBOOKS)
QUICK = ["-p", "trials=6"]


def write_long(path, values, models, groups=None):
    table = pd.DataFrame(values, index=pd.Index(models, name="model")).rename_axis(columns="item")
    table = table.stack().rename("score").reset_index()
    if groups:
        table["group"] = [groups[item % len(groups)] for item in table["item"]]
    table.to_csv(path, index=False)
    return path


def render(mdad, out, *arguments):
    """The pages of a report that must succeed without a warning, each with its finding."""
    result = mdad("report", "--out", out, *arguments)
    assert result.exit_code == 0, result.stderr
    assert "Warning" not in result.stderr
    pages = {path.stem: path.read_text(encoding="utf-8") for path in out.glob("*.html")}
    for path in (out / "notebooks").iterdir():
        cells = nbformat.read(path, as_version=4).cells
        marks = [o.get("metadata", {}).get("mdad", {}) for c in cells for o in c.get("outputs", ())]
        (finding,) = [mark["finding"] for mark in marks if "finding" in mark]
        assert not re.search(r"\b(nan|inf|None)\b", finding), finding
    for html in pages.values():
        assert "<script" not in html
        assert not re.search(r'src="(?!data:|figures/)', html)
        for link in re.findall(r'(?:href|src)="(?!https:|data:|#)([^"]+)"', html):
            assert (out / link).is_file(), link
    return pages


@pytest.mark.parametrize("name", ALL)
def test_stored_clean_with_documented_parameters(name):
    notebook = ALL[name]
    assert notebook.content.cells[0].source.splitlines()[0].endswith("?")
    assert not any(cell.get("outputs") for cell in notebook.content.cells)
    for line in notebook.parameters_source.splitlines():
        assert re.fullmatch(r"\w+ = [^=]+  # [^=]+", line)


def test_the_default_report_and_its_reproduction(mdad, tmp_path, monkeypatch):
    first, again = tmp_path / "first", tmp_path / "again"
    pages = render(mdad, first, *QUICK, "-p", "sizes=10,50", "--seed", 3)
    assert set(pages) == {"index", *DEFAULT}
    assert all("This data is simulated" in html for html in pages.values())
    assert {path.suffix for path in (first / "figures").iterdir()} == {".png", ".pdf"}
    record = json.loads((first / "run.json").read_text())
    assert (record["seed"], record["data"]["simulated"]) == (3, True)

    monkeypatch.setenv("MDAD_CACHE_DIR", str(tmp_path / "empty cache"))
    render(mdad, again, "--config", first / "run.json")
    tables = [{p.name: p.read_text() for p in (out / "tables").iterdir()} for out in (first, again)]
    assert tables[0] == tables[1]
    assert len(tables[0]) > 20


@pytest.mark.parametrize("name", sorted(set(ALL) - set(DEFAULT)))
def test_each_other_notebook_runs_alone_under_plain_papermill(name, tmp_path):
    quick = ["-p", "trials", "6"] if "trials" in ALL[name].defaults else []
    papermill = Path(sys.executable).with_name("papermill")
    command = [papermill, NOTEBOOKS / f"{name}.ipynb", tmp_path / "out.ipynb", *quick]
    subprocess.run(command, cwd=tmp_path, check=True)
    executed = (tmp_path / "out.ipynb").read_text(encoding="utf-8")
    assert '"finding"' in executed
    assert "This data is simulated" in executed
    assert "Not available for this data" not in executed


def test_hostile_names_on_a_graded_scale_stay_text(mdad, tmp_path):
    rng = np.random.default_rng(0)
    values = rng.gamma(2, 1, (18, 90)) + np.linspace(0, 2, 18)[:, None] + rng.gamma(2, 1, 90)
    models = [*HOSTILE_NAMES, *(f"m{i}" for i in range(12))]
    data = write_long(tmp_path / "errors.csv", values.round(2), models, groups=HOSTILE_NAMES)
    pages = render(mdad, tmp_path / "out", data, "--lower-is-better", "--only", "all", *QUICK)
    assert "&lt;script&gt;" in pages["01-data"]
    assert "$x_1$" in pages["05-resolution"]
    cells = [
        cell
        for path in (tmp_path / "out" / "tables").iterdir()
        for cell in pd.read_csv(path, dtype=str, header=None).stack().dropna()
    ]
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    "values",
    [rasch(2, 40).values, rasch(1, 5).values, np.tile([1, 0, 1], (3, 10))],
    ids=["two models", "one model", "identical models"],
)
def test_what_the_data_cannot_support_is_said_and_the_rest_renders(mdad, tmp_path, values):
    data = write_long(tmp_path / "few.csv", values, list("abc")[: len(values)])
    pages = render(mdad, tmp_path / "out", data, "--only", "all", *QUICK)
    assert set(pages) == {"index", *ALL}
    assert "Not available for this data" in pages["03-mdad"]
    assert "Not available for this data" not in pages["01-data"].partition("mdad-box")[2]
