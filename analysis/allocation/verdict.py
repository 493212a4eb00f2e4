"""A campaign's verdict in words, and the ratings and bounds that it may rest on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from analysis.allocation.items import Campaign
from analysis.allocation.settling import Referee
from analysis.arrays import Bools, Ints
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.scores import Scores
from analysis.units import Units


class Bounds(NamedTuple):
    """The lowest and highest possible score, `assumed` if they are only those seen so far."""

    low: float
    high: float
    assumed: bool = False


@dataclass(frozen=True)
class Verdict:
    """Whether the top is settled `in_order`, or at least `as_a_set`."""

    text: str
    in_order: bool = False
    as_a_set: bool = False
    notes: tuple[str, ...] = ()


def on_scale(scores: Scores, score_range: Sequence[float] | None) -> tuple[Scores, Bounds]:
    """The scores, in the units of their stated range if there is one, and their bounds."""
    if score_range is None:
        if scores.units.points or np.isnan(scores.values).all():
            return scores, Bounds(0, 1)
        seen = float(np.nanmin(scores.values)), float(np.nanmax(scores.values))
        return scores, Bounds(*seen, assumed=True)
    ends = np.array(score_range, dtype=float)
    if ends.shape != (2,) or not np.isfinite(ends).all() or ends[0] >= ends[1]:
        raise InputError("The score range is two numbers, the lowest first, such as -25,0.")
    low, high = ends.tolist()
    if (outside := np.argwhere((scores.values < low) | (scores.values > high))).size:
        model, item = outside[0]
        raise InputError(
            f"{scores.origin.name}: {scores.models[model]} has {scores.values[model, item]:g} on "
            f"item {scores.item_labels[item]}, outside the score range {low:g} to {high:g}."
        )
    return replace(scores, inherited_units=Units.of(ends)), Bounds(low, high)


def judge(
    campaign: Campaign,
    ranking: Ints,
    *,
    bounds: Bounds,
    top: int,
    level: float,
    order: str,
    assume_random: bool,
) -> Verdict:
    """The verdict on `ranking`, for a campaign whose items are in the shared order."""
    scores, rated = campaign.scores, ~np.isnan(campaign.scores.values)
    subject = "The best model" if top == 1 else f"The top {top}"
    if order != "random":
        return Verdict(f"{subject} cannot be called settled with items sorted by {order}.")
    if unrated := [scores.models[model] for model in np.flatnonzero(~rated.any(axis=1)).tolist()]:
        waiting = listed(sorted(unrated)) if rated.any() else "any model"
        return Verdict(f"{subject} is not settled: there are no ratings yet for {waiting}.")
    sampled = rated if assume_random else _in_step(rated, campaign.skipped)
    scaled = (scores.values - bounds.low) / (bounds.high - bounds.low or 1)
    referee = Referee(1 - scaled if scores.lower_is_better else scaled, sampled, top, 1 - level)
    open_pairs = referee.open_pairs(ranking)
    as_a_set = not open_pairs or (top < len(ranking) and referee.separates(ranking))
    leaders = listed((scores.models[model] for model in ranking[:top]), most=10)
    promise = _promise(campaign, bounds, level)
    if not open_pairs:
        text = f"{subject} is settled{', in order' * (top > 1)}: {leaders}. {promise}"
        return Verdict(text, in_order=True, as_a_set=True)
    rivals = listed((f"{scores.models[a]} against {scores.models[b]}" for a, b in open_pairs), 3)
    text = f"{subject} is not settled. {'Tied' if rated.all() else 'Still open'}: {rivals}."
    if as_a_set:
        text += f" Its members are known, but not their order: {leaders}. {promise}"
    return Verdict(text, as_a_set=as_a_set, notes=_out_of_step(int((rated & ~sampled).sum())))


def _in_step(rated: Bools, skipped: Bools) -> Bools:
    """Each model's ratings before its first open item: only those are surely a random sample."""
    in_step: Bools = rated & np.logical_and.accumulate(rated | skipped, axis=1)
    return in_step


def _promise(campaign: Campaign, bounds: Bounds, level: float) -> str:
    if not np.isnan(campaign.scores.values).any():
        return "Every cell is rated, so this is exact for these items."
    conditions = [f"every score lies between {bounds.low:g} and {bounds.high:g}"]
    if bounds.assumed:
        conditions[0] += " (the range seen so far; state the true one with --range)"
    if campaign.skipped.any():
        conditions.append("skipping is unrelated to the score")
    return (
        f"This errs in at most {100 * (1 - level):.3g}% of campaigns, however often it is checked, "
        f"if {listed(conditions)}."
    )


def _out_of_step(count: int) -> tuple[str, ...]:
    note = (
        f"The verdict is waiting on {counted(count, 'rating')} made ahead of the shared order of "
        "items, which may be no random sample. They count once the earlier items are rated or "
        "skipped, or with --assume-random."
    )
    return (note,) if count else ()
