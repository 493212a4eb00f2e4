"""Items chosen by their Fisher information: one static set, or adaptively for each model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import require_choice
from analysis.irt.adaptive import Examination, Tables
from analysis.irt.bank import ROUGH_TOLERANCE, ItemBank, calibrate
from analysis.irt.fitting import MODELS
from analysis.scores import Scores
from analysis.seeds import root_seed, stream

ABILITY_NODES = 32
QUARTILES = 4


@dataclass(frozen=True, eq=False)
class ModelledChoice:
    """p-IRT: the answers give an ability, which fills in the items that were not asked."""

    items: Ints
    bank: ItemBank

    def estimate(self, answers: Floats) -> Floats:
        abilities = self.bank.take(self.items).locate(answers)
        return self.bank.full_scores(abilities, self.items, answers)


@dataclass(frozen=True, eq=False)
class Greedy:
    """Nested subsets from one order, which is worked out only as far as it is needed."""

    bank: ItemBank
    upcoming: Iterator[int]
    order: list[int] = field(default_factory=list)

    def subset(self, size: int) -> ModelledChoice:
        self.order.extend(islice(self.upcoming, max(0, size - len(self.order))))
        return ModelledChoice(np.array(self.order[:size]), self.bank)


@dataclass(frozen=True)
class _FromBank:
    model: str = "2pl"

    def __post_init__(self) -> None:
        require_choice("IRT model", self.model, MODELS)


@dataclass(frozen=True)
class Fisher(_FromBank):
    """The static subset of Spagliardi et al. (arXiv:2606.20626): the least summed standard error.

    With `quartiles`, the four quarters of the items by difficulty take turns.
    """

    quartiles: bool = False

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Greedy:
        bank, posterior = calibrate(sources, self.model, tolerance=ROUGH_TOLERANCE)
        count = min(len(sources), ABILITY_NODES)
        nodes = np.quantile(
            posterior.models.mean[0], (np.arange(count) + 0.5) / count, method="hazen"
        )
        strata = difficulty_quartiles(bank) if self.quartiles else np.zeros(len(bank), dtype=int)
        return Greedy(bank, greedy_order(bank.information(nodes[:, None]), strata, rng))


def difficulty_quartiles(bank: ItemBank) -> Ints:
    difficulty = -bank.intercepts / np.maximum(bank.slopes[:, 0], 1e-6)
    return np.argsort(np.argsort(difficulty)) * QUARTILES // len(bank)


def greedy_order(information: Floats, strata: Ints, rng: np.random.Generator) -> Iterator[int]:
    """Each next item most lowers Σ 1/sqrt(1 + information so far) over abilities × items.

    The strata take turns, and ties fall at random.
    """
    shuffle = rng.permutation(len(strata))
    pools = [shuffle[strata[shuffle] == stratum] for stratum in np.unique(strata)]
    tables = [np.ascontiguousarray(information[:, pool], dtype=np.float32) for pool in pools]
    barred = [np.zeros(len(pool), dtype=np.float32) for pool in pools]
    total = np.ones((len(information), 1), dtype=np.float32)
    for turn in range(max(map(len, pools))):
        for pool, table, used in zip(pools, tables, barred, strict=True):
            if turn < len(pool):
                best = (used + (1 / np.sqrt(total + table)).sum(axis=0)).argmin()
                used[best] = np.inf
                total += table[:, best, None]
                yield int(pool[best])


@dataclass(frozen=True, eq=False)
class FixedLength:
    """An adaptive test that stops after `size` items."""

    tables: Tables
    seed: int
    size: int = 0

    def subset(self, size: int) -> "FixedLength":
        return FixedLength(self.tables, self.seed, size)

    def administer(self, ask: Callable[[Ints], Floats], models: int) -> Floats:
        examination = Examination(self.tables, models, self.size, stream(self.seed))
        for _ in range(self.size):
            items = examination.choose()
            examination.record(items, ask(items))
        return examination.full_scores()


@dataclass(frozen=True)
class Adaptive(_FromBank):
    """Each model's next item is among the five most informative at its estimated ability."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> FixedLength:
        bank = calibrate(sources, self.model, tolerance=ROUGH_TOLERANCE)[0]
        return FixedLength(Tables.of(bank), root_seed(rng))


FISHER = Fisher()
ADAPTIVE = Adaptive()
