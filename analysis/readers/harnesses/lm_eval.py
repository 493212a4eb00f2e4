"""lm-evaluation-harness: the files that `--log_samples` writes."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import Any

from msgspec import Struct, defstruct

from analysis.readers.discovery import Found
from analysis.readers.harnesses.lm_eval_confidence import confidences
from analysis.readers.harnesses.lm_eval_summary import Context, Summary, context_of
from analysis.readers.harnesses.runs import (
    CORPUS_METRIC,
    Column,
    Measure,
    Run,
    column_of,
    conflict,
    fingerprints,
    groups_from,
    occurrences,
    time_in_name,
)
from analysis.readers.options import Options

_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
_NOT_METRICS |= {"metrics", "doc_hash", "prompt_hash", "target_hash"}
_CORPUS = {"bleu", "chrf", "ter", "mcc", "bits_per_byte"}
_CORPUS |= {"perplexity", "word_perplexity", "byte_perplexity"}


class _Request(Struct, gc=False):
    arg_1: Any = None


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("group_by")
    summaries: dict[Path, Summary] = {}
    for found in files:
        context = context_of(found.path, summaries)
        metrics = _metric_names(found.first, context)
        shape = _line_shape(found.first, metrics, options)
        lines = found.records(shape)
        yield _run(found.path, context, lines, metrics, options)


def _metric_names(first: dict[str, Any], context: Context) -> tuple[str, ...]:
    """The metrics on a line, in the order of the task's configuration."""
    logged = [name for name in first if name not in _NOT_METRICS]
    if isinstance(first.get("metrics"), list):
        logged = [name for name in logged if name in first["metrics"]]
    configured = [name for name in context.summary.metrics(context.task) if name in logged]
    # Field names that need escaping in JSON cannot be decoded by name, and no task uses them.
    plain = [name for name in (*configured, *logged) if json.dumps(name)[1:-1] == name]
    return tuple(dict.fromkeys(plain))


def _line_shape(first: dict[str, Any], metrics: tuple[str, ...], options: Options) -> Any:
    responses = first.get("filtered_resps")
    choices = isinstance(responses, list) and all(isinstance(r, list) for r in responses)
    return _shape(
        metrics,
        choices=choices,
        texts=choices and isinstance(first.get("arguments"), dict),
        docs=bool(options.group_by) or "doc_hash" not in first,
    )


@cache
def _shape(metrics: tuple[str, ...], *, choices: bool, texts: bool, docs: bool) -> Any:
    """A type with only the fields that we need, so that the decoder skips the prompts."""
    fields: list[Any] = [("doc_id", int | str), ("filter", str | None, None)]
    fields += [(name, str | None, None) for name in ("doc_hash", "prompt_hash")]
    fields += [(f"metric_{number}", Any, None) for number in range(len(metrics))]
    names = {f"metric_{number}": metric for number, metric in enumerate(metrics)}
    if choices:
        fields += [("target", Any, None), ("filtered_resps", tuple[tuple[Any, ...], ...], ())]
    if texts:
        fields += [("arguments", dict[str, _Request] | None, None)]
    if docs:
        fields += [("doc", dict[str, Any], {})]
    return defstruct("Line", fields, rename=names, gc=False)


def _run(
    path: Path, context: Context, lines: list[Any], metrics: tuple[str, ...], options: Options
) -> Run:
    summary, task = context.summary, context.task
    blocks = _by_filter(lines, summary.filters(task))
    by_id = {line.doc_id: line for line in lines}
    ids = sorted(by_id) if set(map(type, by_id)) == {int} else list(by_id)
    items, documents = [sys.intern(str(i)) for i in ids], [by_id[i] for i in ids]
    columns = {}
    for name, block in blocks.items():
        aligned = _aligned(block, ids, len(metrics), path)
        for number, metric in enumerate(metrics):
            logged = [line and getattr(line, f"metric_{number}") for line in aligned]
            column = _described(column_of(items, logged), metric, name, context)
            columns[Measure(metric, "" if name == "none" else name)] = column
    run = Run(
        "lm-eval",
        path,
        context.model,
        task,
        items,
        columns,
        primary=next((measure for measure, c in columns.items() if not c.corpus), None),
        started=time_in_name(context.stamp),
        identity=context.identity,
        settings=summary.settings(task),
        suites=summary.suites(task),
        questions=fingerprints([line.doc_hash or _doc_hash(line) for line in documents]),
        prompts=fingerprints(map(attrgetter("prompt_hash"), documents)),
    )
    if options.group_by:
        run.groups = groups_from([line.doc for line in documents], options.group_by, path)
    if len(blocks) == 1 and hasattr(lines[0], "filtered_resps"):
        accuracy = next((c.values for m, c in columns.items() if m.metric == "acc"), None)
        run.confidences = confidences(documents, accuracy)
    return run


def _by_filter(lines: list[Any], configured: list[str]) -> dict[str, list[Any]]:
    """Old versions do not name the filter: a document's k-th line is its k-th filter."""
    names = [line.filter for line in lines]
    if None in names:
        turns = occurrences(str(line.doc_id) for line in lines)
        unnamed = [f"filter-{turn + 1}" for turn in range(max(turns) + 1)]
        known = configured or (unnamed if len(unnamed) > 1 else ["none"])
        names = [known[turn % len(known)] for turn in turns]
    blocks: dict[str, list[Any]] = {name: [] for name in (*configured, *dict.fromkeys(names))}
    for name, line in zip(names, lines, strict=True):
        blocks[name].append(line)
    return {name: block for name, block in blocks.items() if block}


def _aligned(block: list[Any], ids: list[Any], metrics: int, path: Path) -> list[Any]:
    """One line for each id, or None. Runs on several GPUs can log a document twice."""
    by_id = {line.doc_id: line for line in block}
    if len(by_id) < len(block) and metrics:
        scores = attrgetter(*(f"metric_{number}" for number in range(metrics)))
        for line in block:
            if repr(scores(line)) != repr(scores(by_id[line.doc_id])):
                raise conflict(path, line.doc_id)
    return list(map(by_id.get, ids))


def _described(column: Column, metric: str, filter_name: str, context: Context) -> Column:
    reported = context.summary.results.get(context.task, {}).get(f"{metric},{filter_name}")
    column.reported = reported if isinstance(reported, float) else math.nan
    directions = context.summary.higher_is_better.get(context.task) or {}
    column.lower_is_better = directions.get(metric) is False
    if metric in _CORPUS:
        column.refusal, column.corpus = CORPUS_METRIC, True
    elif metric == "bypass":
        column.refusal, column.corpus = "is a placeholder written by --predict_only", True
    return column


def _doc_hash(line: Any) -> str | None:
    """The hash that later versions log."""
    if not (doc := getattr(line, "doc", None)):
        return None
    text = json.dumps(doc, indent=2, ensure_ascii=False)
    return sha256(text.encode(errors="replace")).hexdigest()
