"""Writes `samples/` from a simulated leaderboard. Run `python data/make_samples.py`."""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

import analysis

FOLDER = Path(__file__).parent / "samples"
STAMP = "2026-01-01T12-00-00.000000"
TASKS, DOCUMENTS, CHOICES = ("toy_sums", "toy_products"), 15, 3


def write_tables(scores):
    index = pd.MultiIndex.from_arrays([scores.items, scores.groups], names=["item", "group"])
    wide = pd.DataFrame(scores.values.T.astype(int), index=index, columns=list(scores.models))
    long = wide.reset_index().melt(["item", "group"], var_name="model", value_name="score")
    long = long[["model", "item", "group", "score"]].assign(data="simulated")
    long.to_csv(FOLDER / "scores.csv", index=False, lineterminator="\n")
    wide.assign(data="simulated").to_csv(FOLDER / "wide.csv", lineterminator="\n")


def sample_line(task, number, confidence):
    """A line as lm-eval 0.4.13 logs it, for a model that gives the right choice this confidence."""
    a, b, gold = number + 2, 2 * number + 3, number % CHOICES
    sign, answer = ("+", a + b) if task == "toy_sums" else ("*", a * b)
    choices = [str(answer + choice - gold) for choice in range(CHOICES)]
    doc = {"question": f"{a} {sign} {b} =", "choices": choices, "gold": gold}
    logs = np.log(np.where(np.arange(CHOICES) == gold, confidence, (1 - confidence) / 2)).round(3)
    return {
        "doc_id": number,
        "doc": doc | {"size": "small" if answer < 30 else "large"},
        "target": str(gold),
        "filtered_resps": [[str(log), "False"] for log in logs],
        "filter": "none",
        "metrics": ["acc"],
        "doc_hash": sha256(json.dumps(doc, indent=2).encode()).hexdigest(),
        "acc": float(logs.argmax() == gold),
    }


def write_lm_eval(logs, model, confidences):
    folder = FOLDER / logs / model.replace("/", "__")
    folder.mkdir(parents=True, exist_ok=True)
    results = {}
    for task, own in zip(TASKS, confidences.reshape(len(TASKS), -1), strict=True):
        lines = [sample_line(task, number, confidence) for number, confidence in enumerate(own)]
        text = "".join(f"{json.dumps(line)}\n" for line in lines)
        (folder / f"samples_{task}_{STAMP}.jsonl").write_text(text)
        results[task] = {"acc,none": sum(line["acc"] for line in lines) / len(lines)}
    summary = {
        "results": results,
        "group_subtasks": {"toy": list(TASKS)},
        "config": {"model": "dummy", "model_args": {"model": model}},
        "model_name": model,
    }
    (folder / f"results_{STAMP}.json").write_text(json.dumps(summary, indent=1) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_tables(analysis.simulate(24, 80, rng=1))
    leaderboard = analysis.simulate(60, len(TASKS) * DOCUMENTS, rng=2)
    spread = np.argsort(leaderboard.means, kind="stable")[
        [5, 25, 40, 50, 55, 59, 15, 33, 45, 52, 58]
    ]
    for letter, row in zip("abcdefghijk", spread, strict=True):
        logs = "lm-eval-new" if letter in "jk" else "lm-eval"
        write_lm_eval(logs, f"simulated/mock-{letter}", leaderboard.confidences[row])
