"""The policies by name, and the one planner that replays and live campaigns share."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from analysis.allocation import contenders
from analysis.allocation.estimators import ESTIMATORS, Estimate, Sample
from analysis.allocation.state import Cells, State
from analysis.arrays import Floats, Ints
from analysis.errors import InputError, require_choice
from analysis.scores import Scores

# Each policy's settings and their defaults.
POLICIES: dict[str, dict[str, float]] = {
    "contenders": {},
    "uniform": {},
    "inverse-rank": {"exponent": 0.5, "spread": 0.0},
    "epsilon-greedy": {"epsilon": 0.5},
    "boltzmann": {"temperature": 1.0},
    "ucb": {"gamma": math.sqrt(2)},
    "thompson": {},
    "successive-halving": {},
    "successive-rejects": {},
    "confusion": {},
    "oracle": {},
}
_LIMITS = {
    "exponent": (0, 10),
    "spread": (0, 2),
    "epsilon": (0, 1),
    "temperature": (0.001, 1000),
    "gamma": (0, 1000),
}
WARM_UP = 5
CONFUSION_WARM_UP = 15
MOST_MODELS = 2_000
MOST_CELLS = 20_000_000
LARGEST_SCORE = 1e50


@dataclass(frozen=True)
class Policy:
    """A rule for choosing models, with the estimator that steers it and gives its ranking."""

    label: str
    name: str
    estimator: str
    settings: dict[str, float] = field(default_factory=dict)

    @property
    def warm_up(self) -> int:
        return CONFUSION_WARM_UP if self.name == "confusion" else WARM_UP

    @property
    def eliminates(self) -> bool:
        """Whether it lays out its rounds from the total budget."""
        return self.name.startswith("successive-")

    @property
    def steers_by_each_rating(self) -> bool:
        """Whether a replay can show it every score at once. Fits are redone between rounds."""
        return self.name in ("uniform", "oracle") or (
            self.estimator == "mean" and self.name != "contenders"
        )


def parse_policy(text: str, estimator: str = "auto", order: str = "random") -> Policy:
    """From a name and any settings, such as `inverse-rank:exponent=1:estimator=additive`.

    `auto` is the shrunk fit for `contenders` and the running mean for the published policies. With
    sorted items it is the additive fit for all, since the other two assume a random sample.
    """
    name, *given = (part.strip() for part in str(text).split(":"))
    require_choice("policy", name, POLICIES)
    settings = dict(POLICIES[name])
    for key, _, value in (part.partition("=") for part in given):
        require_choice(f"setting of {name}", key, [*settings, "estimator"])
        if key == "estimator":
            estimator = value
        else:
            settings[key] = _number(key, value)
    require_choice("estimator", estimator, ["auto", *ESTIMATORS])
    if estimator == "auto":
        usual = "shrunk" if name == "contenders" else "mean"
        estimator = usual if order == "random" else "additive"
    return Policy(":".join([name, *given]), name, estimator, settings)


def _number(key: str, text: str) -> float:
    low, high = _LIMITS[key]
    try:
        if low <= float(text) <= high:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"{key} must be a number from {low:g} to {high:g}, not {text!r}.")


def require_size(where: str, n_models: int, n_items: int) -> None:
    if n_models > MOST_MODELS or n_models * n_items > MOST_CELLS:
        raise InputError(
            f"{where}: {n_models:,} models × {n_items:,} items is too large. Allocation takes up "
            f"to {MOST_MODELS:,} models and {MOST_CELLS:,} cells."
        )


def require_workable(scores: Scores) -> None:
    require_size(scores.origin.name, *scores.shape)
    if (np.abs(scores.values) > LARGEST_SCORE).any():
        raise InputError(
            f"{scores.origin.name}: a score lies beyond ±{LARGEST_SCORE:g}, the limit."
        )


def require_budget(share: object) -> None:
    if isinstance(share, bool) or not (isinstance(share, Real) and 0 < float(share) <= 1):
        raise InputError(
            f"A budget is a share of the whole, above 0 and at most 1 (0.4 is 40%), not {share!r}."
        )


def allowance(budget: float, costs: Floats, n_models: int) -> float:
    """The cost that a share of the whole may spend, with slack for rounding error alone."""
    return float(budget * n_models * costs.sum() * (1 + 1e-10))


@dataclass(frozen=True)
class Planner:
    """A policy in one campaign. `costs` are per item in the shared order, and `budget` a share."""

    policy: Policy
    rank_weights: Floats
    costs: Floats
    budget: float = 1.0
    top: int = 3

    def estimate(self, state: State) -> Estimate:
        return ESTIMATORS[self.policy.estimator](state)

    def plan(
        self, state: State, size: int, rng: np.random.Generator, answers: Floats | None = None
    ) -> Cells:
        """Hand out the next `size` cells, or all that are left.

        A replay may pass `answers`, from which each score is shown to the policy only after it has
        picked that cell.
        """
        size = min(size, int(state.room.sum()))
        blind = self.policy.name == "uniform" or not state.reach
        warming = state.hand_out(
            state.levelling(state.n_items if blind else self.policy.warm_up, size)
        )
        if not (size := size - len(warming.models)):
            return warming
        if self.policy.name == "contenders":
            chosen = contenders.plan(
                state, self.estimate(state), self.rank_weights, self.top, size, rng
            )
        else:
            chosen = state.hand_out(self._published(state, size, rng, answers))
        return Cells.joined([warming, chosen])

    def _published(
        self, state: State, size: int, rng: np.random.Generator, answers: Floats | None
    ) -> Ints:
        # Importing numba takes longer than all the rest of a live call to `contenders`.
        from analysis.allocation import bandits

        sample, means = Sample.of(state), self.estimate(state).means
        tally = bandits.Tally(
            means=means,
            squares=sample.squares * sample.unit**2,
            counts=np.maximum(state.counts, 1),
            room=state.room.copy(),
            ranking=np.argsort(-means, kind="stable"),
        )
        rule = bandits.RULES.index("rounds" if self.policy.eliminates else self.policy.name)
        # The exponent is applied in `_by_rank`, which leaves each rule at most one setting.
        setting = next((v for key, v in self.policy.settings.items() if key != "exponent"), 0.0)
        picks = np.empty(size, dtype=np.int64)
        shown = np.empty((0, 0)) if answers is None else answers
        bandits.pick(rule, setting, self._by_rank(), tally, shown, picks, rng)
        return picks

    def _by_rank(self) -> Floats:
        if self.policy.eliminates:
            return self._quotas()
        return self.rank_weights ** self.policy.settings.get("exponent", 0)

    def _quotas(self) -> Floats:
        """The ratings that the model in each final place gets, as many as the budget pays for.

        Halving spends equally on each round and keeps half (Karnin et al. 2013). Rejects drops one
        model a round, and gives place p a share of 1 / max(p, 2) (Audibert et al. 2010).
        """
        n_models, n_items = len(self.rank_weights), len(self.costs)
        places = np.arange(1, n_models + 1)
        if self.policy.name == "successive-rejects":
            shares = 1 / np.maximum(places, 2)
        else:
            survivors = np.ceil(n_models / 2 ** np.arange(max(math.log2(n_models), 1)))
            shares = (places[:, None] <= survivors) @ (1 / survivors)
        spent = np.append(0, self.costs.cumsum())
        limit = allowance(self.budget, self.costs, n_models)

        def quotas(scale: int) -> Ints:
            wanted: Ints = (scale * shares / shares.max()).astype(np.int64)
            return np.minimum(np.maximum(wanted, WARM_UP), n_items)

        scales = range(math.ceil(n_items * shares.max() / shares.min()) + 2)
        too_dear = bisect_right(scales, limit, key=lambda scale: spent[quotas(scale)].sum())
        return quotas(max(too_dear - 1, 0)).astype(float)
