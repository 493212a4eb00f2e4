"""An adaptive test of one model, driven by the user's own evaluation loop."""

from math import isfinite
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.irt.adaptive import (
    FEWEST_ITEMS,
    FINE_GRID,
    MOST_ITEMS,
    TARGET_SE,
    Examination,
    Grid,
    StoppingRule,
    Tables,
)
from analysis.irt.bank import ItemBank
from analysis.irt.fitting import IrtFit
from analysis.seeds import Seed, root_seed, stream


class Estimate(NamedTuple):
    """`score` is the model's estimated mean over the whole bank, on the reported scale."""

    items: int
    ability: float
    ability_se: float
    score: float


class AdaptiveSession:
    """Ask `next_item`, run it, `record` the score, and repeat until there is no next item.

    The test stops at a standard error of `target_se`, after at least `fewest` and at most `most`
    items, or when no informative item is left. `items` is a fit, its bank or its table of items.
    Recording the same answers in a new session gives the same estimate, so a test can be resumed.
    """

    def __init__(
        self,
        items: IrtFit | ItemBank | pd.DataFrame,
        *,
        target_se: float = TARGET_SE,
        fewest: int = FEWEST_ITEMS,
        most: int = MOST_ITEMS,
        grid: Grid = FINE_GRID,
        rng: Seed = 0,
    ) -> None:
        self.bank = _bank_of(items)
        self._rule = StoppingRule(target_se, fewest, most)
        self._positions = {label: position for position, label in enumerate(self.bank.labels)}
        draws = stream(root_seed(rng), "adaptive session")
        self._test = Examination(Tables.of(self.bank, grid), 1, len(self.bank), draws)
        self._offered: str | None = None
        self._history: list[tuple[str, float, Estimate]] = []

    @property
    def done(self) -> bool:
        exhausted = not (self.bank.informative & ~self._test.used[0]).any()
        return exhausted or bool(self._rule.met(self._test.asked, self._test.standard_errors())[0])

    def next_item(self) -> str | None:
        """The item to run now, the same until it is recorded or skipped; None once done."""
        if self.done:
            return None
        if self._offered is None:
            self._offered = self.bank.labels[int(self._test.choose()[0])]
        return self._offered

    def record(self, item: str, score: float) -> Estimate:
        """Take the score on any unused item, on the scale of the data (0 or 1, not points)."""
        position = self._unused(item)
        self._test.record(np.array([position]), np.array([self._checked(item, score)]))
        self._offered = None
        self._history.append((str(item), float(score), self.estimate()))
        return self._history[-1][-1]

    def skip(self, item: str) -> None:
        """Never offer this item again, as when it could not be run. It does not count as wrong."""
        self._test.used[0, self._unused(item)] = True
        self._offered = None

    def estimate(self) -> Estimate:
        test = self._test
        score = self.bank.scale.units.factor * float(test.full_scores()[0])
        error = float(test.standard_errors()[0])
        return Estimate(test.asked, float(test.abilities[0]), error, score)

    @property
    def table(self) -> pd.DataFrame:
        """Each answer so far, and the estimate after it."""
        rows = [(item, answer, *estimate) for item, answer, estimate in self._history]
        return pd.DataFrame(rows, columns=["item", "answer", *Estimate._fields])

    def _unused(self, item: str) -> int:
        if (position := self._positions.get(str(item))) is None:
            raise InputError(f"The bank has no item {item!r}.")
        if self._test.used[0, position]:
            raise InputError(f"Item {item} was already recorded or skipped.")
        return position

    def _checked(self, item: str, score: object) -> float:
        if not (isinstance(score, Real | np.bool_) and isfinite(value := float(score))):
            raise InputError(
                f"The score of item {item} must be a number, not {score!r}. "
                "Skip an item that has no score."
            )
        if self.bank.scale.units.points and not 0 <= value <= 1:
            raise InputError(f"The score of item {item} must be from 0 to 1, not {value:g}.")
        return value


def _bank_of(items: IrtFit | ItemBank | pd.DataFrame) -> ItemBank:
    if isinstance(items, pd.DataFrame):
        return ItemBank.from_table(items)
    if not isinstance(items, IrtFit | ItemBank):
        raise TypeError(f"Expected a fit, not {type(items).__name__}: call fit_irt first.")
    return items.bank if isinstance(items, IrtFit) else items
