"""`Scores`, the one data shape."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from html import escape
from typing import Any, Self

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.units import Units, is_binary

Positions = Ints | Bools | Sequence[int] | None

SIMULATED = "This data is simulated: it describes no real model."


@dataclass(frozen=True)
class Origin:
    """Where scores came from. `positional_ids` means that item ids are only row numbers.

    `metrics` holds each (task, metric) that was read from a harness's logs.
    """

    name: str = "scores"
    credit: str = ""
    licence: str = ""
    format: str = ""
    simulated: bool = False
    positional_ids: bool = False
    metrics: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """An immutable models × items matrix of scores, with NaN where a model has no score.

    An item is its (task, id): `items` holds the ids, which may recur across `tasks`. `groups` are
    subtasks, one per item; `families` are one per model. `confidences` has the shape of `values`
    and holds the probability that a model gave the right answer. `notes` say what was chosen or
    set aside on the way here, and every result repeats them.
    """

    values: Floats
    models: Sequence[str]
    items: Sequence[str]
    tasks: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    families: Sequence[str] | None = None
    confidences: Floats | None = None
    lower_is_better: bool = False
    origin: Origin = Origin()
    notes: tuple[str, ...] = ()
    # Set on a part of a table, which must be reported on the scale of the whole.
    inherited_units: Units | None = None

    def __post_init__(self) -> None:
        for name in ("values", "confidences"):
            if (matrix := getattr(self, name)) is not None:
                object.__setattr__(self, name, _read_only(matrix))
        for name in ("models", "items", "tasks", "groups", "families"):
            if (labels := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(map(str, labels)))
        self._validate()

    def _validate(self) -> None:
        where, shape = self.origin.name, (len(self.models), len(self.items))
        if 0 in shape and self.inherited_units is None:
            raise InputError(f"{where}: there are no scores.")
        for name in ("values", "confidences"):
            if (matrix := getattr(self, name)) is not None and matrix.shape != shape:
                raise InputError(f"{where}: {name} has shape {matrix.shape}, not {shape}.")
        for name, length in (("tasks", shape[1]), ("groups", shape[1]), ("families", shape[0])):
            if (labels := getattr(self, name)) is not None and len(labels) != length:
                raise InputError(f"{where}: there are {len(labels)} {name}, not {length}.")
        if np.isinf(self.values).any():
            model, item = np.argwhere(np.isinf(self.values))[0]
            raise InputError(
                f"{where}: {self.models[model]} has an infinite score on item {self.items[item]}."
            )
        _require_distinct(where, "model", self.models)
        _require_distinct(where, "item", self.item_keys if self.tasks else self.items)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.models), len(self.items)

    @cached_property
    def item_keys(self) -> tuple[tuple[str, str], ...]:
        """Each item's (task, id), by which tables are joined. The task is '' without tasks."""
        return tuple(zip(self.tasks or [""] * len(self.items), self.items, strict=True))

    @cached_property
    def item_labels(self) -> tuple[str, ...]:
        """Each item's name for people: its id, after its task where there are several tasks."""
        if len(set(self.tasks or ())) < 2:
            return tuple(self.items)
        return tuple(f"{task}/{item}" for task, item in self.item_keys)

    @cached_property
    def group_codes(self) -> Ints:
        """Each item's group as 0, 1, … in order of group name; all 0 without groups."""
        if self.groups is None:
            return np.zeros(len(self.items), dtype=np.intp)
        return np.unique(np.array(self.groups, dtype=object), return_inverse=True)[1]

    @cached_property
    def units(self) -> Units:
        return self.inherited_units or Units.of(self.values)

    @cached_property
    def binary(self) -> bool:
        return is_binary(self.values)

    @cached_property
    def means(self) -> Floats:
        """Each model's raw mean over the items that it has; NaN if it has none."""
        present = ~np.isnan(self.values)
        with np.errstate(invalid="ignore"):
            means: Floats = self.values.sum(axis=1, where=present) / present.sum(axis=1)
        return means

    @cached_property
    def digest(self) -> str:
        """SHA-256 of everything that an analysis can depend on."""
        labels = (self.models, self.item_keys, self.groups, self.families)
        hashed = sha256(ascii((labels, self.lower_is_better, self.units.points)).encode())
        for matrix in (self.values, self.confidences):
            if matrix is not None:
                hashed.update(matrix.data)
        return hashed.hexdigest()

    @property
    def caveats(self) -> tuple[str, ...]:
        """What every result computed from these scores must say."""
        simulated = [SIMULATED] if self.origin.simulated else []
        direction = ["Lower scores are better."] if self.lower_is_better else []
        return (*simulated, self.units.note, *direction, *self.notes)

    def take(self, models: Positions = None, items: Positions = None) -> Self:
        """The part at these positions (or masks), as a copy that holds nothing of the rest."""
        rows = np.arange(self.shape[0])[slice(None) if models is None else np.asarray(models)]
        columns = np.arange(self.shape[1])[slice(None) if items is None else np.asarray(items)]

        def cut(matrix: Floats) -> Floats:
            part = matrix[np.ix_(rows, columns)]
            part.flags.writeable = False
            return part

        return replace(
            self,
            values=cut(self.values),
            confidences=None if self.confidences is None else cut(self.confidences),
            models=_pick(self.models, rows),
            families=self.families and _pick(self.families, rows),
            items=_pick(self.items, columns),
            tasks=self.tasks and _pick(self.tasks, columns),
            groups=self.groups and _pick(self.groups, columns),
            inherited_units=self.units,
        )

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes)) if notes else self

    def oriented(self) -> Self:
        """These scores with higher meaning better; `units.flip` maps a result back."""
        if not self.lower_is_better:
            return self
        flipped = self.units.flip(self.values)
        return replace(self, values=flipped, lower_is_better=False, inherited_units=self.units)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.models)

    def __repr__(self) -> str:
        groups = f" in {counted(len(set(self.groups)), 'group')}" if self.groups else ""
        return (
            f"{self.origin.name}: {counted(self.shape[0], 'model')} × "
            f"{counted(self.shape[1], 'item')}{groups}, {'0/1' if self.binary else 'graded'} scores"
        )

    def _repr_html_(self) -> str:
        caveats = "".join(f"<li>{escape(caveat)}</li>" for caveat in self.caveats)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(repr(self))}</p>'
            f"<ul>{caveats}</ul></div>"
        )


def _read_only(matrix: Any) -> Floats:
    frozen = isinstance(matrix, np.ndarray) and not matrix.flags.writeable and matrix.flags.owndata
    array = np.array(matrix, dtype=np.float64, order="C", copy=None if frozen else True)
    array.flags.writeable = False
    return array


def _pick(labels: Sequence[str], positions: Ints) -> list[str]:
    return [labels[position] for position in positions.tolist()]


def _require_distinct(where: str, what: str, labels: Sequence[Hashable]) -> None:
    if len(set(labels)) < len(labels):
        repeated: Iterable[Hashable] = (k for k, count in Counter(labels).items() if count > 1)
        raise InputError(f"{where}: the same {what} appears more than once: {listed(repeated)}.")
