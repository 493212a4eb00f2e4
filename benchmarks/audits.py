"""The figures in docs/balance.md, docs/contamination.md and docs/subscales.md.

python -m benchmarks.audits [balance] [contamination] [subscales] [speed]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import analysis
from analysis.balancing import simulate_benchmarks
from analysis.balancing.validation import MEASURES, add_copies, hold_out
from analysis.contamination import simulate_wordings
from analysis.contamination.gaps import paired_gaps
from analysis.readers import catalogue_path
from analysis.readers.benchmark_table import load_benchmarks
from analysis.resolution.significance import adjust
from analysis.resolution.sizing import Standard
from analysis.subscales import audit_subscales, find_biased_items
from benchmarks.measure import reference_data

CLEAN_BASES = {
    "llama2-7b": "meta-llama/Llama-2-7b-hf",
    "llama2-7b-chat": "meta-llama/Llama-2-7b-chat-hf",
}
CONSTAT = ("arc", "gsm8k", "hellaswag", "mmlu")
PAPER = {"rule": "paper", "mde_model": CLEAN_BASES["llama2-7b"]}


def rewordings(table):
    """Four each: a second wording, that with a preface, and both wordings cut by a fifth."""
    second = pd.read_csv(Path(__file__).with_name("audits-rewordings.csv"), index_col=0)
    draw = np.random.default_rng(0)

    def cut(text):
        return " ".join(word for word in text.split() if draw.random() > 0.2)

    others = second["description"][list(table.scores.items)]
    return {
        name: [other, f"A benchmark that tests this: {other}", cut(other), cut(first)]
        for (name, other), first in zip(others.items(), table.descriptions, strict=True)
    }


def balance():
    table = load_benchmarks("benchmark-matrix")
    for embedder in ("minilm", "tfidf"):
        ranking = analysis.balance(table, embedder=embedder)
        print(f"\n{table!r}, {embedder}")
        for noise in (0.05, 0.1, 0.2):
            taus = add_copies(ranking, noise=noise, rewordings=rewordings(table)).table
            for name, column in taus.drop(columns="benchmark").items():
                print(
                    f"  copies with noise {noise} SD, {name}: least tau {column.min():.4f}, "
                    f"mean {column.mean():.4f}, {(column < 0.99).sum()} of {len(taus)} below 0.99"
                )
        held = hold_out(ranking)
        each = held.by_benchmark.set_index(["ranking", "benchmark"])[list(MEASURES)]
        gains = each.loc["balanced, with query"] - each.loc["equal weights"]
        print(held.table.round(3).to_string(index=False))
        print(f"gain with a query over {len(gains)} benchmarks, and its standard error")
        print(gains.agg(["mean", "sem"]).round(3).to_string())
        print("lower Spearman on:", ", ".join(gains.index[gains["spearman"] < 0]))


def constat(name, kind):
    return analysis.load(f"constat/{name}-{kind}")


def constat_cases(**options):
    """A row per model and benchmark, with what is known of the model."""
    meta = pd.read_csv(catalogue_path("constat/models-meta"), index_col="model")
    options["bases"] = meta["base"].dropna().map(CLEAN_BASES).to_dict()
    tables = []
    for name in CONSTAT:
        *pair, fresh = (constat(name, kind) for kind in ("normal", "rephrase", "synthetic"))
        result = analysis.detect_contamination(*pair, fresh=fresh, **options)
        tables.append(result.table.join(meta, on="model").assign(benchmark=name))
    return pd.concat(tables, ignore_index=True)


def constat_pooled(models):
    """These models on the items of all four benchmarks together."""
    sides = []
    for kind in ("normal", "rephrase"):
        parts = [constat(name, kind) for name in CONSTAT]
        values = np.hstack([part.values[list(map(part.models.index, models))] for part in parts])
        sides.append(analysis.Scores(values, models, range(values.shape[1])))
    return analysis.detect_contamination(*sides)


def contamination():
    for options in (PAPER, {}):
        cases = constat_cases(**options)
        real, planted = (cases[cases["group"] == group] for group in ("real", "controlled"))
        print(f"\nconstat, {options or 'default'}: {real['flagged'].sum()} of {len(real)} flagged")
        shown = ["model", "benchmark", "corrected_gap", "fresh_corrected_gap", "corroborated"]
        print(real.loc[real["flagged"], shown].round(1).to_string(index=False))
        conditions = planted.groupby("condition")
        print(conditions.agg({"corrected_gap": "mean", "flagged": ["sum", "size"]}).round(1))
        print("median mde", real.groupby("benchmark")["mde"].median().round(2).to_dict())
    print("pooled:", constat_pooled(list(real["model"].unique())).summary())
    print("\nshare of 1,000 simulated clean boards (500 items) with any flag")
    for models, harder in ((3, 0.3), (3, 1), (10, 0.3), (40, 0), (40, 0.3), (40, 1)):
        print(f"  {models} models, paraphrases {harder} logits harder:", _alarms(models, harder))


def _alarms(models, harder, boards=1000):
    default = paper = 0
    for seed in range(boards):
        wordings = simulate_wordings(models, 500, leaked=0, harder=harder, rng=seed)
        before, after = wordings.original.values, wordings.paraphrased.values
        gaps = paired_gaps(before, after, np.full(models, -1))
        mde = np.median(Standard().detectable((before - after).var(axis=1), 500))
        default += (adjust(gaps.p_value) <= 0.05).any()
        paper += (gaps.corrected > mde).any()
    return f"default {default / boards:.1%}, paper's rule {paper / boards:.1%}"


def subscales():
    folder = reference_data() / "scores"
    for source in ("swebench-verified", folder / "musr.parquet", folder / "bbh-77.parquet"):
        scores = analysis.load(source)
        audit = audit_subscales(scores)
        verdicts = audit.table[["displaced", "distinct"]].sum().to_dict()
        print(f"\n{scores!r}\n{audit.summary()} {verdicts}")
    print(f"\ngpqa: {find_biased_items(analysis.load('gpqa')).summary()}")


def _write(scores, path):
    frame = pd.DataFrame(scores.values.T.astype(np.int8), columns=list(scores.models))
    frame.insert(0, "item", scores.items)
    if scores.groups:
        frame.insert(1, "group", scores.groups)
    frame.to_csv(path, index=False)
    return path


def _commands(folder, times):
    """Each command's arguments, with `times` as many items or benchmarks as is usual."""
    wordings = simulate_wordings(65, 1000 * times)
    original, paraphrased, fresh = (_write(s, folder / f"{i}.csv") for i, s in enumerate(wordings))
    board = _write(analysis.simulate(240, 1000 * times), folder / "board.csv")
    table = simulate_benchmarks(83, 49 * times)
    frame = pd.DataFrame(table.scores.values.T, columns=list(table.scores.models))
    frame.insert(0, "benchmark", table.scores.items)
    frame.insert(1, "description", table.descriptions)
    frame.to_csv(reported := folder / "reported.csv", index=False)
    return {
        "contamination": ["contamination", original, paraphrased, "--fresh", fresh],
        "subscales": ["subscales", board],
        "subscales --show bias": ["subscales", board, "--show", "bias"],
        "balance (minilm)": ["balance", reported, "--query", "coding", "--embedder", "minilm"],
        "balance (tfidf)": ["balance", reported, "--query", "coding", "--embedder", "tfidf"],
    }


def _command_seconds(arguments):
    """The least processor time of two runs, with start-up and reading."""
    command, times = [Path(sys.executable).with_name("mdad"), *arguments], []
    for _ in range(2):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times)


def speed():
    seconds = {}
    for size, times in (("usual", 1), ("ten times", 10)):
        with tempfile.TemporaryDirectory() as folder:
            commands = _commands(Path(folder), times)
            seconds[size] = {name: _command_seconds(line) for name, line in commands.items()}
    table = pd.DataFrame(seconds)
    print("\nprocessor seconds", table.assign(ratio=table["ten times"] / table["usual"]).round(1))


if __name__ == "__main__":
    for part in (balance, contamination, subscales, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
