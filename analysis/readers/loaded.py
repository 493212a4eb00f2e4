"""What a reader hands back, and how several such parts become one table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from analysis.arrays import Floats
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.scores import Origin, Scores

MOST_CELLS = 250_000_000

Label = TypeVar("Label")


@dataclass(frozen=True)
class Tally:
    """What a log says about one model on one task, beyond the scores. Means are raw."""

    model: str
    task: str
    metric: str
    harness_mean: float
    errored: frozenset[str]


@dataclass(frozen=True)
class Loaded:
    """Tallies hold models' means, so they travel beside `Scores` and never reach a selector."""

    scores: Scores
    tallies: tuple[Tally, ...] = ()


def blank_matrix(models: int, items: int, where: str) -> Floats:
    if models * items > MOST_CELLS:
        raise InputError(
            f"{where}: {models:,} models × {items:,} items is over the limit of {MOST_CELLS:,} "
            "cells. Check that an item has the same id for every model."
        )
    return np.full((models, items), np.nan)


def usable_confidences(values: Floats, confidences: Floats) -> tuple[Floats | None, list[str]]:
    """Confidences are kept only if every score has one, so that no analysis mixes the two."""
    lacking = int((np.isnan(confidences) & ~np.isnan(values)).sum())
    if np.isnan(confidences).all():
        return None, []
    if lacking:
        return None, [f"Confidences are not used: there is none for {counted(lacking, 'score')}."]
    if (confidences < 0).any() or (confidences > 1).any():
        return None, ["Confidences are not used: they do not all lie between 0 and 1."]
    return confidences, []


def join(parts: Sequence[Loaded]) -> Loaded:
    """One table from several, with models matched by name and items by (task, id)."""
    if len(parts) == 1:
        return parts[0]
    tables = _with_common_tasks([part.scores for part in parts])
    origin = _joint_origin(tables)
    models = _numbered(model for table in tables for model in table.models)
    keys = _numbered(key for table in tables for key in table.item_keys)
    values = blank_matrix(len(models), len(keys), origin.name)
    confidences = values.copy()
    for table in tables:
        cells = np.ix_([models[m] for m in table.models], [keys[k] for k in table.item_keys])
        _require_agreement(table, values[cells], tables)
        values[cells] = np.fmax(values[cells], table.values)
        if table.confidences is not None:
            confidences[cells] = np.fmax(confidences[cells], table.confidences)
    usable, notes = usable_confidences(values, confidences)
    groups = {k: g for t in tables for k, g in zip(t.item_keys, t.groups or (), strict=False)}
    families = {m: f for t in tables for m, f in zip(t.models, t.families or (), strict=False)}
    tasks = [task for task, _ in keys]
    grouped = bool(groups) or len(set(tasks)) > 1
    scores = Scores(
        values,
        models=list(models),
        items=[item for _, item in keys],
        tasks=tasks if any(tasks) else None,
        groups=[groups.get(key) or key[0] or "ungrouped" for key in keys] if grouped else None,
        families=[families.get(model, model) for model in models] if families else None,
        confidences=usable,
        lower_is_better=tables[0].lower_is_better,
        origin=origin,
        notes=(*dict.fromkeys(note for table in tables for note in table.notes), *notes),
    )
    return Loaded(scores, tuple(tally for part in parts for tally in part.tallies))


def _numbered(labels: Iterable[Label]) -> dict[Label, int]:
    return {label: number for number, label in enumerate(dict.fromkeys(labels))}


def _with_common_tasks(tables: list[Scores]) -> list[Scores]:
    """Give a table that names no tasks those of the others, by id or else by group and id."""
    known = {key for table in tables if table.tasks for key in table.item_keys}
    tasks_of: dict[str, list[str]] = {}
    for task, item in sorted(known):
        tasks_of.setdefault(item, []).append(task)

    def task_of(table: Scores, position: int) -> str:
        item, group = table.items[position], table.groups[position] if table.groups else ""
        candidates = [group] if (group, item) in known else tasks_of.get(item, [group])
        if len(candidates) > 1:
            raise InputError(
                f"{table.origin.name}: item {item} could belong to {listed(candidates)}. "
                "Add a task column."
            )
        return candidates[0]

    return [
        replace(table, tasks=[task_of(table, position) for position in range(table.shape[1])])
        if known and not table.tasks
        else table
        for table in tables
    ]


def _joint_origin(tables: list[Scores]) -> Origin:
    origins = [table.origin for table in tables]
    name = listed(dict.fromkeys(origin.name for origin in origins), 3)
    if unnamed := [origin.name for origin in origins if origin.positional_ids]:
        raise InputError(
            f"{unnamed[0]}: its items have only row positions, so they cannot be matched with "
            "another source's. Add an item column to it."
        )
    if len({table.lower_is_better for table in tables}) > 1:
        raise InputError(f"{name}: lower scores are better in some of these and worse in others.")
    metrics: dict[str, str] = {}
    for task, metric in (pair for origin in origins for pair in origin.metrics):
        if metrics.setdefault(task, metric) != metric:
            raise InputError(
                f"{name}: {task} is scored by {metrics[task]} in one and by {metric} in another. "
                "Choose with --metric and --filter."
            )
    formats = {origin.format for origin in origins} - {"table"} or {"table"}
    return Origin(
        name,
        credit=" ".join(dict.fromkeys(filter(None, (origin.credit for origin in origins)))),
        licence=listed(dict.fromkeys(filter(None, (origin.licence for origin in origins)))),
        format=formats.pop() if len(formats) == 1 else "mixed",
        simulated=any(origin.simulated for origin in origins),
        metrics=tuple(metrics.items()),
    )


def _require_agreement(table: Scores, earlier: Floats, tables: list[Scores]) -> None:
    if (clashes := np.argwhere(np.abs(earlier - table.values) > 1e-9)).size:
        row, column = clashes[0].tolist()
        model, key = table.models[row], table.item_keys[column]
        other = next(t for t in tables if model in t.models and key in t.item_keys)
        raise InputError(
            f"{table.origin.name}: {model} scores {table.values[row, column]:g} on item "
            f"{table.item_labels[column]}, but {earlier[row, column]:g} in {other.origin.name}. "
            "If these are different benchmarks, give each file a task column."
        )
