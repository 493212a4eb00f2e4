import json

import numpy as np
import pandas as pd
import pytest

import analysis

MEASURES = ["mdad", "mdad_low", "mdad_high", "mdad_paper", "agreement", "kendall_tau"]


def test_study_prints_what_python_gives(mdad_table):
    printed = mdad_table("study", "simulated", "--methods", "random", "--sizes", 50, "--trials", 9)
    table = analysis.study(analysis.load("simulated"), methods="random", sizes=50, trials=9).table
    assert list(printed)[:10] == ["method", "size", "truth", *MEASURES, "estimation_error"]
    pd.testing.assert_frame_equal(printed, table, check_dtype=False)


def test_study_compares_thresholds(mdad_table):
    options = ["--methods", "random", "--sizes", 100, "--trials", 20]
    printed = mdad_table("study", "simulated", *options, "--threshold", "0.7,0.9")
    assert printed["threshold"].tolist() == [0.7, 0.9]
    assert printed["mdad"][0] < printed["mdad"][1]


def test_not_reached_in_each_format(mdad, mdad_table, tmp_path):
    full = np.linspace(0.2, 0.8, 20)
    path = tmp_path / "totals.csv"
    pd.DataFrame({"Model": [f"m{i}" for i in range(20)], "Full": full, "Micro": 1 - full}).to_csv(
        path, sep=";", decimal=",", index=False
    )
    (row,) = json.loads(mdad("check", path, "--format", "json").stdout)
    assert (row["mdad"], row["status"], row["kendall_tau"]) == (None, "not reached", -1)
    assert mdad_table("check", path)["mdad"][0] == np.inf
    assert "not reached: above" in mdad("check", path).stdout


def test_check_on_a_studys_estimates_gives_its_row(mdad_table, tmp_path):
    study = analysis.study(analysis.load("simulated"), methods="random", sizes=50, trials=9)
    points = study.estimates()[["trial", "model", "full", "micro"]]
    points.assign(full=points["full"] / 100, micro=points["micro"] / 100).to_csv(
        tmp_path / "trials.csv", index=False
    )
    printed = mdad_table("check", tmp_path / "trials.csv")
    for name in ("mdad", "mdad_paper", "agreement", "kendall_tau", "estimation_error"):
        assert printed[name][0] == pytest.approx(study.table[name][0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sizes", "600"], "smaller than the 600"),
        (["--methods", "nope"], "Unknown method"),
        (["--jobs", "0"], "jobs"),
        (["--threshold", ""], "threshold"),
    ],
)
def test_bad_options_exit_2(mdad, arguments, message):
    result = mdad("study", "simulated", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
