"""Worked examples for the notebook that teaches the MDAD."""

from itertools import combinations

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.reliability import check
from analysis.reliability.exact import exact_agreement
from analysis.resolution.assumptions import from_rates
from analysis.resolution.sizing import Standard
from analysis.scores import Origin, Scores
from analysis.simulation import simulate

LEADER_ACCURACY = 0.6
BENCHMARK_ITEMS = 10_000


def tiny_benchmark() -> Scores:
    """Three made-up models that get 8, 7 and 3 of ten items right."""
    answers = {"A": "1111011101", "B": "1101101011", "C": "1000010010"}
    return Scores(
        np.array([list(row) for row in answers.values()], dtype=np.float64),
        models=list(answers),
        items=[str(item) for item in range(1, 11)],
        origin=Origin("a made-up benchmark", simulated=True),
    )


def answer_sheet(scores: Scores) -> pd.DataFrame:
    """A row per model: its answers, and its accuracy in points."""
    answers = pd.DataFrame(scores.values.astype(int), list(scores.models), list(scores.items))
    return answers.assign(accuracy=100 * scores.means).rename_axis("model").reset_index()


def compare_pairs(full: Scores, subset: Scores) -> pd.DataFrame:
    """Each pair's lead in points on the full benchmark and on the subset."""
    rows = []
    for better, worse in combinations(np.argsort(-full.means).tolist(), 2):
        gap, lead = (100 * (s.means[better] - s.means[worse]) for s in (full, subset))
        rows.append((f"{full.models[better]} over {full.models[worse]}", gap, lead, lead > 0))
    return pd.DataFrame(rows, columns=["pair", "gap", "lead on the subset", "agrees"])


def over_every_subset(scores: Scores, size: int) -> pd.DataFrame:
    """Each pair's share of agreeing subsets, by trying them all."""
    subsets = combinations(range(scores.shape[1]), size)
    tried = pd.concat(compare_pairs(scores, scores.take(items=items)) for items in subsets)
    shares = tried.groupby("pair", as_index=False).agg(
        gap=("gap", "first"), agreement=("agrees", "mean")
    )
    return shares.sort_values("gap")


def simulated_accuracies() -> Floats:
    """Full scores in [0, 1] for a simulated leaderboard of 60 models."""
    return simulate(models=60).means


def wrong_recipe(full: Floats, micro: Floats) -> tuple[float, pd.DataFrame]:
    """NOT the MDAD: the first gap at which agreeing pairs make up half of all pairs.

    Returns that gap in points, or the largest gap when there is none, and each bucket's share.
    """
    curve = check(full, micro, n_resamples=1).curve
    shares = curve.assign(share=curve["agreement"] * curve["pairs"] / curve["pairs"].sum())
    reached = shares["gap"][shares["share"] >= 0.5]
    return float(reached.min() if len(reached) else 100 * np.ptp(full)), shares


def two_models(size: int, gap: float, correlation: float) -> dict[str, float]:
    """For two models `gap` points apart on a large benchmark, what `size` random items can do.

    `agreement` is the chance of the right order, and `power` that of a significant paired test.
    """
    effect = from_rates(LEADER_ACCURACY, None, gap, correlation).effect
    discordant = effect.variance + effect.gap**2
    wins, losses = (round(BENCHMARK_ITEMS * (discordant + s * effect.gap) / 2) for s in (1, -1))
    return {
        "size": size,
        "gap": gap,
        "agreement": float(exact_agreement(wins, losses, BENCHMARK_ITEMS, size)[0]),
        "power": effect.exact_power(size, Standard()),
    }


def two_models_by_gap(size: int, correlation: float) -> pd.DataFrame:
    return pd.DataFrame([two_models(size, gap / 2, correlation) for gap in range(1, 31)])


def mark(yours: float | None, right: float, within: float) -> str:
    if yours is None:
        return ""
    return "Right." if abs(yours - right) <= within else f"Not yet: {yours:g} is not it."
