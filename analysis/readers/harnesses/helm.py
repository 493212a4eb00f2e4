"""HELM: run folders that hold `run_spec.json` and `per_instance_stats.json`."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from analysis.errors import InputError
from analysis.readers.discovery import Found
from analysis.readers.files import read_typed, shown
from analysis.readers.harnesses.runs import (
    Measure,
    Run,
    conflict,
    fingerprints,
    groups_from,
    mean_of_repeats,
    repeats_note,
)
from analysis.readers.options import Options

# HELM keeps each scenario's main metric in a schema that is not in the run folder.
_MAIN_METRICS = {
    "gsm": "final_number_exact_match",
    "legalbench": "quasi_exact_match",
    "math": "math_equiv_chain_of_thought",
    "narrative_qa": "f1_score",
    "natural_qa": "f1_score",
    "wmt_14": "bleu_4",
}
_BOOKKEEPING = re.compile(
    r"num_.*|training_.*|finish_reason_.*|inference_.*|batch_size|prompt_truncated|logprob|max_prob"
)
_SETTINGS = ("model_deployment", "max_train_instances", "temperature", "max_tokens")


class _Name(Struct):
    name: str
    split: str | None = None
    sub_split: str | None = None
    perturbation: Any = None


class _Stat(Struct):
    name: _Name
    mean: float | None = None


class _Record(Struct):
    instance_id: str
    stats: list[_Stat]
    train_trial_index: int = 0
    perturbation: Any = None


class _Spec(Struct):
    name: str
    adapter_spec: dict[str, Any]


# A split's scores: for each metric, each (item, trial) has one.
_Marks = dict[str, dict[tuple[str, int], float | None]]


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("group_by")
    for found in files:
        yield from _runs(found.path, options)


def _runs(path: Path, options: Options) -> Iterator[Run]:
    """A run for each split."""
    if not (spec := _beside(path, "run_spec.json", _Spec)) or "model" not in spec.adapter_spec:
        raise InputError(f"{shown(path)}: no run_spec.json beside it names the model.")
    records = read_typed(path, list[_Record])
    reported = {
        (stat.name.name, stat.name.split): stat.mean
        for stat in _beside(path, "stats.json", list[_Stat]) or []
        if not (stat.name.perturbation or stat.name.sub_split or stat.mean is None)
    }
    listing = _beside(path, "instances.json", list[dict[str, Any]]) or []
    instances = {str(entry.get("id")): entry for entry in listing if not entry.get("perturbation")}
    scenario, _, arguments = spec.name.partition(":")
    kept = [a for a in arguments.split(",") if not a.startswith(("model=", "model_deployment="))]
    for split, marks in _by_split(records, path).items():
        trials = {mark for scores in marks.values() for mark in scores}
        items = list(dict.fromkeys(record.instance_id for record in records))
        counts = Counter(item for item, _ in trials)
        items = [item for item in items if item in counts]
        run = Run(
            "helm",
            path,
            str(spec.adapter_spec["model"]),
            f"{scenario}:{','.join(kept)}".rstrip(":"),
            items,
            columns={},
            primary=_main_metric(scenario, spec, marks),
            split=split,
            settings={name: spec.adapter_spec.get(name) for name in _SETTINGS},
            suites={scenario},
            questions=fingerprints(_question(instances.get(item, {})) for item in items),
            notes=repeats_note(counts.values(), "few-shot trials"),
        )
        for metric, scores in marks.items():
            column = mean_of_repeats(items, [(item, mean) for (item, _), mean in scores.items()])
            column.reported = reported.get((metric, split), math.nan)
            run.columns[Measure(metric)] = column
        if any(record.perturbation for record in records):
            run.notes.append("Left out HELM's perturbed copies of items.")
        if options.group_by:
            fields = [_fields(instances.get(item, {}), kept) for item in items]
            run.groups = groups_from(fields, options.group_by, path)
        yield run


def _beside(path: Path, name: str, shape: Any) -> Any:
    return read_typed(other, shape) if (other := path.with_name(name)).is_file() else None


def _by_split(records: list[_Record], path: Path) -> dict[str, _Marks]:
    """An item may have several records, one for each class of metric."""
    splits: dict[str, _Marks] = {}
    for record in records:
        for stat in [] if record.perturbation else record.stats:
            if (
                stat.name.perturbation
                or stat.mean is None
                or _BOOKKEEPING.fullmatch(stat.name.name)
            ):
                continue
            scores = splits.setdefault(stat.name.split or "", {}).setdefault(stat.name.name, {})
            mark = record.instance_id, record.train_trial_index
            if repr(scores.setdefault(mark, stat.mean)) != repr(stat.mean):
                raise conflict(path, record.instance_id)
    if not splits:
        raise InputError(f"{shown(path)}: it holds only bookkeeping, and no scores.")
    return splits


def _main_metric(scenario: str, spec: _Spec, marks: _Marks) -> Measure | None:
    choices = str(spec.adapter_spec.get("method")).startswith("multiple_choice")
    metric = _MAIN_METRICS.get(scenario, "exact_match" if choices else "")
    return Measure(metric) if metric in marks else None


def _question(instance: dict[str, Any]) -> str | None:
    return str(given.get("text")) if isinstance(given := instance.get("input"), dict) else None


def _fields(instance: dict[str, Any], arguments: list[str]) -> dict[str, Any]:
    """What an item can be grouped by: its own fields, and the arguments in its run's name."""
    extra = instance.get("extra_data")
    named = {name: value for name, _, value in (a.partition("=") for a in arguments)}
    return {**named, **instance, **(extra if isinstance(extra, dict) else {})}
