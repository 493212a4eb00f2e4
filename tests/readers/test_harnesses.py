import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from analysis import InputError, load, summarise
from analysis.readers import files


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def lm_eval(write):
    """Writes one run of one task, from (id, score) pairs or whole lines."""

    def write_run(model, lines, day=1, task="t", arguments="", **summary):
        stamp = f"2026-01-0{day}T00-00-00"
        base = {"resps": [], "filter": "none"}
        lines = [
            base | (line if isinstance(line, dict) else {"doc_id": line[0], "acc": line[1]})
            for line in lines
        ]
        config = {"model": "hf", "model_args": f"pretrained={model},{arguments}"}
        write({"results": {}, "config": config, **summary}, f"out/{model}/results_{stamp}.json")
        return write(lines, f"out/{model}/samples_{task}_{stamp}.jsonl").parent.parent

    return write_run


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("lm-eval", {}),
        ("lm-eval", {"metric": "acc_norm", "filter": "loose"}),
        ("inspect", {}),
        ("inspect", {"metric": "includes"}),
    ],
)
def test_real_logs_give_the_harness_own_means(logs, folder, options):
    table = summarise(logs / folder, **options).by_task
    assert table["score"].max() > 0
    assert_allclose(table["score"], table["harness_score"], equal_nan=False)


def test_real_lm_eval_output(logs):
    scores = load(logs / "lm-eval")
    assert scores.models == ("mock/one [revision=a]", "mock/one [revision=b]", "mock/two")
    assert scores.item_keys[8] == ("add_free", "0")
    assert scores.groups == scores.tasks
    assert (scores.origin.format, scores.origin.simulated) == ("lm-eval", True)
    assert dict(scores.origin.metrics) == {"add_choice": "acc", "add_free": "exact_match (strict)"}
    assert "also there: exact_match (loose)" in " ".join(scores.notes)
    assert load(logs / "lm-eval", task="add", group_by="topic").groups[:2] == ("even", "odd")
    with pytest.raises(InputError, match="word_perplexity is computed over the whole corpus"):
        load(logs / "lm-eval", task="add_text")
    with pytest.raises(InputError, match="--metric 'f1' matches no metric"):
        load(logs / "lm-eval", metric="f1")
    with pytest.raises(InputError, match="--log_samples"):
        load(next(logs.glob("lm-eval/*/results*")))


def test_confidence_is_the_softmax_at_the_right_choice(logs):
    path = next(logs.glob("lm-eval/mock__two/samples_add_choice*"))
    expected = [
        softmax([float(log) for log, _ in line["filtered_resps"]])[line["doc"]["gold"]]
        for line in lines_of(path)
    ]
    assert_allclose(load(path).confidences[0], expected)


@pytest.mark.parametrize(
    ("target", "texts"), [("no", [" yes", " no"]), ("0", [" 1", " 0"]), ("it", [" it", " it"])]
)
def test_the_right_choice_is_found_when_the_target_is_text(lm_eval, target, texts):
    line = {
        "doc_id": 0,
        "target": target,
        "arguments": {f"gen_args_{n}": {"arg_1": text} for n, text in enumerate(texts)},
        "filtered_resps": [[str(np.log(0.1)), "False"], [str(np.log(0.3)), "True"]],
        "acc": 1.0,
    }
    assert_allclose(load(lm_eval("m", [line])).confidences, [[0.75]])


def test_reruns_use_the_latest_unless_told_otherwise(lm_eval):
    lm_eval("m", [(0, 0), (1, 0)], day=1, arguments="batch_size=1,api_key=one")
    folder = lm_eval("m", [(1, 0), (0, 1)], day=2, arguments="batch_size=8,api_key=two")
    assert load(folder).models == ("m",)
    assert "took the latest" in load(folder).notes[0]
    for run, expected in [(None, [[1, 0]]), ("01-01", [[0, 0]]), ("mean", [[0.5, 0]])]:
        assert_array_equal(load(folder, run=run).values, expected)
    assert load(folder, run="all").models == ("m [run 1]", "m [run 2]")


def test_shots_make_two_models_only_within_a_task(lm_eval):
    lm_eval("m", [(0, 1)], day=1, task="a", **{"n-shot": {"a": 0}})
    folder = lm_eval("m", [(0, 1)], day=2, task="b", **{"n-shot": {"b": 5}})
    assert load(folder).models == ("m",)
    lm_eval("m", [(0, 0)], day=3, task="b", **{"n-shot": {"b": 0}})
    assert load(folder).models == ("m [shots=0]", "m [shots=5]")


def test_batches_of_different_items_are_one_run(lm_eval):
    lm_eval("m", [(0, 1)], day=1)
    assert_array_equal(load(lm_eval("m", [(1, 0)], day=2)).values, [[1, 0]])


def test_an_id_that_names_two_questions_stops_the_load(lm_eval):
    lm_eval("a", [{"doc_id": 0, "doc_hash": "x", "acc": 1}])
    folder = lm_eval("b", [{"doc_id": 0, "doc_hash": "y", "acc": 1}])
    with pytest.raises(InputError, match=r"names different questions.*--trust-ids"):
        load(folder)
    assert load(folder, trust_ids=True).shape == (2, 1)


def test_old_lm_eval_files(write):
    config = {"configs": {"gsm_8k": {"filter_list": [{"name": "strict"}, {"name": "loose"}]}}}
    write({"results": {}, "config": {"model_args": "pretrained=o/m"}, **config}, "results.json")
    lines = [{"doc_id": n % 2, "doc": {"n": n % 2}, "resps": [], "em": n // 2} for n in range(4)]
    path = write(json.dumps(lines, indent=2), "pretrained__o__m_gsm_8k.jsonl")
    assert (load(path).models, load(path).tasks) == (("o/m",), ("gsm_8k",) * 2)
    assert [load(path, filter=name).means[0] for name in (None, "loose")] == [0, 1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([(0, 1), (0, 0)], "item 0 has duplicate"),
        ([(0, 1), (1, "high")], "item 1 the score 'high'"),
    ],
)
def test_bad_lm_eval_lines(lm_eval, lines, message):
    with pytest.raises(InputError, match=message):
        load(lm_eval("m", lines))


@pytest.mark.parametrize("pattern", ["lm-eval/*/samples*", "inspect/*.eval", "inspect/*.json"])
@pytest.mark.parametrize(("share", "message"), [(0, "empty"), (0.7, "cut short or corrupt")])
def test_a_damaged_log_is_named(logs, pattern, share, message):
    path = min(logs.glob(pattern))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{path.name}.*{message}"):
        load(logs / pattern.partition("/")[0])


def test_real_inspect_output_keeps_wrong_errored_and_not_run_apart(logs):
    summary = summarise(logs / "inspect", group_by="topic")
    assert_array_equal(summary.scores.values, [[0.5, 0.5, 1, 0.5], [0.5, 0.5, 0.5, np.nan]])
    assert summary.scores.groups == ("odd", "even", "odd", "even")
    assert summary.table[["missing", "errored", "not_run"]].values.tolist() == [[0] * 3, [1, 1, 0]]


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, json.dumps(content))
    return path


HEADER = {"eval": {"task": "t", "model": "m", "dataset": {"sample_ids": [1, 2, 3]}}}


def sample(number, value):
    return {"id": number, "epoch": 1, "scores": {"s": {"value": value}}}


def test_an_unfinished_inspect_run_is_read_from_its_journal(tmp_path):
    members = {
        "_journal/start.json": HEADER,
        "_journal/summaries/10.json": [sample(1, "P")],
        "_journal/summaries/9.json": [sample(1, "I"), sample(2, "Yes")],
    }
    summary = summarise(archive(tmp_path / "a.eval", members))
    assert_array_equal(summary.scores.values, [[0.5, 1, np.nan]])
    assert summary.table["not_run"][0] == 1
    assert "did not finish" in " ".join(summary.notes)


def test_inspect_refuses_unknown_grades_and_oversized_members(tmp_path, monkeypatch):
    members = {"header.json": HEADER, "summaries.json": [sample(1, "B")] * 10**3}
    path = archive(tmp_path / "a.eval", members)
    with pytest.raises(InputError, match="'B', which is not a number"):
        load(path)
    monkeypatch.setattr(files, "MOST_MEMBER_BYTES", 10**4)
    with pytest.raises(InputError, match=r"summaries\.json unpacks to .* too large"):
        load(path)


def test_helm_merges_records_averages_trials_and_keeps_splits_apart(write):
    def record(item, name, mean, split="test", trial=0, **more):
        stats = [{"name": {"name": name, "split": split}, "mean": mean}]
        return {"instance_id": item, "train_trial_index": trial, "stats": stats, **more}

    adapter = {"model": "o/m", "method": "multiple_choice_joint"}
    write({"name": "mmlu:model=o_m,subject=law", "adapter_spec": adapter}, "v1/x/run_spec.json")
    records = [
        record("id1", "num_references", 4),
        record("id1", "exact_match", 1),
        record("id1", "exact_match", 0, trial=1),
        record("id1", "exact_match", 0, perturbation={"name": "typos"}),
        record("id2", "exact_match", 1, split="valid"),
    ]
    root = write(records, "v1/x/per_instance_stats.json").parents[2]
    (root / "latest").symlink_to(root / "v1")
    assert load(root).item_keys == (("mmlu:subject=law", "id1"),)
    assert [load(root, data_split=split).means[0] for split in (None, "valid")] == [0.5, 1]


@pytest.mark.parametrize("era", ["doc", "metrics", "top level"])
def test_lighteval_pairs_shuffled_rows(tmp_path, era):
    for model, order in (("a", [0, 1]), ("b", [1, 0])):
        rows = [
            {
                "doc": {"doc": {"id": str(n), "query": f"Q{n}"}, "metric": {"acc": n}},
                "metrics": {"example": f"Q{n}", "full_prompt": "", "metrics": {"acc": n}},
                "top level": {"example": f"Q{n}", "full_prompt": "", "f1": str(n)},
            }[era]
            for n in order
        ]
        (folder := tmp_path / "details/org" / model / "2025-01-01T00-00-00").mkdir(parents=True)
        pd.DataFrame(rows).to_parquet(folder / "details_t|0_2025-01-01T00-00-00.parquet")
    scores = load(tmp_path)
    assert (scores.models, scores.tasks[0]) == (("org/a", "org/b"), "t|0")
    assert_array_equal(scores.values, [[0, 1], [0, 1]])


def test_every_eval_ever_asks_which_metric(write):
    line = {"model_id": "m", "evaluation_name": "t", "sample_id": "1"}
    lines = [
        line | {"evaluation_result_id": name, "evaluation": {"score": score, "is_correct": True}}
        for name, score in (("em", 0), ("f1", 0.4))
    ]
    path = write(lines, "x_samples.jsonl")
    with pytest.raises(InputError, match="em and f1, and none is primary"):
        load(path)
    assert load(path, metric="f1").means[0] == 0.4


def test_swe_bench_needs_its_denominator(write):
    report = {"submitted_ids": ["a__a-1", "a__a-2", "b__b-1"], "incomplete_ids": ["b__b-2"]}
    whole = write(report | {"resolved_ids": ["a__a-1"], "error_ids": ["a__a-2"]}, "m.run.json")
    row = summarise(whole).table.iloc[0]
    assert (row["score"], row["wrong"], row["errored"]) == (25, 2, 1)
    assert load(whole).groups == ("a__a", "a__a", "b__b", "b__b")
    partial = write({"resolved": ["a__a-1", "a__a-1"]}, "agent/results/results.json")
    with pytest.raises(InputError, match="--item-count"):
        load(partial)
    assert load(partial, item_count=10).means[0] == 0.1
    listed = load(partial, ids_file=write("a__a-1\na__a-2\n", "ids.txt"))
    assert (listed.models, listed.means[0]) == (("agent",), 0.5)


SPECIMENS = [
    *("eee/helm_converted_v021", "eee/reference_v030", "helm/eee_three", "helm/llama3_mmlu"),
    *("inspect/generated_sample_id", "inspect/generated_zstd", "inspect/upstream_edge"),
    *("inspect/vitals_json", "lighteval/eee_smoke", "lm_eval/eee_math", "lm_eval/generated_full"),
    *("lm_eval/generated_unsorted_samples", "lm_eval/pyfade_flat"),
    *("swebench/lite_4runs", "wmt/mqm_ted_ende"),
]


@pytest.mark.parametrize("name", SPECIMENS)
def test_reference_logs_give_their_expected_values(reference_data, name):
    folder = reference_data / "logs" / name
    for row in json.loads((folder / "expected.json").read_text())["rows"]:
        if row["mean"] is None:
            with pytest.raises(InputError, match="unscored"):
                load(folder / row["file"])
            continue
        options = {"task": row["task"], "metric": row["metric"]}
        options |= {"filter": row.get("filter"), "data_split": row.get("split")}
        options = {"swebench": {"item_count": 300}, "wmt": {}}.get(folder.parent.name, options)
        scores = load(folder, **options)
        values = scores.values[scores.models.index(row["model"])]
        assert (~np.isnan(values)).sum() == row["n_items"], row
        assert np.nanmean(values) == pytest.approx(row["mean"]), row


def test_unsorted_samples_are_caught_beside_a_full_run(reference_data):
    logs = reference_data / "logs/lm_eval"
    with pytest.raises(InputError, match=r"\(2 and 5\) name different questions"):
        load([logs / "generated_full", logs / "generated_unsorted_samples"])
