"""One replay of one policy on complete scores."""

from dataclasses import dataclass

import numpy as np

from analysis.allocation.contenders import round_size
from analysis.allocation.items import shared_order
from analysis.allocation.policies import Planner, Policy, allowance
from analysis.allocation.quality import levels, recovered, taus
from analysis.allocation.state import Cells, State
from analysis.arrays import Floats, Ints
from analysis.seeds import stream

MEASURES = ("weighted_tau", "kendall_tau", "top1", "top3", "topk", "weighted_tau_product", "spent")
# Top-k recovery is also tracked at every twentieth of the budget, to find how much it needs.
SEARCH_GRID = tuple(step / 20 for step in range(1, 21))


def play(planner: Planner, answers: Floats, rng: np.random.Generator) -> Cells:
    """The cells that a policy rates, in order, until it has reached its budget or passed it.

    A budget only cuts this sequence short, so one play serves every smaller budget too, unless the
    policy eliminates.
    """
    policy, state = planner.policy, State.empty(answers.shape)
    left = allowance(planner.budget, planner.costs, len(answers))
    batches: list[Cells] = []
    while left > 0 and state.room.any():
        if not batches:
            cells = planner.plan(state, int(state.shortfall(policy.warm_up).sum()), rng)
        elif policy.name == "oracle":
            cells = state.hand_out(_foreseen(planner, state, answers))
        elif policy.steers_by_each_rating:
            cells = planner.plan(state, int(left / planner.costs.min()) + 1, rng, answers)
        else:
            cells = planner.plan(state, round_size(state), rng)
        state.record(cells, answers[cells])
        left -= planner.costs[cells.items].sum()
        batches.append(cells)
    return Cells.joined(batches)


def _foreseen(planner: Planner, state: State, answers: Floats) -> Ints:
    from analysis.allocation import oracle

    truth = levels(answers.mean(axis=1))
    weights = planner.rank_weights[np.argsort(np.argsort(-truth, kind="stable"))]
    picks = np.empty(state.room.sum(), dtype=np.int64)
    oracle.pick(answers, answers.mean(axis=1), weights, state.counts.copy(), picks)
    return picks


@dataclass(frozen=True, eq=False)
class Trial:
    """Called with a trial's number, gives `grid` × (`MEASURES`, then each model's ratings).

    In a trial every policy meets the same order of items, and the same order of models, which
    breaks ties. The taus are NaN at the points of `grid` that are not among `budgets`.
    """

    values: Floats
    costs: Floats
    priorities: Floats
    policy: Policy
    rank_weights: Floats
    budgets: tuple[float, ...]
    top: int
    seed: int

    @property
    def grid(self) -> list[float]:
        return sorted({*self.budgets, *((1.0,) if self.policy.eliminates else SEARCH_GRID)})

    def __call__(self, trial: int) -> Floats:
        shuffle = stream(self.seed, "allocation", trial)
        items = shared_order(self.priorities, shuffle.permutation(len(self.costs)))
        models = shuffle.permutation(len(self.values))
        answers = self.values[np.ix_(models, items)]
        plays = [[budget] for budget in self.grid] if self.policy.eliminates else [self.grid]
        rows = []
        for budgets in plays:
            planner = Planner(
                self.policy, self.rank_weights, self.costs[items], budgets[-1], self.top
            )
            cells = play(planner, answers, stream(self.seed, "policy", self.policy.name, trial))
            rows += self._judge(planner, answers, cells, budgets)
        measures, counts = np.hsplit(np.array(rows), [len(MEASURES)])
        return np.hstack([measures, counts[:, np.argsort(models)]])

    def _judge(
        self, planner: Planner, answers: Floats, cells: Cells, budgets: list[float]
    ) -> list[Floats]:
        truth, state = levels(answers.mean(axis=1)), State.empty(answers.shape)
        spent = np.append(0, planner.costs[cells.items].cumsum())
        tops = np.minimum([1, 3, self.top], len(truth)) - 1
        rows, start = [], 0
        for budget in budgets:
            stop = int(spent.searchsorted(allowance(budget, self.costs, len(truth)), "right")) - 1
            paid = cells.part(start, stop)
            state.record(paid, answers[paid])
            estimate, start = levels(planner.estimate(state).means), stop
            added, multiplied, kendall = (
                taus(truth, estimate, self.rank_weights) if budget in self.budgets else [np.nan] * 3
            )
            share = spent[stop] / (self.costs.sum() * len(truth))
            measures = [added, kendall, *recovered(truth, estimate)[tops], multiplied, share]
            rows.append(np.append(measures, state.rated.sum(axis=1)))
        return rows
