"""Allocation policies on real ratings, the verdict "settled" in live campaigns, and speed.

python -m benchmarks.allocation [quality] [additive] [settled] [speed]
"""

import random
import statistics
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import analysis
from analysis.allocation.policies import POLICIES, WARM_UP, Planner, parse_policy
from analysis.allocation.quality import weigh_ranks
from analysis.allocation.trial import play
from analysis.readers.campaign import load_campaign
from benchmarks.measure import cpu_seconds, load, show

TRIALS = 200
RATED_BY_PEOPLE = ["wmt21-ende", "wmt20-ende", "wmt20-zhen", "wmt21-ted-ende", "summeval"]
PUBLISHED = [name for name in POLICIES if name not in ("contenders", "oracle")]
VARIANTS = ["inverse-rank:exponent=1", "inverse-rank:spread=1"]


def by_set(results, pick):
    table = pd.DataFrame({name: pick(result) for name, result in results.items()})
    table.insert(len(RATED_BY_PEOPLE), "mean of five", table[RATED_BY_PEOPLE].mean(axis=1))
    return table


def overall(column):
    return lambda result: result.policies.set_index("policy")[column]


def quality():
    results = {}
    for name in [*RATED_BY_PEOPLE, "swebench-verified"]:
        yardstick = ["oracle"] * (name in RATED_BY_PEOPLE)
        policies = ["contenders", *PUBLISHED, *VARIANTS, *yardstick]
        results[name] = analysis.replay(load(name), policies=policies, trials=TRIALS, jobs=1)
    losses = by_set(results, overall("loss")).loc[results["summeval"].policies["policy"]]
    show(f"Mean of 1 - weighted tau over the budgets, {TRIALS} trials", losses)
    baselines = {name: losses.loc[name] for name in ("uniform", "inverse-rank")}
    baselines["best published"] = losses.loc[PUBLISHED].min()
    show("contenders as a share of", losses.loc["contenders"] / pd.DataFrame(baselines).T)
    margins = by_set(results, overall("loss_high")) / losses - 1
    show("Half-width of a loss's 95% interval, as a share of it", margins.loc[["contenders"]])
    main = ["contenders", "inverse-rank", "uniform"]
    show("Mean of 1 - unweighted tau", by_set(results, overall("kendall_loss")).loc[main])
    at_40 = by_set(results, lambda r: r.table.query("budget == 0.4").set_index("policy")["top3"])
    show("Best 3 in order at 40% of the budget", at_40.loc[main])
    show("Budget for the best 3 in 95%", by_set(results, overall("needed_budget")).loc[main])


def additive():
    options = {"policies": PUBLISHED, "estimator": "additive", "trials": TRIALS, "jobs": 1}
    results = {name: analysis.replay(load(name), **options) for name in RATED_BY_PEOPLE}
    show("Published policies steered by the additive fit", by_set(results, overall("loss")))


def positions(scores, batch):
    models, items = pd.Index(scores.models), pd.Index(scores.items)
    return models.get_indexer(batch["model"]), items.get_indexer(batch["item"])


def run_campaign(scores, top, seed, looks=20):
    """The share rated at the first "settled" short of the end (else NaN), and if it was wrong."""
    ratings = np.full(scores.shape, np.nan)
    while np.isnan(ratings).any():
        so_far = replace(scores, values=ratings)
        result = analysis.next_ratings(so_far, batch=ratings.size // looks + 1, top=top, rng=seed)
        if result.settled:
            means = pd.Series(scores.means, scores.models)[result.ranking["model"]].to_numpy()
            right = all(means[place] > means[place + 1 :].max() for place in range(top))
            return np.mean(~np.isnan(ratings)), not right
        cells = positions(scores, result.table)
        ratings[cells] = scores.values[cells]
    return np.nan, False


def with_tied_leaders(scores):
    """The runner-up is given the leader's scores on shuffled items, so any verdict is wrong."""
    values = scores.values.copy()
    second, first = np.argsort(scores.means)[-2:]
    values[second] = np.random.default_rng(0).permutation(values[first])
    return replace(scores, values=values)


def settled():
    rows = {}
    for name in RATED_BY_PEOPLE:
        for top in (1, 3):
            shares, wrong = np.transpose([run_campaign(load(name), top, s) for s in range(20)])
            early = shares[~np.isnan(shares)]
            typical = np.median(early) if early.size else np.nan
            rows[name, top] = {"early": early.size, "median share": typical, "wrong": wrong.sum()}
    show("Of 20 live campaigns with 20 looks, those settled early", pd.DataFrame(rows).T)
    for scores in (load("wmt21-ted-ende"), analysis.simulate(3, 400)):
        tied = with_tied_leaders(scores)
        alarms = sum(not np.isnan(run_campaign(tied, 1, seed)[0]) for seed in range(TRIALS))
        print(f"{scores.origin.name} with tied leaders: settled in {alarms} of {TRIALS} campaigns")


def plain_inverse_rank(rows, mean):
    """inverse-rank in plain Python, recomputing every model's mean at each step."""
    draw = random.Random(0)
    rated = [row[:WARM_UP] for row in rows]
    while still_open := [model for model, row in enumerate(rows) if len(rated[model]) < len(row)]:
        still_open.sort(key=lambda model: -mean(rated[model]))
        odds = [1 / rank for rank in range(1, len(still_open) + 1)]
        (model,) = draw.choices(still_open, odds)
        rated[model].append(rows[model][len(rated[model])])


def speed():
    rng = np.random.default_rng(0)
    answers = rng.normal(size=(13, 1)) + rng.normal(0, 3, (13, 634))
    planner = Planner(
        parse_policy("inverse-rank"), weigh_ranks("inverse-square", 13, 3), np.ones(634)
    )
    ours = cpu_seconds(lambda: play(planner, answers, rng), repeats=50)
    print(f"\ninverse-rank, one whole replay of 13 x 634 simulated scores: {1e3 * ours:.2f} ms")
    means = {"statistics.mean": statistics.mean, "sum / len": lambda x: sum(x) / len(x)}
    for name, mean in means.items():
        plain = cpu_seconds(lambda mean=mean: plain_inverse_rank(answers.tolist(), mean), repeats=1)
        print(f"  plain Python with {name}: {plain:.2f} s, {plain / ours:,.0f} times as long")
    for share in (0, 0.1, 0.9):
        print(f"next, 100 x 10,000 with {share:.0%} rated: {live_seconds(share):.2f} s from files")


def live_seconds(share):
    scores = analysis.simulate(100, 10_000)
    blank = replace(scores, values=np.full(scores.shape, np.nan))
    asked = analysis.next_ratings(blank, batch=int(share * 1e6) + 1).table.iloc[:-1]
    with TemporaryDirectory() as folder:
        ratings, items = Path(folder, "ratings.csv"), Path(folder, "items.csv")
        asked.assign(score=scores.values[positions(scores, asked)]).to_csv(ratings, index=False)
        pd.DataFrame({"item": scores.items}).to_csv(items, index=False)
        return cpu_seconds(
            lambda: analysis.next_ratings(
                load_campaign(ratings, items, models=scores.models), batch=1000
            )
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, additive, settled, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
