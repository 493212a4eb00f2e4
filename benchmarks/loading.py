"""Loading speed and memory: lm-eval samples beside evalci, and a long CSV beside pandas.

python -m benchmarks.loading [--megabytes 1000] [--rows 5000000] [--checks]
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import cpu_seconds, in_fresh_process, reference_data

PUBLIC = ("gpqa", "swebench-verified", "wmt21-ende", "red-team")
MODELS, TASKS = 10, 10
STAMP = "2026-01-01T12-00-00.000000"
QUESTION = "Which of these best explains the result that the passage describes? " * 3 + "\nAnswer:"


def sample_line(number, shots, logs):
    """A four-choice line in the layout of lm-eval 0.4.13, which repeats the prompt per choice."""
    prompt, gold = f"{QUESTION} A\n\n" * shots + f"{number}. {QUESTION}", number % 4
    pairs = [[str(log), "False"] for log in logs]
    correct, digest = float(np.argmax(logs) == gold), sha256(prompt.encode()).hexdigest()
    line = {
        "doc_id": number,
        "doc": {"question": QUESTION, "choices": ["a plausible answer"] * 4, "answer": gold},
        "target": str(gold),
        "arguments": {
            f"gen_args_{n}": {"arg_0": prompt, "arg_1": f" {letter}"}
            for n, letter in enumerate("ABCD")
        },
        "resps": [[pair] for pair in pairs],
        "filtered_resps": pairs,
        "filter": "none",
        "metrics": ["acc", "acc_norm"],
        **dict.fromkeys(("doc_hash", "prompt_hash", "target_hash"), digest),
        "acc": correct,
        "acc_norm": correct,
    }
    return json.dumps(line) + "\n"


def write_samples(folder, megabytes, shots):
    draw = np.random.default_rng(0)
    length = len(sample_line(0, shots, -draw.random(4)))
    lines = round(megabytes * 1e6 / length / MODELS / TASKS)
    text = "".join(sample_line(n, shots, -draw.random(4)) for n in range(lines))
    for model in range(MODELS):
        (own := folder / f"model-{model}").mkdir()
        for task in range(TASKS):
            (own / f"samples_task{task}_{STAMP}.jsonl").write_text(text)
    return length


def load_ours(folder):
    from analysis.readers import load

    start = time.process_time()
    scores = load(folder)
    seconds = time.process_time() - start
    assert scores.confidences is not None
    return seconds, scores.values.mean()


def load_evalci(folder):
    from evalci.adapters import load_lm_eval_harness

    start = time.process_time()
    files = sorted(folder.glob("*/samples_*"))
    table = pd.concat([load_lm_eval_harness(path, model=path.parent.name) for path in files])
    return time.process_time() - start, table["score"].mean()


def compare_samples(megabytes, shots):
    with tempfile.TemporaryDirectory() as folder:
        length = write_samples(Path(folder), megabytes, shots)
        (ours, mean), peak = in_fresh_process(load_ours, Path(folder))
        print(f"lm-eval, {megabytes} MB in lines of {length / 1e3:.1f} kB: ", end="")
        print(f"{ours:.1f} s, peak {peak:.0f} MB")
        if not find_spec("evalci"):
            print("  evalci is not installed; see benchmarks/requirements-loading.txt")
            return
        (theirs, their_mean), peak = in_fresh_process(load_evalci, Path(folder))
        assert abs(mean - their_mean) < 1e-12
        print(f"  evalci: {theirs:.1f} s, peak {peak:.0f} MB; we are {theirs / ours:.1f}× as fast")


def compare_csv(rows, graded):
    from analysis.readers import load

    models, items = 500, rows // 500
    draws = np.random.default_rng(0).random(models * items)
    table = {
        "model": np.repeat([f"lab-{m % 40}/model-{m}" for m in range(models)], items),
        "item": np.tile([f"question-{i}" for i in range(items)], models),
        "score": draws.round(4) if graded else (draws < 0.6).astype(int),
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(table).to_csv(path := Path(folder, "long.csv"), index=False)
        del table
        ours, bare = (cpu_seconds(lambda read=read: read(path), 2) for read in (load, pd.read_csv))
    print(f"long CSV, {rows:,} rows of {'graded' if graded else '0/1'} scores: {ours:.2f} s")
    print(f"  pandas.read_csv: {bare:.2f} s; we take {ours / bare:.2f}× as long")


def try_shuffle_check():
    """Shuffle each of ten models in the better half of a public set, and see if it is named."""
    from analysis.checks import shuffled_models
    from analysis.readers import load

    draw = np.random.default_rng(0)
    converted = sorted(reference_data().glob("scores/*.parquet"))
    for source in [*PUBLIC, *converted, "constat/arc-synthetic"]:
        scores = load(source)
        better = np.argsort(-scores.means)[: len(scores) // 2]
        found = []
        for model in draw.choice(better, min(10, len(better)), replace=False):
            values, own = scores.values.copy(), ~np.isnan(scores.values[model])
            values[model, own] = draw.permutation(values[model, own])
            found.append(scores.models[model] in shuffled_models(replace(scores, values=values)))
        print(
            f"{scores.origin.name}: named {sum(found)} of {len(found)} shuffled models, and "
            f"{len(shuffled_models(scores))} of {len(scores)} untouched ones"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--checks", action="store_true", help="try the shuffle check instead")
    arguments = parser.parse_args()
    if arguments.checks:
        try_shuffle_check()
        parser.exit()
    for shots in (5, 0):
        compare_samples(arguments.megabytes, shots)
    for graded in (False, True):
        compare_csv(arguments.rows, graded)
