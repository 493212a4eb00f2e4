"""The runner, on tiny notebooks of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from analysis.locations import NOTEBOOKS
from analysis.report.notebooks import DEFAULT, notebooks_in
from analysis.report.plan import Request, parse_assignments, plan
from analysis.report.record import read_config

MDAD = Path(sys.executable).with_name("mdad")
STORED_RUN = Path(__file__).with_name("run-format-1.json")
PARAMETERS = 'data = "simulated"\nreading = {}\nseed = 0\nact = "pass"'
BODY = """
import os, time
import pandas as pd
import analysis
from analysis.report.page import Page
page = Page("01-toy")
exec(act)
page.table("seed", pd.DataFrame({"seed": [seed], "models": len(analysis.load(data))}))
page.finding("Done.")
"""


@pytest.fixture
def toy(tmp_path):
    """Arguments that run one small notebook into tmp_path/out."""
    cells = [
        new_markdown_cell("# A toy?\n$x^2$"),
        new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}),
        new_code_cell(BODY),
    ]
    folder = tmp_path / "note{books}"
    folder.mkdir()
    language = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    nbformat.write(new_notebook(cells=cells, metadata=language), folder / "01-toy.ipynb")
    return ["report", "--notebooks", folder, "--out", tmp_path / "out"]


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_a_new_report_replaces_only_its_own_files(mdad, toy, tmp_path):
    out = tmp_path / "out"
    assert mdad(*toy, "-p", "act=page.table('old', pd.DataFrame({'a': [1]}))").exit_code == 0
    (out / "tables" / "mine.csv").write_text("mine")
    (out / "index.html").write_text("my edits")
    assert mdad(*toy, "--seed", 7).exit_code == 0
    assert sorted(path.name for path in (out / "tables").iterdir()) == [
        "01-toy-seed.csv",
        "mine.csv",
    ]
    assert (out / "tables" / "01-toy-seed.csv").read_text() == "seed,models\n7,240\n"
    assert (out / "index.edited-1.html").read_text() == "my edits"
    assert "Done." in (out / "index.html").read_text()
    assert "<math" in (out / "01-toy.html").read_text()


def test_a_strangers_file_is_not_overwritten(mdad, toy, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "index.html").write_text("my site")
    result = mdad(*toy)
    assert result.exit_code == 2
    assert "index.html" in result.stderr
    assert contents(tmp_path / "out") == {Path("index.html"): b"my site"}


def test_failures_name_the_notebook_and_leave_the_earlier_report(mdad, toy, tmp_path):
    assert mdad(*toy).exit_code == 0
    before = contents(tmp_path / "out")
    for act, code, cause in (
        ("1 / 0", 1, "ZeroDivisionError"),
        ("raise analysis.InputError('too few')", 2, "too few"),
        ("os._exit(1)", 1, "kernel died"),
    ):
        result = mdad(*toy, "-p", f"act={act}")
        assert result.exit_code == code
        assert "01-toy" in result.stderr.splitlines()[-1]
        assert cause in result.stderr
        assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_kernel_and_no_files(toy, tmp_path, stop):
    marker = tmp_path / "pid"
    act = f"os.symlink(str(os.getpid()), {str(marker)!r}); time.sleep(100)"
    with subprocess.Popen([MDAD, *toy, "-p", f"act={act}"], stderr=subprocess.PIPE) as process:
        while not marker.is_symlink() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert b"Interrupted: 01-toy" in errors
    assert b"Traceback" not in errors
    assert not is_running(marker.readlink().name)
    assert not (tmp_path / "out").exists()


def test_nothing_of_the_users_takes_over_the_kernel(toy, tmp_path):
    trap = "raise SystemExit('taken over')"
    startup = tmp_path / "ipython" / "profile_default" / "startup"
    kernel = tmp_path / "jupyter" / "kernels" / "python3"
    for folder in (startup, kernel):
        folder.mkdir(parents=True)
    (startup / "00.py").write_text("import os; os._exit(1)")
    (kernel / "kernel.json").write_text('{"argv": ["false"], "display_name": "mine"}')
    for shadow in ("analysis.py", "seaborn.py", "pandas.py"):
        (tmp_path / shadow).write_text(trap)
    (tmp_path / "my {scores}.csv").write_text("model,item,score\na,1,1\nb,1,0\n")
    variables = {"IPYTHONDIR": f"{tmp_path}/ipython", "JUPYTER_PATH": f"{tmp_path}/jupyter"}
    subprocess.run(
        [MDAD, *toy, "my {scores}.csv"], cwd=tmp_path, env=os.environ | variables, check=True
    )
    assert (tmp_path / "out" / "tables" / "01-toy-seed.csv").read_text() == "seed,models\n0,2\n"


def test_repeating_a_run_on_changed_data_is_refused(mdad, toy, tmp_path):
    data = tmp_path / "scores.csv"
    data.write_text("model,item,score\na,1,1\nb,1,0\n")
    assert mdad(*toy, data).exit_code == 0
    data.write_text("model,item,score\na,1,0\nb,1,0\n")
    result = mdad(*toy, "--config", tmp_path / "out" / "run.json")
    assert result.exit_code == 2
    assert "has changed" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "trails=5"], "Did you mean 'trials'"),
        (["-p", "trials"], "NAME=VALUE"),
        (["--only", "03-mdda"], "Did you mean '03-mdad'"),
        (["no-such-file.csv"], "no-such-file.csv"),
        (["--config", "no-such.yaml"], "no-such.yaml"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(mdad, tmp_path, arguments, message):
    result = mdad("report", "--out", tmp_path / "out", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "[1/" not in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "text", ["- a list", "trials: [", "a: &x [1]\nb: *x", "seed: !!python/object:os.system {}"]
)
def test_a_bad_config_gets_one_message(mdad, tmp_path, text):
    (tmp_path / "bad.yaml").write_text(text)
    result = mdad("report", "--out", tmp_path / "out", "--config", tmp_path / "bad.yaml")
    assert result.exit_code == 2
    assert "bad.yaml" in result.stderr


def test_values_as_typed():
    typed = ["sizes=10,25", "trials=5", "gap=1.5", "sources=None", "data=a,b=1.csv", "seed=010"]
    assert parse_assignments(typed, notebooks_in(NOTEBOOKS)) == {
        "sizes": [10, 25],
        "trials": 5,
        "gap": 1.5,
        "sources": None,
        "data": "a,b=1.csv",
        "seed": 10,
    }


def test_an_input_of_its_own_brings_a_notebook_in():
    steps = plan(Request(parameters={"paraphrased": "x.csv"}), notebooks_in(NOTEBOOKS))
    assert [step.notebook.name for step in steps] == [*DEFAULT, "09-contamination"]


def test_a_stored_run_still_opens(tmp_path):
    stored = json.loads(STORED_RUN.read_text())
    request = read_config(STORED_RUN)
    assert request.digest == stored["data"]["sha256"]
    for step in plan(request, notebooks_in(NOTEBOOKS)):
        assert step.parameters.items() >= stored["notebooks"][step.notebook.name].items()
    (tmp_path / "run.json").write_text(json.dumps(stored | {"format_version": 2}))
    with pytest.raises(ValueError, match="Upgrade"):
        read_config(tmp_path / "run.json")


def test_init_copies_a_working_config_and_never_overwrites(mdad, tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "03-mdad.ipynb").write_text("mine")
    result = mdad("init", tmp_path)
    assert "Left alone" in result.stderr
    assert (tmp_path / "notebooks" / "03-mdad.ipynb").read_text() == "mine"
    assert len(list((tmp_path / "notebooks").iterdir())) == len(notebooks_in(NOTEBOOKS))
    config = tmp_path / "report.yaml"
    assert read_config(config) == Request()
    settings = [line[2:] for line in config.read_text().splitlines()[4:] if line[:2] == "# "]
    config.write_text("\n".join(settings))
    assert yaml.safe_load(config.read_text())["trials"] == 50
    steps = plan(read_config(config), notebooks_in(NOTEBOOKS))
    assert [step.parameters for step in steps] == [step.notebook.defaults for step in steps]
