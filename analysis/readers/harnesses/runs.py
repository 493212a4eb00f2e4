"""`Run`: what one model scored on one task, in every measure that its log offers."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers.files import shown
from analysis.readers.tabular.numbers import BadCell, parse_numbers

CORPUS_METRIC = "is computed over the whole corpus, so its per-item values do not average to it"


class Measure(NamedTuple):
    metric: str
    filter: str = ""

    def __str__(self) -> str:
        return f"{self.metric} ({self.filter})" if self.filter else self.metric


@dataclass
class Column:
    """One measure on a run's items, with NaN where there is no score.

    `reported` is the harness's own mean. `refusal` says why the values cannot be used, which
    matters only if this measure is chosen; with `corpus`, the cause is the metric's nature.
    """

    values: Floats
    reported: float = math.nan
    lower_is_better: bool = False
    refusal: str = ""
    corpus: bool = False
    aliases: tuple[str, ...] = ()


@dataclass
class Run:
    """Arrays and lists of items' properties are aligned with `items`.

    `identity` holds settings that make a different model wherever they differ, such as a revision.
    `settings` may vary from task to task within a model, as the number of shots does. `questions`
    and `prompts` are fingerprints of content, 0 where unknown. `suites` are other names by which
    `--task` may pick the run. `errored` names the items on which the harness failed.
    """

    format: str
    path: Path
    model: str
    task: str
    items: Sequence[str]
    columns: dict[Measure, Column]
    primary: Measure | None = None
    split: str = ""
    started: datetime | None = None
    finished: bool = True
    identity: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    suites: Collection[str] = ()
    questions: Ints | None = None
    prompts: Ints | None = None
    groups: Sequence[str] | None = None
    confidences: Floats | None = None
    errored: Collection[str] = ()
    notes: list[str] = field(default_factory=list)


def fingerprints(contents: Iterable[str | None]) -> Ints:
    """Numbers that are equal for equal texts, within this process only."""
    return np.array([hash(content or "") for content in contents], dtype=np.int64)


def as_number(value: Any) -> float:
    """A logged score. Raises ValueError for anything that is not one finite number or absent."""
    if value is None:
        return math.nan
    try:
        number = parse_numbers([value])[0] if isinstance(value, str) else float(value)
    except (BadCell, TypeError, OverflowError):
        number = math.inf
    if math.isinf(number):
        raise ValueError(f"{str(value)[:40]!r}, which is not a number")
    return number


def column_of(items: Sequence[str], logged: Sequence[Any]) -> Column:
    """A column from one logged value for each item."""
    if set(map(type, logged)) == {float} and not np.isinf(values := np.array(logged)).any():
        return Column(values)
    values = np.full(len(items), np.nan)
    for position, value in enumerate(logged):
        try:
            values[position] = as_number(value)
        except ValueError as error:
            if isinstance(value, list | dict):
                return Column(values, refusal="holds several values for each item", corpus=True)
            return Column(values, refusal=f"gives item {items[position]} the score {error}")
    return Column(values)


def mean_of_repeats(items: Sequence[str], marks: Sequence[tuple[str, Any]]) -> Column:
    """A column from (item, logged value) pairs, averaged within each item."""
    positions = {item: position for position, item in enumerate(items)}
    column = column_of([item for item, _ in marks], [value for _, value in marks])
    scored = ~np.isnan(column.values)
    owners = np.array([positions[item] for item, _ in marks], dtype=np.intp)[scored]
    totals = np.bincount(owners, column.values[scored], minlength=len(items))
    counts = np.bincount(owners, minlength=len(items))
    column.values = np.divide(totals, counts, out=np.full(len(items), np.nan), where=counts > 0)
    return column


def repeats_note(counts: Iterable[int], what: str) -> list[str]:
    most = max(counts, default=0)
    return [f"Averaged up to {most} {what} within each item."] if most > 1 else []


def occurrences(labels: Iterable[str]) -> list[int]:
    """How many times each label has appeared before."""
    seen: Counter[str] = Counter()
    counts = []
    for label in labels:
        counts.append(seen[label])
        seen[label] += 1
    return counts


def conflict(path: Path, item: str) -> InputError:
    return InputError(f"{shown(path)}: item {item} has duplicate records with conflicting scores.")


def groups_from(records: Sequence[Mapping[str, Any]], name: str, path: Path) -> list[str]:
    """Each record's value of a field. A dot in `name` reaches into a nested record."""
    groups = []
    for record in records:
        value: Any = record
        for step in [name] if name in record else name.split("."):
            value = value.get(step) if isinstance(value, Mapping) else None
        groups.append("ungrouped" if value in (None, "") else str(value))
    if set(groups) == {"ungrouped"}:
        raise InputError(
            f"{shown(path)}: the items have no field {name!r} to group by. "
            f"They have {listed(records[0], 20) or 'no fields'}."
        )
    return groups


def parse_time(text: str, *patterns: str) -> datetime | None:
    """A time in ISO form or one of the patterns, taken as local if it names no zone."""
    for pattern in (None, *patterns):
        try:
            time = datetime.strptime(text, pattern) if pattern else datetime.fromisoformat(text)
            return time.astimezone()
        except (ValueError, OverflowError, OSError):
            continue
    return None


def time_in_name(stamp: str) -> datetime | None:
    """The time in the name of an lm-eval or lighteval file."""
    return parse_time(stamp.replace(":", "-"), "%Y-%m-%dT%H-%M-%S.%f", "%Y-%m-%dT%H-%M-%S")


STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"
