"""Policies replayed on complete scores: how good a ranking each budget buys."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.allocation.items import SORTED_ITEMS, ItemList
from analysis.allocation.policies import Policy, parse_policy, require_budget, require_workable
from analysis.allocation.quality import levels, weigh_ranks
from analysis.allocation.tabulation import tabulate
from analysis.allocation.trial import Trial
from analysis.checks import pairing_notes
from analysis.errors import InputError, Unsupported, require_between, require_count
from analysis.missing import complete
from analysis.parallel import Runner, Work
from analysis.prose import counted, listed
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed

DEFAULT_POLICIES = ("contenders", "inverse-rank", "uniform")
DEFAULT_BUDGETS = (0.1, 0.2, 0.3, 0.4, 0.6, 0.8)
MOST_BUDGETS = 200
_HEADLINE = ["policy", "budget", "weighted_tau", "kendall_tau", "top1", "top3"]


@dataclass(frozen=True, eq=False, repr=False)
class Replay(Result):
    """Ranking quality against budget. Every table ends with `group` in a replay by group.

    `table` has a row per policy and budget: the means over trials of the taus and of top-k
    recovery, their intervals (`_low`, `_high`), the share of the cost `spent`, and `needed_budget`.
    `policies` has a row per policy: `loss`, the mean of 1 − `weighted_tau` over the budgets, its
    interval, and `needed_budget`, the least from which on the best `top` are recovered in order
    with the named `probability`. `losses` has each trial's loss, and `ratings` the share of items
    that each model was rated on. Intervals cover the luck of the trials, for these models and
    items.
    """

    table: pd.DataFrame
    policies: pd.DataFrame
    losses: pd.DataFrame
    ratings: pd.DataFrame
    top: int
    probability: float
    notes: tuple[str, ...]

    @property
    def goal(self) -> str:
        leaders = "best model" if self.top == 1 else f"best {self.top} in order"
        return f"the {leaders} in {percent(self.probability)} of trials"

    def readable(self) -> pd.DataFrame:
        table = self.table
        shown = table[["group"] * ("group" in table) + _HEADLINE].copy()
        for measure in ("weighted_tau", "top3"):
            ends = zip(table[f"{measure}_low"], table[f"{measure}_high"], strict=True)
            intervals = [f"{low:.3f} to {high:.3f}" for low, high in ends]
            shown.insert(list(shown).index(measure) + 1, f"{measure} interval", intervals)
        return shown if self.top in (1, 3) else shown.assign(**{f"top{self.top}": table["topk"]})

    def summary(self) -> str:
        by_policy = self.policies.groupby("policy", sort=False)
        losses = [f"{loss:.3f} for {name}" for name, loss in by_policy["loss"].mean().items()]
        needs = [
            f"{percent(need)} with {name}"
            for name, need in by_policy["needed_budget"].max().items()
        ]
        grouped = "group" in self.table
        return (
            f"The mean loss (1 − weighted tau) over these budgets{' and groups' * grouped} is "
            f"{listed(losses, most=20)}. Finding {self.goal}{' in every group' * grouped} "
            f"takes a budget of {listed(needs, most=20)}."
        )


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def replay(
    scores: Scores,
    *,
    policies: str | Sequence[str] = DEFAULT_POLICIES,
    budgets: float | Sequence[float] = DEFAULT_BUDGETS,
    trials: int = 100,
    estimator: str = "auto",
    weights: str = "inverse-square",
    top: int = 3,
    probability: float = 0.95,
    items: ItemList | None = None,
    order: str = "random",
    by_group: bool = False,
    missing: str = "auto",
    confidence_level: float = 0.95,
    rng: Seed = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Replay:
    """Hide the scores, let each policy buy some, and compare its ranking with the true one.

    The truth is the ranking by mean over all items. A budget is a share of all model-item cells,
    or of their cost if `items` has costs. `weights` names the rank weights, which serve the
    weighted taus and the policies alike. `by_group` replays each group as a campaign of its own.
    The design is that of Zouhar et al. (arXiv:2608.03437).
    """
    scores = complete(scores, missing)
    chosen, shares = _policies(policies, estimator, order), _budgets(budgets)
    require_count("top", top)
    require_between("probability", probability)
    require_between("confidence_level", confidence_level)
    require_workable(scores)
    top, seed = min(top, len(scores)), root_seed(rng)
    rank_weights = weigh_ranks(weights, len(scores), top)
    parts, notes = _campaigns(scores.oriented(), by_group)
    runs = []
    for group, part in parts.items():
        known = (items or ItemList(part.items, part.tasks)).matching(part)
        about = (part.values, known.costs, known.priorities(order))
        runs += [(group, Trial(*about, p, rank_weights, shares, top, seed)) for p in chosen]
    works = [Work(trial, _key(parts[group], trial)) for group, trial in runs]
    outcomes = Runner(jobs, scheduler, cache).run(works, trials, "replays")
    pieces = [
        [
            table.assign(group=group) if by_group else table
            for table in tabulate(trial, np.array(found), scores, probability, confidence_level)
        ]
        for (group, trial), found in zip(runs, outcomes, strict=True)
    ]
    table, overall, losses, ratings = (
        pd.concat(piece, ignore_index=True) for piece in zip(*pieces, strict=True)
    )
    notes += _remarks([trial for _, trial in runs], trials, items, order)
    notes = [*scores.caveats, *pairing_notes(scores), *notes]
    return Replay(table, overall, losses, ratings, top, probability, tuple(notes))


def _policies(policies: str | Sequence[str], estimator: str, order: str) -> list[Policy]:
    names = [policies] if isinstance(policies, str) else list(policies)
    if not names:
        raise InputError("Name at least one policy.")
    parsed = [parse_policy(name, estimator, order) for name in names]
    return list({policy.label: policy for policy in parsed}.values())


def _budgets(budgets: float | Sequence[float]) -> tuple[float, ...]:
    shares = np.array(budgets, dtype=object).ravel().tolist()
    require_count("The number of budgets", len(shares), most=MOST_BUDGETS)
    for share in shares:
        require_budget(share)
    return tuple(sorted(set(map(float, shares))))


def _campaigns(scores: Scores, by_group: bool) -> tuple[dict[str, Scores], list[str]]:
    """The tables to replay, by group name, and a note of those that have no ranking to find."""
    where = scores.origin.name
    if len(scores) < 2:
        raise Unsupported(f"{where}: a ranking needs at least 2 models.")
    if by_group and not scores.groups:
        raise Unsupported(f"{where} has no groups to replay one by one.")
    parts = {"": scores}
    if by_group:
        names = enumerate(sorted(set(scores.groups or ())))
        parts = {name: scores.take(items=scores.group_codes == code) for code, name in names}
    tied = [name for name, part in parts.items() if not levels(part.means).any()]
    if len(tied) == len(parts):
        raise Unsupported(f"{where}: every model has the same mean, so there is no ranking.")
    notes = [f"Left out {counted(len(tied), 'group')} in which all models tie: {listed(tied)}."]
    return {name: part for name, part in parts.items() if name not in tied}, notes * bool(tied)


def _key(scores: Scores, trial: Trial) -> object:
    numbers = np.concatenate([trial.costs, trial.priorities, trial.rank_weights])
    digests = (scores.digest, sha256(numbers.tobytes()).hexdigest())
    return ("replay", digests, trial.policy, trial.budgets, trial.top, trial.seed)


def _remarks(runs: list[Trial], trials: int, items: ItemList | None, order: str) -> list[str]:
    priced = items is not None and items.cost is not None
    notes = [
        f"A budget is a share of {'the cost of ' * priced}all model-item cells. Each figure is a "
        f"mean over {counted(trials, 'trial')}, judged against the ranking on all items."
    ]
    if order != "random":
        notes.append(SORTED_ITEMS.format(order))
    cold = [run for run in runs if run.budgets[0] * len(run.costs) <= run.policy.warm_up]
    if names := dict.fromkeys(run.policy.label for run in cold if run.policy.name != "uniform"):
        notes.append(
            f"The smallest budget ends within the warm-up of {listed(names)}, in which all models "
            "are rated equally."
        )
    if any(run.policy.name == "oracle" for run in runs):
        notes.append("oracle sees every score: it is a yardstick, and no campaign can use it.")
    return notes
