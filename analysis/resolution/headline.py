"""A leaderboard's audit in three sentences that need no statistics."""

import math

from analysis.prose import counted
from analysis.resolution.leaderboard import Resolution
from analysis.resolution.planning import Plan
from analysis.resolution.ranks import Ranking


def headline(neighbours: Resolution, ranking: Ranking, plan: Plan | None) -> str:
    """Which adjacent gaps would hold up, who could be best, and what a named gap would take."""
    sentences = [_gaps(neighbours), _best(ranking, bool(neighbours.table["resolved"].iloc[0]))]
    if plan is not None and math.isfinite(plan.n_exact):
        sentences.append(
            f"Confirming a lead of {plan.units.amount(plan.gap)} between top models takes about "
            f"{float(f'{plan.n_exact:.2g}'):,.0f} items."
        )
    return " ".join(sentences)


def _gaps(neighbours: Resolution) -> str:
    pairs, firm = len(neighbours.table), int(neighbours.table["resolved"].sum())
    items = counted(len(neighbours.sample.groups), "item")
    where = f"in the top {pairs + 1:,}" if pairs + 1 < len(neighbours.board.models) else ""
    if pairs == 1:
        subject = f"the gap between the {'top ' * bool(where)}two models is{' not' * (not firm)}"
    else:
        share = {0: "neither" if pairs == 2 else "none", pairs: "each"}.get(firm, f"{firm:,}")
        verb = "are" if 1 < firm < pairs else "is"
        among = f"neighbours {where or 'on the leaderboard'}"
        subject = f"{share} of the {pairs:,} gaps between {among} {verb}"
    return f"With {items}, {subject} large enough to tell reliably from luck."


def _best(ranking: Ranking, lead_resolved: bool) -> str:
    contenders, models = ranking.could_be_best, ranking.n_models
    if contenders == 1:
        leader = ranking.table["model"].iloc[0]
        if lead_resolved:
            return f"{leader} is clearly the best."
        return f"{leader} is probably the best, but as many fresh items might well not show it."
    if contenders == models:
        return f"{'Neither' if models == 2 else 'No'} model can be ruled out as the best."
    return f"{contenders:,} of the {models:,} models cannot be ruled out as the best."
