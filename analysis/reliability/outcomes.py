"""What the trials of a study produced, before it is judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.reliability.agreement import Rankings
from analysis.reliability.design import Design
from analysis.reliability.trials import Entrant, chosen_items
from analysis.selection.protocol import AdaptiveChoice


class Cell(NamedTuple):
    """One row of a study's table."""

    method: str
    size: int
    truth: str


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`estimates` is methods × trials × sizes × targets, raw, with higher meaning better.

    `flipped` says that the user's own scores run the other way.
    """

    design: Design
    entrants: tuple[Entrant, ...]
    sizes: tuple[int, ...]
    estimates: Floats
    flipped: bool

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(entrant.name for entrant in self.entrants)

    @cached_property
    def _targets_and_truths(self) -> tuple[Ints, Floats]:
        targets, truths = [], []
        for trial in range(self.estimates.shape[1]):
            draw = self.design.draw(trial)
            targets.append(draw.targets)
            truths.append(self.design.true_scores(draw))
        return np.array(targets), np.array(truths)

    @property
    def targets(self) -> Ints:
        """Trials × targets, as positions in the scores."""
        return self._targets_and_truths[0]

    def part(self, methods: Sequence[str], size: int) -> Self:
        kept = [place for place, method in enumerate(self.methods) if method in methods]
        estimates = self.estimates[kept][:, :, [self.sizes.index(size)]]
        entrants = tuple(self.entrants[place] for place in kept)
        return replace(self, entrants=entrants, sizes=(size,), estimates=estimates)

    def cells(self) -> Iterator[Cell]:
        return (Cell(*cell) for cell in product(self.methods, self.sizes, self.design.truths))

    def rankings(self, cell: Cell) -> Rankings:
        truth = self._targets_and_truths[1][:, self.design.truths.index(cell.truth)]
        estimate = self.estimates[self.methods.index(cell.method), :, self.sizes.index(cell.size)]
        return Rankings.of_grid(self.targets, self._reported(truth), self._reported(estimate))

    def points(self, cell: Cell) -> pd.DataFrame:
        """Every target's true and estimated score in every trial."""
        rankings = self.rankings(cell)
        return pd.DataFrame(
            {
                **cell._asdict(),
                "trial": rankings.trial,
                "model": np.array(self.design.scores.models, dtype=object)[self.targets.ravel()],
                "full": rankings.truth,
                "micro": rankings.estimate,
            }
        )

    def picks(self, size: int) -> pd.DataFrame:
        """The items that each method chose in the first trial. Adaptive tests have no one set."""
        scores, draw = self.design.scores, self.design.draw(0)
        pool = pd.DataFrame(
            {
                "item": scores.item_labels,
                "group": scores.groups,
                "mean_score": self._reported(scores.values.mean(axis=0)),
            }
        )
        chosen = {"all items": pool.iloc[draw.seen]}
        for entrant in self.entrants:
            choice = entrant.fit(self.design, 0, draw).subset(size)
            if not isinstance(choice, AdaptiveChoice):
                items = chosen_items(choice, scores, draw, size, entrant.name)
                chosen[entrant.name] = pool.iloc[np.sort(items)]
        return pd.concat(chosen, names=["method"]).reset_index("method").reset_index(drop=True)

    def _reported(self, oriented: Floats) -> Floats:
        units = self.design.scores.units
        return units.factor * (units.flip(oriented) if self.flipped else oriented)
