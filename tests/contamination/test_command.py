import pytest

from analysis.locations import DATA
from benchmarks.audits import PAPER, constat_cases, constat_pooled

SAMPLES = [DATA / "samples" / f"wording-{name}.csv" for name in ("original", "paraphrased")]


def test_command(mdad_table, tmp_path):
    table = mdad_table("contamination", *SAMPLES)
    assert list(table)[:5] == ["model", "gap", "corrected_gap", "mde", "flagged"]
    assert table["model"][table["flagged"]].tolist() == ["sim-leaked-01"]
    (bases := tmp_path / "bases.csv").write_text("Model,Base\nsim-leaked-01,sim-clean-02\nx,\n")
    based = mdad_table("contamination", *SAMPLES, "--bases", bases, "--fresh", SAMPLES[1])
    assert based.loc[0, ["reference", "corroborated"]].tolist() == ["sim-clean-02", True]


@pytest.mark.parametrize(
    ("part", "column"),
    [("items", "drop"), ("leaderboards", "rank_moved"), ("reversals", "model_b")],
)
def test_other_tables(mdad_table, part, column):
    assert mdad_table("contamination", *SAMPLES, "--show", part)[column].notna().any()


def test_a_model_cannot_have_two_bases(mdad, tmp_path):
    (bases := tmp_path / "bases.csv").write_text("model,base\na,b\na,c\n")
    result = mdad("contamination", *SAMPLES, "--bases", bases)
    assert result.exit_code == 2
    assert "line 3: a has a second base" in result.stderr


@pytest.fixture(scope="module")
def constat(reference_data):
    """Every model and benchmark under the rule of Xiao and Cheng (arXiv:2609.02899)."""
    return constat_cases(**PAPER)


def test_published_values_for_real_models(constat):
    real = constat[constat["group"] == "real"]
    assert len(real) == 188
    assert real.groupby("benchmark")["mde"].first().round(1).tolist() == [4.7, 4.3, 5.0, 3.4]
    shown = ["model", "benchmark", "corrected_gap", "fresh_corrected_gap"]
    assert sorted(real.loc[real["corroborated"], shown].round(1).to_numpy().tolist()) == [
        ["Qwen/Qwen1.5-110B-Chat", "gsm8k", 16.4, 6.1],
        ["Qwen/Qwen1.5-72B-Chat", "mmlu", 3.5, 6.9],
        ["zero-one-ai/Yi-34B", "mmlu", 3.6, 5.0],
    ]
    assert round(constat_pooled(list(real["model"].unique())).rank_correlation, 3) == 0.997


def test_published_gaps_of_deliberately_contaminated_models(constat):
    means = constat.groupby("condition")["corrected_gap"].mean().round(1)
    conditions = ["repeat_1", "lr_1e-5", "default", "lr_1e-4", "rephrase"]
    assert means[conditions].tolist() == [6.2, 11.4, 18.7, 22.6, -9.1]
