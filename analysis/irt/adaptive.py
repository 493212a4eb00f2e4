"""Adaptive tests of many models in step, after ATLAS (Li et al., arXiv:2511.04689)."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError, Unsupported, require_between, require_count
from analysis.irt.bank import ItemBank, curves, fisher_weight

CANDIDATES = 5
TARGET_SE, FEWEST_ITEMS, MOST_ITEMS = 0.2, 30, 500


class Grid(NamedTuple):
    """Evenly spaced abilities from −`reach` to `reach`, on which the posterior is kept."""

    reach: float
    points: int


# ATLAS's grid is too coarse for a standard error under 0.15, and too short for the best models.
ATLAS_GRID = Grid(4, 33)
FINE_GRID = Grid(8, 161)


@dataclass(frozen=True)
class StoppingRule:
    """Stop at a standard error of `target_se`, after at least `fewest` and at most `most` items."""

    target_se: float
    fewest: int
    most: int

    def __post_init__(self) -> None:
        require_between("target_se", self.target_se)
        require_count("fewest", self.fewest)
        require_count("most", self.most)

    def met(self, asked: int, errors: Floats) -> Bools:
        return (asked >= self.most) | ((asked >= self.fewest) & (errors <= self.target_se))


@dataclass(frozen=True, eq=False)
class Tables:
    """What a bank says at each ability of a grid.

    An answer y adds y·`log_odds` + `log_wrong` (items × nodes) to the log posterior. `rankings` is
    nodes × items, the most informative first.
    """

    bank: ItemBank
    nodes: Floats
    log_odds: Floats
    log_wrong: Floats
    rankings: Ints

    @classmethod
    def of(cls, bank: ItemBank, grid: Grid = FINE_GRID) -> Self:
        if bank.dimensions > 1:
            raise Unsupported("An adaptive test needs a fit with one dimension.")
        if grid.points < 2 or not grid.reach > 0:
            raise InputError(f"A grid needs a positive reach and two points or more, not {grid}.")
        nodes = np.linspace(-grid.reach, grid.reach, grid.points)
        logits = bank.slopes * nodes + bank.intercepts[:, None]
        known, right = curves(logits, bank.guessing[:, None])
        information = fisher_weight(known, right) * bank.strengths[:, None]
        rankings = np.argsort(np.ascontiguousarray(-information.T), axis=1)
        say = bank.informative[:, None] / bank.scale.dispersion
        log_wrong = say * np.log(1 - right)
        return cls(bank, nodes, say * np.log(right) - log_wrong, log_wrong, rankings)


class Examination:
    """The state of several models' tests, each of at most `longest` items.

    An ability is the posterior mean under a standard normal prior, by the trapezoid rule.
    """

    def __init__(self, tables: Tables, models: int, longest: int, rng: np.random.Generator) -> None:
        from analysis.irt import stepping

        self._pick, self._average = stepping.pick, stepping.average
        self._tables, self._rng, self._rows = tables, rng, np.arange(models)
        self._edges = (tables.nodes[1:] + tables.nodes[:-1]) / 2
        self._log_weights = np.tile(-(tables.nodes**2) / 2, (models, 1))
        self._log_weights[:, [0, -1]] -= np.log(2)
        self._items = np.zeros((models, longest), dtype=np.intp)
        self._raw = np.zeros((models, longest))
        self.used = np.zeros((models, len(tables.bank)), dtype=bool)
        self.abilities = np.zeros(models)
        self.asked = 0
        self.worth_asking = int(tables.bank.informative.sum())

    @property
    def items(self) -> Ints:
        return self._items[:, : self.asked]

    @property
    def raw(self) -> Floats:
        return self._raw[:, : self.asked]

    def choose(self) -> Ints:
        """For each model, one of the five most informative unused items at its ability."""
        skips = (CANDIDATES * self._rng.random(len(self._rows))).astype(np.intp)
        nodes, items = self._edges.searchsorted(self.abilities), np.empty_like(self._rows)
        self._pick(self._tables.rankings, self.worth_asking, nodes, self.used, skips, items)
        return items

    def record(self, items: Ints, raw: Floats) -> None:
        tables = self._tables
        self._items[:, self.asked], self._raw[:, self.asked] = items, raw
        self.used[self._rows, items] = True
        self.asked += 1
        answers = tables.bank.scale.answers(raw).clip(0, 1)
        self._log_weights += answers[:, None] * tables.log_odds[items]
        self._log_weights += tables.log_wrong[items]
        self._average(self._log_weights, tables.nodes, self.abilities)

    def standard_errors(self, models: Bools | slice = slice(None)) -> Floats:
        """1/sqrt(1 + the information of the items so far, at the present ability)."""
        bank, items = self._tables.bank, self.items[models]
        logits = bank.slopes[items, 0] * self.abilities[models, None] + bank.intercepts[items]
        information = fisher_weight(*curves(logits, bank.guessing[items])) * bank.strengths[items]
        errors: Floats = (1 + information.sum(axis=1)) ** -0.5
        return errors

    def full_scores(self, models: Bools | slice = slice(None)) -> Floats:
        """The raw mean over the bank: scores on the items asked, and expected ones on the rest."""
        abilities = self.abilities[models, None]
        return self._tables.bank.full_scores(abilities, self.items[models], self.raw[models])
