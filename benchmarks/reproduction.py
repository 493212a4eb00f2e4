"""Our figures on gpqa beside those of Yauney et al. (arXiv:2510.08730).

    python -m benchmarks.reproduction      (the last table needs requirements-irt.txt)

The paper ran 50 trials. We run that study many times over, and ask whether each published figure
lies among ours. Simulated data, which has confidences, then shows what their absence costs, and
the authors' own steps on our data show what our departures from them do.
"""

from dataclasses import replace

import pandas as pd

import analysis
from benchmarks.measure import reference_data
from benchmarks.published_steps import PlainDiversity, RoundedDifficulty

METHODS = ["random", "difficulty", "diversity", "anchor-points", "tinybenchmarks"]
SIZES = [10, 25, 50, 100, 200]
MEASURES = {"mdad_paper": 1, "kendall_tau": 2, "estimation_error": 1}
RERUNS = 20
KEYS = ["truth", "method", "size"]


def paper_study(scores, methods, seed, trials=50):
    options = {"protocol": "paper", "n_resamples": 100, "jobs": 1, "cache": False}
    study = analysis.study(scores, methods=methods, sizes=SIZES, trials=trials, rng=seed, **options)
    return study.table


def published():
    path = reference_data() / "methods" / "yauney-2025-results.csv"
    return pd.read_csv(path).query("benchmark == 'gpqa'").set_index(KEYS)


def beside_published():
    gpqa, theirs = analysis.load("gpqa"), published()
    ours = pd.concat(paper_study(gpqa, METHODS, seed) for seed in range(RERUNS)).groupby(KEYS)
    for measure, digits in MEASURES.items():
        runs = ours[measure].agg(["median", "min", "max"]).join(theirs[measure]).round(digits)
        cells = [
            f"{middle} ({low}–{high}) / {paper}{'' if low <= paper <= high else ' *'}"
            for middle, low, high, paper in runs.itertuples(index=False)
        ]
        print(f"\n{measure}: median (range) of {RERUNS} studies / published; * lies outside")
        print(pd.Series(cells, runs.index).unstack("size").to_string())


def cost_of_no_confidences():
    scores = analysis.simulate(420, 448)
    versions = {"confidences": scores, "0/1": replace(scores, confidences=None)}
    methods = ["difficulty", "diversity", "anchor-points"]
    tables = {name: paper_study(data, methods, 0, trials=200) for name, data in versions.items()}
    seen = pd.concat(tables, names=["signal"]).query("truth == 'seen'")
    for measure in MEASURES:
        print(f"\n{measure} on simulated data of gpqa's shape, 200 trials")
        print(seen.pivot_table(measure, ["method", "signal"], "size").round(2).to_string())


def authors_steps():
    methods = ["difficulty", RoundedDifficulty(), "diversity", PlainDiversity()]
    seen = paper_study(analysis.load("gpqa"), methods, 0, trials=400).query("truth == 'seen'")
    for measure in MEASURES:
        print(f"\n{measure} on gpqa, 400 trials")
        print(seen.pivot_table(measure, "method", "size").round(2).to_string())


if __name__ == "__main__":
    beside_published()
    cost_of_no_confidences()
    authors_steps()
