"""The figures of docs/subsets.md.

python -m benchmarks.subsets published     focus and horizon on gpqa, beside the paper's best
python -m benchmarks.subsets ratios        MDAD over random's, on six sets and three splits
python -m benchmarks.subsets rivals        the same for every other selector, on the frontier
python -m benchmarks.subsets calibration   predict's intervals and pair probabilities
python -m benchmarks.subsets speed         against plain Anchor Points (needs kmedoids)
python -m benchmarks.subsets harnesses     select, export, run, predict (needs lm_eval and inspect)

A number after the name sets the trials, and a second the seed of ratios. Peers are in
requirements-subsets.txt.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import analysis
from analysis.reliability.design import SPLITS, Design
from analysis.selection import METHODS, selector_named
from benchmarks import selector_speed
from benchmarks.measure import cpu_seconds, in_fresh_process, load, show

DEVELOPMENT = ["gpqa", "ifeval", "swebench-verified"]
CONFIRMATION = ["musr", "helm-lite-mmlu", "bbh-77"]
SIZES = [10, 25, 50, 100]
OURS = ["random", "random-coin", "focus", "horizon"]
CHANCE_BINS = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0]


def sets_for(split):
    """bbh-77's strongest models are too close together to give a stable MDAD."""
    return [n for n in DEVELOPMENT + CONFIRMATION if (n, split) != ("bbh-77", "frontier")]


def studied(name, methods, trials, sizes=SIZES, **design):
    options = {"trials": trials, "n_resamples": 1, "jobs": 1, **design}
    return analysis.study(load(name), methods=methods, sizes=sizes, **options).table


def published(trials=200):
    sizes = [*SIZES, 200]
    table = studied("gpqa", OURS, trials, sizes, protocol="paper").query("truth == 'seen'")
    for measure in ("mdad_paper", "mdad"):
        show(f"gpqa, {measure}", table.pivot(index="method", columns="size", values=measure))
    print("Best in Yauney et al. (2025): 6.5, 5.5, 5.0, 4.0, 1.0")


def log_ratios(methods, trials, split, protocol, seed=0):
    """Each MDAD over random's, in the cells where random's is finite."""
    tables = [
        studied(name, methods, trials, split=split, protocol=protocol, rng=seed).assign(data=name)
        for name in sets_for(split)
    ]
    cells = pd.concat(tables).pivot(
        index=["truth", "data", "size"], columns="method", values="mdad"
    )
    cells = cells[np.isfinite(cells["random"])]
    return np.log(cells.div(cells["random"], axis=0)).drop(columns="random")


def ratios(trials=200, seed=0):
    for split in SPLITS:
        logs = pd.concat([log_ratios(OURS, trials, split, p, seed) for p in ("paper", "whole")])
        seen = logs.loc["seen"]
        show(f"{split}: by set, truth seen", np.exp(seen.groupby("data").mean()))
        half = np.where(seen.index.isin(DEVELOPMENT, "data"), "development", "confirmation")
        show(f"{split}: by half, truth seen", np.exp(seen.groupby(half).mean()))
        by_truth = logs.groupby("truth")
        show(f"{split}: geometric mean", np.exp(by_truth.mean()).assign(cells=by_truth.size()))


def rivals(trials=200):
    methods = [name for name in METHODS if name != "subtask"]  # it needs groups
    logs = log_ratios(methods, trials, "frontier", "paper").loc["seen"]
    reached = logs.replace(np.inf, np.nan)
    table = np.exp(reached.groupby("data").mean()).T.assign(
        all=np.exp(reached.mean()), not_reached=np.isinf(logs).sum()
    )
    show("frontier, truth seen: over the cells that each method reaches", table.sort_values("all"))


def held_out_predictions(scores, split, size, trials):
    """Whether each interval covered, and each pair's probability with whether its order held."""
    covered, pairs = [], []
    for trial in range(trials):
        # Halving the items gives the frontier other targets and another subset in each trial.
        half = scores.take(items=Design.plan(scores, protocol="paper").draw(trial).seen)
        draw = Design.plan(half, split=split).draw(trial)
        subset = analysis.select(half.take(draw.sources), size=size, trials=8, rng=trial, jobs=1)
        prediction = subset.predict(half.take(draw.targets))
        truth = pd.Series(100 * half.means, half.models)
        table, order = prediction.table, prediction.pairs.table
        full = table["model"].map(truth)
        covered += full.between(table["score_low"], table["score_high"]).tolist()
        gap = order["model_a"].map(truth) - order["model_b"].map(truth)
        untied = (gap.abs() > 1e-9) & (order["gap"] > 0)
        pairs.append(order.assign(held=gap > 0)[untied][["probability", "held"]])
    return covered, pd.concat(pairs)


def calibration(trials=200):
    for split in ("random", "frontier"):
        rows, everything = {}, []
        for name in sets_for(split):
            found = [held_out_predictions(load(name), split, k, trials // 4) for k in SIZES]
            pairs = pd.concat([pairs for _, pairs in found])
            bins = by_chance(pairs)
            error = (bins["held"] - bins["probability"]).abs()
            rows[name] = {
                **{size: np.mean(covered) for size, (covered, _) in zip(SIZES, found, strict=True)},
                "coverage": np.mean([covered for covered, _ in found]),
                "mean_pair_error": np.average(error, weights=bins["pairs"]),
                "worst_bin": error.max(),
            }
            everything.append(pairs)
        show(f"{split}: coverage of 90% intervals, and pair errors", pd.DataFrame(rows).T)
        show(f"{split}: pairs of all sets", by_chance(pd.concat(everything)))


def by_chance(pairs):
    bins = pairs.groupby(pd.cut(pairs["probability"], CHANCE_BINS, include_lowest=True).to_numpy())
    return bins.mean().assign(pairs=bins.size())


def timed_on_large(work):
    scores = replace(analysis.simulate(400, 12_000), confidences=None)
    return cpu_seconds(lambda: work(scores), repeats=1 if work is plain_anchor_points else 2)


def plain_anchor_points(scores):
    selector_speed.plain_anchor_points(scores.values[:, np.ptp(scores.values, axis=0) > 0], [1000])


def horizon_alone(scores):
    selector_named("horizon").fit(scores, rng=np.random.default_rng(0)).subset(1000)


def select_with_its_trials(scores):
    analysis.select(scores, size=1000, jobs=1, cache=False)


def speed():
    works = (plain_anchor_points, horizon_alone, select_with_its_trials)
    found = [in_fresh_process(timed_on_large, work) for work in works]
    table = pd.DataFrame(found, [work.__name__ for work in works], ["seconds", "peak_mb"])
    table["times_faster"] = table["seconds"].iloc[0] / table["seconds"]
    show("1,000 of 12,000 items from 400 simulated models", table)


def harnesses():
    from benchmarks.subsets_round_trip import round_trips

    round_trips()


if __name__ == "__main__":
    parts = {f.__name__: f for f in (published, ratios, rivals, calibration, speed, harnesses)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*map(int, sys.argv[2:]))
