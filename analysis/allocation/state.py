"""All that a policy may know: the ratings so far, and which cells are still open."""

from typing import NamedTuple, Self

import numpy as np

from analysis.arrays import Bools, Floats, Ints


class Cells(NamedTuple):
    """Positions in a models × items table, in the order in which they are to be rated."""

    models: Ints
    items: Ints

    def part(self, start: int, stop: int) -> "Cells":
        return Cells(self.models[start:stop], self.items[start:stop])

    @staticmethod
    def joined(parts: "list[Cells]") -> "Cells":
        return Cells(*map(np.concatenate, zip(*parts, strict=True)))


class State:
    """A campaign in progress, with items in the shared order and higher scores better.

    A score enters only through `record`, so the state cannot hold an unrated one. `values` is 0
    and `rated` is 0 where there is no rating. `counts` is each model's ratings, including those
    handed out and not yet back, and `room` is how many more it can be given. No rating lies past
    the first `reach` items.
    """

    def __init__(self, closed: Bools) -> None:
        """No ratings yet. `closed` marks the cells that must never be handed out."""
        self.values: Floats = np.zeros(closed.shape)
        self.rated: Floats = np.zeros(closed.shape)
        self.counts: Ints = np.zeros(len(closed), dtype=np.int64)
        self.room: Ints = (~closed).sum(axis=1, dtype=np.int64)
        self.reach = 0
        self.lowest, self.highest = np.inf, -np.inf
        self._queues = np.argsort(~closed, axis=1, kind="stable")

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        return cls(np.zeros(shape, dtype=bool))

    @classmethod
    def of(cls, ratings: Floats, skipped: Bools) -> Self:
        """From a table with NaN where there is no rating."""
        rated = ~np.isnan(ratings)
        state = cls(rated | skipped)
        state.record(Cells(*np.nonzero(rated)), ratings[rated])
        state.counts += rated.sum(axis=1)
        return state

    @property
    def n_items(self) -> int:
        return int(self.values.shape[1])

    def hand_out(self, models: Ints) -> Cells:
        """Give each of these models, in turn, its earliest open item."""
        given = np.bincount(models, minlength=len(self.counts))
        turns = np.empty_like(models)
        turns[np.argsort(models, kind="stable")] = _turns(given)
        items = self._queues[models, self.n_items - self.room[models] + turns]
        self.counts += given
        self.room -= given
        return Cells(models, items)

    def record(self, cells: Cells, scores: Floats) -> None:
        self.values[cells] = scores
        self.rated[cells] = 1
        self.lowest = float(scores.min(initial=self.lowest))
        self.highest = float(scores.max(initial=self.highest))
        self.reach = max(self.reach, int(cells.items.max(initial=-1)) + 1)

    def shortfall(self, level: int) -> Ints:
        """How many more ratings would bring each model to `level`, as far as it has room."""
        return np.clip(level - self.counts, 0, self.room)

    def levelling(self, level: int, size: int) -> Ints:
        """Up to `size` models to rate, the least rated first, until all have `level` ratings."""
        wanted = np.minimum(self.shortfall(level), size)
        models = np.repeat(np.arange(len(wanted)), wanted)
        return models[np.argsort(self.counts[models] + _turns(wanted), kind="stable")[:size]]


def _turns(lengths: Ints) -> Ints:
    """0, 1, … within each of several runs: (2, 3) gives 0, 1, 0, 1, 2."""
    starts: Ints = np.repeat(lengths.cumsum() - lengths, lengths)
    return np.arange(len(starts)) - starts
