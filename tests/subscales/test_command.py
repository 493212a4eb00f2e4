import numpy as np
import pytest

import analysis


@pytest.mark.parametrize(
    ("part", "rows", "column"),
    [("subscales", 7, "displacement"), ("correlations", 21, "corrected"), ("bias", 24, "large")],
)
def test_tables(mdad_table, part, rows, column):
    table = mdad_table("subscales", "simulated", "--show", part, "--resamples", 20)
    assert table[column].notna().sum() == rows


def test_biased_items_are_those_counted(mdad_table):
    items = mdad_table("subscales", "simulated", "--show", "biased-items", "--resamples", 20)
    counted = analysis.find_biased_items(analysis.simulate(), n_resamples=20).table
    assert (items["ets_class"] == "C").sum() == counted["large"].sum()


def test_files_of_subscales_and_features(mdad_table, tmp_path):
    scores = analysis.simulate()
    hardness = np.random.default_rng(0).normal(-scores.values.mean(axis=0), 0.1)
    lines = "".join(f"{item},{x}\n" for item, x in zip(scores.items, hardness, strict=True))
    (features := tmp_path / "features.csv").write_text(f"Item,hardness\n{lines}")
    (grouping := tmp_path / "stem.csv").write_text("subject,subscale\nalgebra,STEM\nphysics,STEM\n")
    table = mdad_table("subscales", "simulated", "--subscales", grouping, "--features", features)
    slopes = table[table["feature"] == "hardness"].set_index("subscale")["slope"]
    assert set(slopes.index) == {"(all items)", "(other)", "STEM"}
    assert (slopes > 10).all()


@pytest.mark.parametrize("options", [["--show", "difficulty"], ["--show", "bias", "--top", 3]])
def test_options_that_do_not_fit_are_refused(mdad, options):
    result = mdad("subscales", "simulated", *options)
    assert result.exit_code == 2
    assert "--show" in result.stderr
