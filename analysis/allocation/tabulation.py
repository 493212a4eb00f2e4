"""One policy's trials as rows of a replay's tables."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

from analysis.allocation.trial import MEASURES, Trial
from analysis.arrays import Floats
from analysis.scores import Scores

_RATES = ("top1", "top3", "topk")


def tabulate(
    trial: Trial, outcomes: Floats, scores: Scores, probability: float, level: float
) -> list[pd.DataFrame]:
    """`Replay`'s table, policies, losses and ratings, from trials × grid × columns outcomes."""
    grid = np.array(trial.grid)
    short = outcomes[:, :, MEASURES.index("topk")].mean(axis=0) < probability
    about = {
        "needed_budget": grid[grid > grid[short].max(initial=0)].min(initial=1),
        "estimator": trial.policy.estimator,
        "trials": len(outcomes),
    }
    asked = outcomes[:, np.isin(grid, trial.budgets)]
    draws = {name: asked[:, :, column] for column, name in enumerate(MEASURES)}
    loss, kendall_loss = (1 - draws[name].mean(axis=1) for name in MEASURES[:2])
    low, high = np.clip(mean_interval(loss[:, None], level), 0, 2)
    overall = {"loss": loss.mean(), "loss_low": low, "loss_high": high}
    tables = (
        {"budget": trial.budgets, **_means_and_intervals(draws, level), **about},
        {**overall, "kendall_loss": kendall_loss.mean(), **about},
        {"trial": np.arange(len(loss)), "loss": loss, "kendall_loss": kendall_loss},
        _who_was_rated(trial, asked[:, :, len(MEASURES) :].mean(axis=0), scores),
    )
    return [pd.DataFrame({"policy": trial.policy.label, **table}) for table in tables]


def _means_and_intervals(draws: dict[str, Floats], level: float) -> dict[str, Floats]:
    columns = {name: values.mean(axis=0) for name, values in draws.items()}
    for name in MEASURES[:-1]:
        interval = _rate_interval if name in _RATES else mean_interval
        ends = np.clip(interval(draws[name], level), -1, 1)
        columns[f"{name}_low"], columns[f"{name}_high"] = ends
    return columns


def _who_was_rated(trial: Trial, counts: Floats, scores: Scores) -> dict[str, object]:
    best_first = np.argsort(-trial.values.mean(axis=1), kind="stable")
    return {
        "budget": np.repeat(trial.budgets, len(scores)),
        "model": [scores.models[model] for model in best_first.tolist()] * len(counts),
        "rank": np.tile(np.arange(1, len(scores) + 1), len(counts)),
        "rated": counts[:, best_first].ravel() / len(trial.costs),
    }


def mean_interval(draws: Floats, level: float) -> tuple[Floats, Floats]:
    """Student's t interval for the mean over the first axis; NaN after a single trial."""
    freedom = len(draws) - 1
    margin = stdtrit(freedom, (1 + level) / 2) * draws.std(axis=0) / np.sqrt(freedom or np.nan)
    return draws.mean(axis=0) - margin, draws.mean(axis=0) + margin


def _rate_interval(draws: Floats, level: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval for the share of ones in each column."""
    hits, misses, tail = draws.sum(axis=0), (1 - draws).sum(axis=0), (1 - level) / 2
    low, high = betaincinv(hits, misses + 1, tail), betaincinv(hits + 1, misses, 1 - tail)
    return np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)
