"""lighteval, and the first Open LLM Leaderboard: `details_<task>_<time>.parquet`."""

import math
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct

from analysis.errors import InputError
from analysis.readers.discovery import Found
from analysis.readers.files import read_typed, shown
from analysis.readers.harnesses.runs import (
    CORPUS_METRIC,
    STAMP,
    Column,
    Measure,
    Run,
    column_of,
    fingerprints,
    groups_from,
    occurrences,
    time_in_name,
)
from analysis.readers.options import Options
from analysis.readers.tabular.sources import parquet_file

_DETAILS = re.compile(rf"(?:details_)?(?P<task>.+?)(?:_(?P<stamp>{STAMP}))?")
_CORPUS = re.compile(r".*perplexity|ppl|bits_per_byte|bleu|chrf.*|ter|mcc|.*f1_(macro|micro)")
_TOP_LEVEL_METRICS = ("acc", "acc_norm", "em", "f1", "mc1", "mc2")
_WANTED = ("metric", "metrics", "example", "choices", "doc.id", "doc.query", *_TOP_LEVEL_METRICS)


class _Results(Struct):
    results: dict[str, dict[str, Any]] = {}
    config_general: dict[str, Any] = {}
    config_tasks: dict[str, dict[str, Any]] = {}


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("group_by")
    for found in files:
        yield _run(found.path, options)


def _run(path: Path, options: Options) -> Run:
    named = _DETAILS.fullmatch(path.stem)
    task, stamp = (named["task"], named["stamp"] or "") if named else (path.stem, "")
    folder_name, summary = _summary(path.absolute(), stamp)
    rows = _rows(path, options)
    items = _ids(rows, path)
    metrics = [_metrics(row) for row in rows]
    declared = _declared_metrics(summary, task)
    columns = {
        Measure(name): _described(
            column_of(items, [row.get(name) for row in metrics]), name, task, summary
        )
        for name in dict.fromkeys([*(name for name in declared if name in metrics[0]), *metrics[0]])
    }
    usable = (m for m, column in columns.items() if m.metric in declared and not column.corpus)
    general = summary.config_general
    setup = _record(general.get("model_config"))
    run = Run(
        "lighteval",
        path,
        str(general.get("model_name") or folder_name),
        task,
        items,
        columns,
        primary=next(usable, None),
        started=time_in_name(stamp),
        identity={name: general.get(f"model_{name}", setup.get(name)) for name in ("sha", "dtype")}
        | {"revision": setup.get("revision")},
        settings=_record(setup.get("generation_parameters"))
        | {"system": setup.get("system_prompt")},
        suites=set(re.split(r"[|:]", task)[:-1]),
        questions=fingerprints(str(_record(row.get("doc")).get("query") or "") for row in rows),
    )
    if options.group_by:
        fields = [
            _record(_record(r.get("doc")).get("specific") or r.get("specifics")) for r in rows
        ]
        run.groups = groups_from(fields, options.group_by, path)
    return run


def _rows(path: Path, options: Options) -> list[dict[str, Any]]:
    wanted = [*_WANTED, *(["doc.specific", "specifics"] if options.group_by else [])]
    with parquet_file(path, shown(path)) as file:
        rows: list[dict[str, Any]] = file.read(wanted, use_threads=False).to_pylist()
    if not rows:
        raise InputError(f"{shown(path)}: the file has no rows.")
    return rows


def _summary(path: Path, stamp: str) -> tuple[str, _Results]:
    """The model's name by its folders, and its results file, which lies in a parallel tree."""
    model_folder = path.parent.parent if re.fullmatch(STAMP, path.parent.name) else path.parent
    places, name = [model_folder, path.parent], model_folder.name.removeprefix("details_")
    if root := next((folder for folder in model_folder.parents if folder.name == "details"), None):
        name = model_folder.relative_to(root).as_posix()
        places.append(root.with_name("results") / name)
    files = (place / f"results_{stamp}.json" for place in places)
    found = next(filter(Path.is_file, files), None)
    return name, read_typed(found, _Results) if found else _Results()


def _ids(rows: list[dict[str, Any]], path: Path) -> list[str]:
    """Rows are shuffled, so without an id an item is named after its content."""
    ids = [str(_record(row.get("doc")).get("id") or "") for row in rows]
    if not all(ids):
        texts = [row.get("example") or _record(row.get("doc")).get("query") for row in rows]
        if not all(texts):
            raise InputError(f"{shown(path)}: a row has neither an id nor a question.")
        contents = (
            ascii((text, row.get("choices"))) for text, row in zip(texts, rows, strict=True)
        )
        ids = [sha256(content.encode()).hexdigest()[:16] for content in contents]
    return [f"{i}#{turn + 1}" if turn else i for i, turn in zip(ids, occurrences(ids), strict=True)]


def _metrics(row: dict[str, Any]) -> dict[str, Any]:
    nested = _record(row.get("metric") or row.get("metrics"))
    return nested or {name: row[name] for name in _TOP_LEVEL_METRICS if name in row}


def _declared_metrics(summary: _Results, task: str) -> dict[str, dict[str, Any]]:
    config = summary.config_tasks.get(task) or summary.config_tasks.get(task.rpartition("|")[0], {})
    entries = config.get("metrics") or config.get("metric")
    records = map(_record, entries if isinstance(entries, list) else [])
    return {str(record.get("metric_name")): record for record in records}


def _described(column: Column, metric: str, task: str, summary: _Results) -> Column:
    reported = summary.results.get(task, {}).get(metric)
    column.reported = reported if isinstance(reported, float) else math.nan
    declared = _declared_metrics(summary, task).get(metric, {})
    column.lower_is_better = declared.get("higher_is_better") is False
    if _CORPUS.fullmatch(metric):
        column.refusal, column.corpus = CORPUS_METRIC, True
    return column


def _record(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
