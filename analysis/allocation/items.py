"""What is known before any rating: the items, their costs and the order to take them in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError, require_choice
from analysis.prose import counted, listed
from analysis.scores import Scores

ORDERS = ("random", "difficulty", "utility")
SORTED_ITEMS = (
    "Items are sorted by {}, so a model's ratings are no random sample. The additive fit removes "
    "that bias only where scores really are additive."
)


@dataclass(frozen=True, eq=False)
class ItemList:
    """Item ids, with a task each where ids recur, and the user's own numbers for them.

    `cost` is what one rating of the item costs, in any unit. `difficulty` is higher for harder
    items and `utility` for more useful ones. Neither may come from the scores yet to be rated.
    """

    ids: Sequence[str]
    tasks: Sequence[str] | None = None
    cost: Floats | None = None
    difficulty: Floats | None = None
    utility: Floats | None = None
    name: str = "items"

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", tuple(map(str, self.ids)))
        for column, least in (("cost", 0), ("difficulty", -np.inf), ("utility", -np.inf)):
            if (given := getattr(self, column)) is None:
                continue
            numbers = np.array(given, dtype=float)
            if numbers.shape != (len(self.ids),):
                raise InputError(f"{self.name}: {column} needs one number for each item.")
            if (wrong := np.flatnonzero(~(np.isfinite(numbers) & (numbers > least)))).size:
                raise InputError(
                    f"{self.name}: every {column} must be a number{' above 0' * (least == 0)}, and "
                    f"that of item {self.ids[wrong[0]]} is not."
                )
            object.__setattr__(self, column, numbers)

    def matching(self, scores: Scores) -> "ItemList":
        """The entries for these scores' items, in their order."""
        by_task = bool(self.tasks and scores.tasks)
        keys = list(zip(self.tasks, self.ids, strict=True)) if self.tasks and by_task else self.ids
        known: dict[object, int] = {key: position for position, key in enumerate(keys)}
        wanted: Sequence[object] = scores.item_keys if by_task else scores.items
        if len(known) < len(keys) or len(set(wanted)) < len(wanted):
            raise InputError(f"{self.name}: item ids recur, so both tables need a task column.")
        labelled = zip(wanted, scores.item_labels, strict=True)
        if absent := [label for key, label in labelled if key not in known]:
            raise InputError(
                f"{self.name} lacks {counted(len(absent), 'item')} of {scores.origin.name}: "
                f"{listed(absent)}."
            )
        return self.take(np.array([known[key] for key in wanted]))

    def take(self, positions: Ints) -> "ItemList":
        columns = (self.cost, self.difficulty, self.utility)
        cost, difficulty, utility = (None if c is None else c[positions] for c in columns)
        ids = [self.ids[position] for position in positions.tolist()]
        tasks = self.tasks and [self.tasks[position] for position in positions.tolist()]
        return ItemList(ids, tasks, cost, difficulty, utility, self.name)

    @property
    def costs(self) -> Floats:
        return np.ones(len(self.ids)) if self.cost is None else self.cost

    def priorities(self, order: str) -> Floats:
        """Higher goes first: the hardest, or the most utility per cost. All 0 for `random`."""
        require_choice("item order", order, ORDERS)
        if order == "random":
            return np.zeros(len(self.ids))
        column: Floats | None = getattr(self, order)
        if column is None:
            raise InputError(f"Ordering by {order} needs an item list with a {order} column.")
        return column / self.costs if order == "utility" else column


def shared_order(priorities: Floats, shuffled: Ints) -> Ints:
    """Item positions by falling priority, with ties in the shuffled order."""
    return shuffled[np.argsort(-priorities[shuffled], kind="stable")]


@dataclass(frozen=True, eq=False)
class Campaign:
    """Ratings so far: `scores` has every model and item, with NaN where there is no rating.

    `skipped` marks the cells that were asked for and came back without a score.
    """

    scores: Scores
    items: ItemList
    skipped: Bools
