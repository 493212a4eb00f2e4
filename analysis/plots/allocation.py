"""Ranking quality against budget, and who got the ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from analysis.allocation import Replay
from analysis.errors import require_choice
from analysis.plots.style import GREY, Chart, legend_beside, literal, method_style, panels, styled

MOST_NAMED_MODELS = 30


@styled
def plot_quality(
    replay: Replay,
    policies: Sequence[str] | None = None,
    measures: Sequence[str] = ("weighted_tau", "topk"),
    group: str | None = None,
) -> Chart:
    """A panel per measure, with each policy's mean and its interval against the budget."""
    leaders = "Best model" if replay.top == 1 else f"Best {replay.top} in order"
    labels = {
        "weighted_tau": "Weighted tau with the true ranking",
        "weighted_tau_product": "Weighted tau (weights multiplied)",
        "kendall_tau": "Unweighted tau with the true ranking",
        "top1": "Best model found (share of trials)",
        "top3": "Best 3 in order (share of trials)",
        "topk": f"{leaders} (share of trials)",
    }
    chart, grid = panels(len(measures), columns=2)
    for axes, measure in zip(grid, measures, strict=True):
        require_choice("measure", measure, labels)
        for policy, rows in _by_policy(replay.table, policies, group).items():
            style = method_style(policy)
            axes.plot(rows["budget"], rows[measure], **style)
            ends = rows[f"{measure}_low"], rows[f"{measure}_high"]
            axes.fill_between(rows["budget"], *ends, color=style["color"], alpha=0.12, linewidth=0)
        if measure.startswith("top"):
            axes.axhline(replay.probability, color=GREY, linewidth=0.9, linestyle=":")
            axes.set_ylim(-0.02, 1.02)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="Budget (share of rating everything)", title=labels[measure])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart


@styled
def plot_ratings(
    replay: Replay, budget: float, policies: Sequence[str] | None = None, group: str | None = None
) -> Chart:
    """The share of items that each model was rated on, at the replayed budget nearest this one."""
    budgets = replay.ratings["budget"]
    nearest = min(budgets.unique(), key=lambda replayed: abs(replayed - budget))
    by_policy = _by_policy(replay.ratings[budgets == nearest], policies, group)
    models = next(iter(by_policy.values()))["model"]
    named = len(models) <= MOST_NAMED_MODELS
    chart, (axes,) = panels(height=max(2.4, 1 + 0.2 * len(models)) if named else 4.5)
    for policy, rows in by_policy.items():
        style: dict[str, Any] = method_style(policy) | ({} if named else {"marker": ""})
        axes.plot(rows["rated"], rows["rank"], **style)
    if named:
        axes.set_yticks(np.arange(1, len(models) + 1), [literal(model, 34) for model in models])
    axes.set(xlim=(0, 1.02), ylim=(len(models) + 0.5, 0.5), ylabel="True rank, best first")
    axes.set_xlabel(f"Share of items rated, at a budget of {100 * nearest:.4g}%")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart


def _by_policy(
    table: pd.DataFrame, policies: Sequence[str] | None, group: str | None
) -> dict[str, pd.DataFrame]:
    if "group" in table:
        require_choice("group", group, table["group"].unique())
        table = table[table["group"] == group]
    replayed = {str(policy): rows for policy, rows in table.groupby("policy", sort=False)}
    for policy in policies or ():
        require_choice("replayed policy", policy, replayed)
    return {policy: replayed[policy] for policy in policies or replayed}
