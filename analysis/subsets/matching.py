"""New models' answers to a subset's items. Items are joined by id, and missing is not wrong."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.scores import Scores
from analysis.subsets.export import HARNESSES
from analysis.subsets.record import Item, Linear, Record
from analysis.units import Units


def labels(record: Record) -> list[str]:
    """Each item's name for people, as `Scores.item_labels` gave it."""
    several = record.benchmark.tasks > 1
    return [f"{item.task}/{item.id}" if several else item.id for item in record.items]


def answers_to(record: Record, scores: Scores) -> Floats:
    """Models × the subset's items, oriented so that higher is better; NaN where there is none."""
    _require_comparable_ids(record, scores)
    _require_same_metrics(record, scores)
    places = np.array(_places(record, scores))
    where, benchmark = scores.origin.name, record.benchmark
    if (places < 0).all():
        tasks = {item.task for item in record.items if item.task}
        raise InputError(
            f"{where} holds none of the subset's items. The subset has "
            f"{listed(labels(record), 3)}{f' of {listed(sorted(tasks), 3)}' if tasks else ''}; the "
            f"results have {listed(scores.item_labels, 3)}"
            f"{f' of {listed(sorted(set(scores.tasks)), 3)}' if scores.tasks else ''}."
        )
    if isinstance(record.estimator, Linear) and record.estimator.uses_confidences:
        if scores.confidences is None:
            raise InputError(f"This {record.method} subset needs confidences; {where} has none.")
        return np.where(places < 0, np.nan, scores.confidences[:, places])
    answers = np.where(places < 0, np.nan, scores.values[:, places])
    if benchmark.points and not Units.of(answers).points:
        raise InputError(
            f"The subset was built from scores between 0 and 1, but {where} has scores from "
            f"{np.nanmin(answers):g} to {np.nanmax(answers):g}. Use the same metric and scale."
        )
    if scores.lower_is_better and not benchmark.lower_is_better:
        raise InputError(f"Lower scores are better in {where}, but not in the subset's benchmark.")
    return Units(benchmark.points).flip(answers) if benchmark.lower_is_better else answers


def _require_comparable_ids(record: Record, scores: Scores) -> None:
    benchmark, origin = record.benchmark, scores.origin
    whole = benchmark.positional_ids and scores.shape[1] >= benchmark.items
    if origin.positional_ids and not whole:
        raise InputError(
            f"{origin.name} has no item ids, and its {counted(scores.shape[1], 'item')} cannot be "
            "matched to the subset by position. Add an item column with the subset's ids."
        )
    if benchmark.positional_ids and origin.format in HARNESSES:
        raise InputError(
            f"The subset's ids are row numbers of {benchmark.name}, which need not be the ids in "
            f"{origin.name}. Build the subset from the harness's own logs."
        )


def _require_same_metrics(record: Record, scores: Scores) -> None:
    for task, metric in scores.origin.metrics:
        if (built_on := record.benchmark.metrics.get(task, metric)) != metric:
            raise InputError(
                f"The subset was built on {built_on} for {task}, but {scores.origin.name} was read "
                f"with {metric}. Choose the same with --metric, and --filter if there is one."
            )


def _places(record: Record, scores: Scores) -> list[int]:
    """Each item's column, or -1. Where only one side has tasks, an id must leave no doubt."""
    items = record.items
    if scores.tasks and items[0].task is not None:
        return _look_up([(item.task, item.id) for item in items], scores.item_keys)
    if record.benchmark.tasks > 1:
        if scores.groups:
            keys = list(zip(scores.groups, scores.items, strict=True))
            if max(places := _look_up([(item.task, item.id) for item in items], keys)) >= 0:
                return places
        return _look_up(labels(record), scores.items)
    _require_unambiguous(items, scores)
    places = _look_up([item.id for item in items], scores.items)
    return places if max(places) >= 0 else _look_up(labels(record), scores.item_labels)


def _require_unambiguous(items: Sequence[Item], scores: Scores) -> None:
    uses = Counter(scores.items)
    if repeated := [item.id for item in items if uses[item.id] > 1]:
        raise InputError(
            f"{scores.origin.name} has the ids {listed(repeated, 3)} in several tasks, and the "
            "subset names no task. Give the results of its task alone."
        )


def _look_up(wanted: Sequence[object], keys: Sequence[object]) -> list[int]:
    places = {key: place for place, key in enumerate(keys)}
    return [places.get(key, -1) for key in wanted]
