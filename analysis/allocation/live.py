"""A live campaign: what to rate next, and where the ranking stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from statistics import NormalDist

import numpy as np
import pandas as pd

from analysis.allocation.contenders import draw_ranks
from analysis.allocation.estimators import Estimate
from analysis.allocation.items import SORTED_ITEMS, Campaign, ItemList, shared_order
from analysis.allocation.policies import (
    Planner,
    Policy,
    allowance,
    parse_policy,
    require_budget,
    require_workable,
)
from analysis.allocation.quality import weigh_ranks
from analysis.allocation.state import Cells, State
from analysis.allocation.verdict import Verdict, judge, on_scale
from analysis.arrays import Ints
from analysis.errors import InputError, Unsupported, require_between, require_count
from analysis.prose import counted
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream

RANKING_DRAWS = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Result):
    """`table` lists the cells to rate next: model, item and, where the items have one, task.

    `ranking` has the models that have a rating, best first: the estimated `score` over all items,
    its interval, the range of its rank, its chance of being in the top, and its `ratings`. These
    are normal approximations for one look. Only `settled` may be checked after every batch.
    """

    table: pd.DataFrame
    ranking: pd.DataFrame
    verdict: Verdict
    notes: tuple[str, ...]

    @property
    def settled(self) -> bool:
        """Whether the top models, and their order, are settled."""
        return self.verdict.in_order

    def summary(self) -> str:
        return self.verdict.text


def next_ratings(
    campaign: Campaign | Scores,
    *,
    batch: int = 50,
    policy: str = "contenders",
    estimator: str = "auto",
    weights: str = "inverse-square",
    top: int = 3,
    order: str = "random",
    budget: float | None = None,
    score_range: Sequence[float] | None = None,
    assume_random: bool = False,
    confidence_level: float = 0.95,
    rng: Seed = 0,
) -> Batch:
    """The next `batch` cells to rate, from the ratings so far and nothing else.

    `campaign` comes from `load_campaign`, or is `Scores` with NaN in the unrated cells. The seed
    fixes the shared order of items, so keep it for the whole campaign. No batch takes the campaign
    past `budget`, a share of all cells or of their cost. `score_range` is the lowest and highest
    possible score. With `assume_random`, ratings made outside the shared order count towards
    "settled" too.
    """
    campaign = _as_campaign(campaign)
    chosen, seed = _usable(parse_policy(policy, estimator, order), budget), root_seed(rng)
    require_count("batch", batch)
    require_count("top", top)
    require_between("confidence_level", confidence_level)
    campaign = _arranged(campaign, order, seed)
    scores, bounds = on_scale(campaign.scores, score_range)
    top = min(top, len(scores))
    state = State.of(scores.oriented().values, campaign.skipped)
    rank_weights = weigh_ranks(weights, len(scores), top)
    planner = Planner(chosen, rank_weights, campaign.items.costs, budget or 1.0, top)
    estimate = planner.estimate(state)
    ranking = _ranking(scores, estimate, top, confidence_level, stream(seed, "ranking"))
    verdict = judge(
        replace(campaign, scores=scores),
        np.argsort(-estimate.means, kind="stable"),
        bounds=bounds,
        top=top,
        level=confidence_level,
        order=order,
        assume_random=assume_random,
    )
    cells, progress = _affordable(planner, state, batch, seed)
    notes = [*scores.caveats, *verdict.notes, progress]
    notes += [SORTED_ITEMS.format(order)] * (order != "random")
    return Batch(_named(scores, cells), ranking, verdict, tuple(notes))


def _as_campaign(given: Campaign | Scores) -> Campaign:
    if isinstance(given, Scores):
        given = Campaign(given, ItemList(given.items, given.tasks), np.zeros(given.shape, bool))
    if not isinstance(given, Campaign):
        raise TypeError(f"Expected a Campaign, not {type(given).__name__}: call load_campaign.")
    where = given.scores.origin.name
    if len(given.scores) < 2:
        raise Unsupported(f"{where}: a ranking needs at least 2 models. Name more with --models.")
    require_workable(given.scores)
    return given


def _usable(policy: Policy, budget: float | None) -> Policy:
    if policy.name == "oracle":
        raise InputError("oracle needs every score in advance, so it can only be replayed.")
    if budget is not None:
        require_budget(budget)
    elif policy.eliminates:
        raise InputError(f"{policy.name} lays out its rounds from the total: give --budget.")
    return policy


def _arranged(campaign: Campaign, order: str, seed: int) -> Campaign:
    """With items in the shared order, and models in a random one that breaks ties."""
    scores, items = campaign.scores, campaign.items
    columns = shared_order(items.priorities(order), _shuffled(scores.item_labels, "item", seed))
    rows = _shuffled(scores.models, "model", seed)
    skipped = campaign.skipped[np.ix_(rows, columns)]
    return Campaign(scores.take(rows, columns), items.take(columns), skipped)


def _shuffled(names: Sequence[str], kind: str, seed: int) -> Ints:
    """A random order that depends on the names alone: sorting or extending a file keeps it."""
    return np.argsort([sha256(ascii((seed, kind, name)).encode()).hexdigest() for name in names])


def _affordable(planner: Planner, state: State, batch: int, seed: int) -> tuple[Cells, str]:
    """The batch, cut at the budget, and a sentence on how far the campaign has come."""
    rated, still_open = int(state.counts.sum()), int(state.room.sum())
    cells = planner.plan(state, batch, stream(seed, "batch", still_open))
    spent = state.rated.sum(axis=0) @ planner.costs + planner.costs[cells.items].cumsum()
    size = int((spent <= allowance(planner.budget, planner.costs, len(state.counts))).sum())
    progress = f"Rated so far: {rated:,} of {counted(state.rated.size, 'cell')}."
    if size < batch:
        limit = "are still open" if size == still_open else "fit in the budget"
        progress += f" Only {size:,} more {limit}." if size else f" No more {limit}."
    return cells.part(0, size), progress


def _named(scores: Scores, cells: Cells) -> pd.DataFrame:
    columns = {"model": (scores.models, cells.models), "item": (scores.items, cells.items)}
    if scores.tasks:
        columns["task"] = (scores.tasks, cells.items)
    return pd.DataFrame({key: np.array(names, object)[at] for key, (names, at) in columns.items()})


def _ranking(
    scores: Scores, estimate: Estimate, top: int, level: float, rng: np.random.Generator
) -> pd.DataFrame:
    counts = (~np.isnan(scores.values)).sum(axis=1)
    means = scores.units.flip(estimate.means) if scores.lower_is_better else estimate.means
    margin = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(estimate.own_variances)
    ranks = draw_ranks(estimate, RANKING_DRAWS, rng) + 1
    low, high = np.quantile(ranks, [(1 - level) / 2, (1 + level) / 2], axis=0, method="nearest")
    limits = (0, 1) if scores.units.points else (-np.inf, np.inf)
    ends = np.clip([means, means - margin, means + margin], *limits) * scores.units.factor
    table: pd.DataFrame = pd.DataFrame(
        {
            "model": scores.models,
            **dict(zip(("score", "score_low", "score_high"), ends, strict=True)),
            "rank_low": low,
            "rank_high": high,
            "p_top": (ranks <= top).mean(axis=0),
            "ratings": counts,
        }
    )
    # Until some model's ratings differ from each other, nothing says how noisy a rating is.
    if not (np.nan_to_num(scores.values - scores.means[:, None]).any() or counts.min() > 4):
        table[["score_low", "score_high", "rank_low", "rank_high", "p_top"]] = np.nan
    best_first = np.argsort(-estimate.means, kind="stable")
    table = table.take(best_first[counts[best_first] > 0]).reset_index(drop=True)
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
