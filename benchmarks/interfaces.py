"""Every feature through Python, the command and its notebook, on a small and a large input.

Wall seconds with a cold result cache. Python is timed after its imports and includes reading the
file. `× start` is the command's time over that of starting Python with numpy and pandas.

    python -m benchmarks.interfaces [FEATURE ...]
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import numpy as np
import pandas as pd

import analysis
from analysis.balancing import simulate_benchmarks
from analysis.contamination import simulate_wordings

SIZES = {"small": (40, 400), "large": (400, 6000)}
MDAD = str(Path(sys.executable).with_name("mdad"))


class Feature(NamedTuple):
    python: object
    command: str
    notebook: str = ""


def scores():
    return analysis.load("scores.parquet")


def totals():
    table = pd.read_csv("totals.csv", index_col="model")
    return table["full"], table["micro"]


FEATURES = {
    "summary": Feature(
        lambda: analysis.summarise("scores.parquet"),
        "summary scores.parquet",
        "scores.parquet --only 01",
    ),
    "study": Feature(
        lambda: analysis.study(scores()),
        "study scores.parquet",
        "scores.parquet --only 04 -p methods=random,subtask,difficulty,horizon",
    ),
    "all selectors": Feature(
        lambda: analysis.study(scores(), methods="all", trials=10),
        "study scores.parquet --methods all --trials 10",
        "scores.parquet --only 03 -p trials=10",
    ),
    "check": Feature(lambda: analysis.check(*totals()), "check totals.csv"),
    "resolve": Feature(
        lambda: analysis.resolve(scores()), "resolve scores.parquet", "scores.parquet --only 05"
    ),
    "power": Feature(
        lambda: analysis.power(scores(), gap=2), "power --pilot scores.parquet --gap 2"
    ),
    "select": Feature(
        lambda: analysis.select(scores(), size=100).save("subset.json"),
        "select scores.parquet --size 100",
        "scores.parquet --only 06",
    ),
    "predict": Feature(
        lambda: analysis.Subset.load("subset.json").predict(scores()),
        "predict subset.json scores.parquet",
    ),
    "replay": Feature(
        lambda: analysis.replay(analysis.load("few.parquet")),
        "allocate replay few.parquet",
        "few.parquet --only 07",
    ),
    "next": Feature(
        lambda: analysis.next_ratings(analysis.load_campaign("ratings.csv", "items.csv")),
        "allocate next ratings.csv --items items.csv",
    ),
    "irt": Feature(
        lambda: analysis.fit_irt(scores()), "irt scores.parquet", "scores.parquet --only 08"
    ),
    "subscales": Feature(lambda: analysis.audit_subscales(scores()), "subscales scores.parquet"),
    "contamination": Feature(
        lambda: analysis.detect_contamination(*map(analysis.load, ["old.parquet", "new.parquet"])),
        "contamination old.parquet new.parquet",
        "old.parquet --only 09 -p paraphrased=new.parquet",
    ),
    "balance": Feature(
        lambda: analysis.balance(analysis.load_benchmarks("table.csv"), embedder="tfidf"),
        "balance table.csv --embedder tfidf",
        "--only 10 -p table=table.csv -p embedder=tfidf",
    ),
}


def write_inputs(models, items):
    board = analysis.simulate(models, items, rng=21)
    few = board.take(np.arange(0, models, models // 20))
    wordings = simulate_wordings(models, items, rng=21)
    tables = {"scores": board, "few": few, "old": wordings.original, "new": wordings.paraphrased}
    for name, table in tables.items():
        analysis.summarise(table).save(Path(f"{name}.parquet"))
    micro = board.values[:, ::8].mean(axis=1)
    pd.DataFrame({"model": board.models, "full": board.means, "micro": micro}).to_csv(
        "totals.csv", index=False
    )
    rated = pd.DataFrame(few.values, pd.Index(few.models, name="model"), few.items)
    rated = rated.iloc[:, : items // 10].rename_axis(columns="item").stack().rename("score")
    rated.to_csv("ratings.csv")
    pd.DataFrame({"item": few.items}).to_csv("items.csv", index=False)
    table = simulate_benchmarks(models, models // 2, rng=21)
    wide = pd.DataFrame(table.scores.values.T, table.scores.items, table.scores.models)
    wide.assign(description=table.descriptions).rename_axis("benchmark").to_csv("table.csv")
    analysis.select(board, size=100, trials=2).save("subset.json")


def seconds(work):
    os.environ["MDAD_CACHE_DIR"] = mkdtemp(dir=Path.cwd())
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_seconds(*words):
    return seconds(lambda: subprocess.run(words, check=True, capture_output=True))


def main(names):
    os.environ["MDAD_PROGRESS"] = "0"
    start = min(command_seconds(sys.executable, "-c", "import numpy, pandas") for _ in range(3))
    print(f"start {start:.2f} s; mdad --help {command_seconds(MDAD, '--help'):.2f} s")
    for size, shape in SIZES.items():
        print(f"\n{size}: {shape[0]} models × {shape[1]:,} items (simulated)")
        print(f"{'feature':15}{'Python':>8}{'command':>9}{'× start':>9}{'notebook':>10}")
        write_inputs(*shape)
        for name in names or FEATURES:
            python, command, notebook = FEATURES[name]
            if size == "small":
                seconds(python)  # imports and compiles
            inside, outside = seconds(python), command_seconds(MDAD, *shlex.split(command))
            page = notebook and f"{command_seconds(MDAD, 'report', *shlex.split(notebook)):.1f}"
            print(
                f"{name:15}{inside:8.2f}{outside:9.2f}{outside / start:9.1f}{page:>10}", flush=True
            )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        main(sys.argv[1:])
