"""Inspect AI: `.eval` archives and `.json` logs."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, field

from analysis.prose import counted
from analysis.readers.discovery import Found
from analysis.readers.files import Archive, open_archive, read_typed, shown
from analysis.readers.harnesses.runs import (
    Column,
    Measure,
    Run,
    fingerprints,
    groups_from,
    mean_of_repeats,
    parse_time,
    repeats_note,
)
from analysis.readers.options import Options

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_JOURNAL = re.compile(r"_journal/summaries/([0-9]{1,9})\.json")
# Summaries cut long inputs short, so only the start of an input is the same in every form of log.
_COMPARED_CHARACTERS = 1000


class _Score(Struct):
    value: Any = None


class _Sample(Struct):
    id: int | str
    epoch: int = 1
    input: Any = None
    metadata: dict[str, Any] | None = None
    scores: dict[str, _Score] | None = None
    error: Any = None


class _Result(Struct):
    name: str
    scorer: str = ""
    reducer: str | None = None
    metrics: dict[str, _Score] = {}


class _Results(Struct):
    scores: list[_Result] = []
    headline: dict[str, str | None] | None = None


class _Dataset(Struct):
    sample_ids: list[int | str] | None = None


class _Eval(Struct):
    task: str
    model: str
    created: str = ""
    task_args: dict[str, Any] | None = None
    model_args: dict[str, Any] | None = None
    model_generate_config: dict[str, Any] | None = None
    dataset: _Dataset = field(default_factory=_Dataset)


class _Plan(Struct):
    steps: list[dict[str, Any]] = []
    config: dict[str, Any] | None = None


class _Log(Struct):
    eval: _Eval
    status: str = "started"
    plan: _Plan = field(default_factory=_Plan)
    results: _Results | None = None
    samples: list[_Sample] | None = None


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("group_by")
    merged = {found.path.absolute().with_suffix(".shards") for found in files}
    for found in files:
        if merged.intersection(found.path.absolute().parents):
            continue
        if found.first:
            log = read_typed(found.path, _Log)
        else:
            with open_archive(found.path) as archive:
                log = _unpacked(archive)
        yield _run(found.path, log, options)


def _unpacked(archive: Archive) -> _Log:
    """The header and sample summaries; an unfinished run has them only in its journal."""
    finished = "header.json" in archive.members
    log = archive.read("header.json" if finished else "_journal/start.json", _Log)
    journal = {int(m[1]): m[0] for name in archive.members if (m := _JOURNAL.fullmatch(name))}
    parts = [journal[number] for number in sorted(journal)]
    if "summaries.json" in archive.members:
        parts = ["summaries.json"]
    log.samples = [sample for part in parts for sample in archive.read(part, list[_Sample])]
    return log


def _run(path: Path, log: _Log, options: Options) -> Run:
    # A retried sample is logged again, and the last record counts.
    samples = list({(str(s.id), s.epoch): s for s in log.samples or []}.values())
    by_id = {str(sample.id): sample for sample in samples}
    planned = list(map(str, log.eval.dataset.sample_ids or []))
    # The R package vitals lists positions here, whatever its samples' ids are.
    items = list(dict.fromkeys(planned)) if set(by_id) <= set(planned) else list(by_id)
    columns = _columns(samples, items, log.results or _Results())
    run = Run(
        "inspect",
        path,
        log.eval.model,
        log.eval.task,
        items,
        columns,
        primary=_headline(columns, log.results or _Results()),
        started=parse_time(log.eval.created),
        finished=log.status == "success",
        identity=log.eval.model_args or {},
        settings=_settings(log),
        suites={log.eval.task.rpartition("/")[2]},
        questions=fingerprints(_question(by_id.get(item)) for item in items),
        errored=set(by_id) - {str(sample.id) for sample in samples if not sample.error},
        notes=_notes(path, log, samples),
    )
    if options.group_by and columns:
        records = [(by_id[item].metadata if item in by_id else None) or {} for item in items]
        run.groups = groups_from(records, options.group_by, path)
    return run


def _columns(samples: list[_Sample], items: list[str], results: _Results) -> dict[Measure, Column]:
    """A column for each scorer, or for each key of a scorer that returns a dict."""
    marks: dict[tuple[str, str], list[tuple[str, Any]]] = {}
    for sample in samples:
        for scorer, score in (sample.scores or {}).items():
            parts = score.value if isinstance(score.value, dict) else {scorer: score.value}
            for name, value in parts.items():
                grade = _GRADES.get(value, value) if isinstance(value, str) else value
                marks.setdefault((scorer, name), []).append((str(sample.id), grade))
    uses = Counter(name for _, name in marks)
    columns = {}
    for (scorer, name), logged in marks.items():
        column = mean_of_repeats(items, logged)
        if column.refusal or not np.isnan(column.values).all():
            column.reported = _reported(results, scorer, name, column)
            column.aliases = (scorer, f"{scorer}.{name}")
            columns[Measure(name if uses[name] == 1 else f"{scorer}.{name}")] = column
    return columns


def _reported(results: _Results, scorer: str, name: str, column: Column) -> float:
    matching = [r for r in results.scores if r.name == name and r.scorer in (scorer, "")]
    for result in sorted(matching, key=lambda result: result.reducer not in (None, "mean")):
        for metric in ("accuracy", "mean"):
            if isinstance(value := result.metrics.get(metric, _Score()).value, float | int):
                # The R package vitals reports percentages.
                return value / 100 if value > 1 and not (column.values > 1).any() else value
    return math.nan


def _headline(columns: dict[Measure, Column], results: _Results) -> Measure | None:
    """The declared headline score; Inspect's own default is the first."""
    declared = results.headline or {}
    names = [f"{declared.get('scorer')}.{declared.get('score') or declared.get('scorer')}"]
    names += [f"{result.scorer or result.name}.{result.name}" for result in results.scores]
    preferred = (m for name in names for m, column in columns.items() if name in column.aliases)
    return next(preferred, next(iter(columns), None))


def _settings(log: _Log) -> dict[str, Any]:
    solvers = {"solver": "+".join(str(step.get("solver")) for step in log.plan.steps)}
    parameters = {
        f"{step.get('solver')}.{name}": value
        for step in log.plan.steps
        if isinstance(step.get("params"), dict)
        for name, value in step["params"].items()
    }
    generation = {**(log.plan.config or {}), **(log.eval.model_generate_config or {})}
    return {**solvers, **parameters, **generation, **(log.eval.task_args or {})}


def _question(sample: _Sample | None) -> str | None:
    """The start of the last message's text. Earlier messages are system prompts and examples."""
    content = sample and sample.input
    if isinstance(content, list) and content and isinstance(content[-1], dict):
        content = content[-1].get("content")
    if isinstance(content, list):
        texts = [part.get("text") for part in content if isinstance(part, dict)]
        # A summary holds "(Image)" where the sample holds the image.
        content = " ".join(
            t for t in texts if isinstance(t, str) and not re.fullmatch(r"\(\w+\)", t)
        )
    known = isinstance(content, str) and not content.startswith("attachment://")
    return str(content)[:_COMPARED_CHARACTERS] if known else None


def _notes(path: Path, log: _Log, samples: list[_Sample]) -> list[str]:
    notes = repeats_note(Counter(str(sample.id) for sample in samples).values(), "epochs")
    scored = {str(sample.id) for sample in samples if sample.scores}
    if lost := sum(bool(s.error) and not s.scores and str(s.id) in scored for s in samples):
        notes.append(f"Left out {counted(lost, 'errored epoch')} of {log.eval.model}.")
    if log.status != "success":
        notes.append(f"The run in {shown(path)} did not finish (status {log.status}).")
    results = (log.results or _Results()).scores
    if (reducers := {result.reducer or "mean" for result in results}) and "mean" not in reducers:
        notes.append(f"Inspect reduced epochs by {min(reducers)}; here they are averaged.")
    return notes
