from dataclasses import replace

import numpy as np
import pytest
from boards import HOSTILE_NAMES, board, rasch

from analysis import InputError, checks, load, simulate, summarise
from analysis.locations import DATA


def shuffled(scores, model, seed=0, within=None):
    values, rng = scores.values.copy(), np.random.default_rng(seed)
    within = np.zeros(scores.shape[1]) if within is None else within
    for group in np.unique(within):
        values[model, within == group] = rng.permutation(values[model, within == group])
    return replace(scores, values=values)


@pytest.mark.parametrize("by_group", [False, True])
def test_a_shuffled_model_is_named(by_group):
    scores = simulate(60)
    found = [
        checks.shuffled_models(shuffled(scores, m, m, scores.group_codes if by_group else None))
        == (scores.models[m],)
        for m in np.argsort(-scores.means)[:20]
    ]
    assert sum(found) >= 18


def test_the_note_names_the_model_in_either_direction():
    scores = rasch(30, 3000)
    best = scores.means.argmax()
    broken = shuffled(scores, best)
    flipped = replace(broken, values=1 - broken.values, lower_is_better=True)
    assert f"for {scores.models[best]}:" in checks.pairing_notes(broken)[0]
    assert checks.pairing_notes(flipped) == checks.pairing_notes(broken)


def test_weak_models_and_independent_models_are_not_named():
    for seed in range(10):
        rng, scores = np.random.default_rng(seed), simulate(60, rng=seed)
        with_guessers = np.vstack([scores.values, rng.random((3, 600)) < 0.25])
        assert not checks.shuffled_models(board(with_guessers))
        assert not checks.shuffled_models(board(rng.random((30, 400)) < rng.random((30, 1))))


def test_copies_zeros_and_mixed_scales_are_reported():
    values = rasch(6, 40).values.copy()
    values[1], values[2], values[3], values[4] = values[0], 0, 100 * values[3], np.nan
    faults = " ".join(summarise(board(values)).faults)
    for fault in ("m1 = m0", "zero for 1 model: m2", "reach 100 for m3", "1 model: m4"):
        assert fault in faults
    assert summarise(board(values)).table.set_index("model")["same_as"]["m1"] == "m0"
    assert "mixed scales" in load(board(values)).notes[0]
    assert not summarise(rasch(6, 40)).faults


def test_groups_on_mixed_scales_are_reported():
    scores = board([[0.5, 1, 50, 80], [1, 0, 20, 90]], groups=list("aabb"))
    assert "groups seem to be on mixed scales" in checks.scale_notes(scores)[0]


def test_checks_on_public_data(reference_data):
    assert "22 models exactly repeat" in summarise("gpqa").faults[0]
    for source in ["gpqa", "wmt21-ende", *reference_data.glob("scores/*.parquet")]:
        assert not checks.shuffled_models(load(source))
    scores = load(reference_data / "scores/bbh-77.parquet")
    best = scores.means.argmax()
    assert checks.shuffled_models(shuffled(scores, best)) == (scores.models[best],)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("kind", ["simulated", "lm-eval", "inspect", "hostile", "array"])
def test_a_saved_table_loads_back_equal(logs, tmp_path, kind, suffix):
    names = [*HOSTILE_NAMES, "'-1", "NA", 'a "b",\nc']
    sources = {
        "simulated": simulate(8, 30),
        "hostile": board(-np.eye(9) / 3, models=names, items=names, lower_is_better=True),
        "array": np.eye(3),
    }
    summary = summarise(sources.get(kind, logs / kind))
    summary.save(path := tmp_path / f"saved.{suffix}")
    before, after = summary.scores, load(path)
    assert after.digest == before.digest
    assert replace(after.origin, name="", format="") == replace(before.origin, name="", format="")
    assert after.origin.format == (kind if kind in ("lm-eval", "inspect") else "table")


def test_saved_scores_join_new_logs_only_in_the_same_metric(logs, tmp_path):
    summarise(logs / "lm-eval/mock__one", metric="acc_norm").save(path := tmp_path / "old.csv")
    new = logs / "lm-eval/mock__two"
    whole = load(logs / "lm-eval", metric="acc_norm")
    assert load([path, new], metric="acc_norm").digest == whole.digest
    with pytest.raises(InputError, match="scored by acc_norm in one and by acc in another"):
        load([path, new])


def test_the_command(mdad, mdad_table, write, tmp_path):
    path = write("who,item,score\n=a,1,1\n=a,2,0\nb,1,1\n")
    table = mdad_table("summary", path, "--column", "model=who", "--save", tmp_path / "out.csv")
    assert table.iloc[:, :4].to_dict("list") == {
        "model": ["b", "'=a"],
        "items": [1, 2],
        "score": [100, 50],
        "missing": [1, 0],
    }
    assert mdad_table("summary", tmp_path / "out.csv", "--lower-is-better")["score"][0] == 50
    for arguments in ([path], [path, "--column", "model=who", "--save", path]):
        refused = mdad("summary", *arguments)
        assert (refused.exit_code, refused.stdout) == (2, "")
    assert path.read_text().startswith("who")


def test_one_model_by_task_as_json(mdad):
    folder = DATA / "samples/lm-eval/simulated__mock-a"
    result = mdad("summary", folder, "--by-task", "--task", "toy_s*", "--format", "json")
    assert result.stdout.count('"task": "toy_sums"') == result.stdout.count('"task"') == 1


def test_the_long_and_wide_samples_agree():
    long, wide = (load(DATA / "samples" / name) for name in ("scores.csv", "wide.csv"))
    assert long.digest == wide.digest
    assert long.origin.simulated
