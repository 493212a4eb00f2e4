"""Every Eval Ever: `<uuid>_samples.jsonl`, beside its aggregate `<uuid>.json`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from analysis.readers.discovery import Found
from analysis.readers.files import plain_name, read_typed
from analysis.readers.harnesses.runs import (
    Column,
    Measure,
    Run,
    conflict,
    fingerprints,
    groups_from,
    mean_of_repeats,
    parse_time,
    repeats_note,
)
from analysis.readers.options import Options

_UNNAMED = "evaluation.score"


class _Score(Struct):
    score: Any = None


class _Line(Struct):
    model_id: str
    evaluation_name: str
    sample_id: int | str
    evaluation: _Score
    evaluation_result_id: str | None = None
    sample_hash: str | None = None
    error: Any = None
    metadata: dict[str, Any] | None = None


class _Result(Struct):
    evaluation_name: str = ""
    evaluation_result_id: str | None = None
    metric_config: dict[str, Any] = {}
    score_details: _Score = field(default_factory=_Score)


class _Aggregate(Struct):
    evaluation_results: list[_Result] = []
    evaluation_timestamp: Any = None
    eval_library: dict[str, Any] = {}


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("group_by")
    for found in files:
        path = found.path
        beside = path.with_name(plain_name(path).stem.removesuffix("_samples") + ".json")
        known = beside != path and beside.is_file()
        aggregate = read_typed(beside, _Aggregate) if known else _Aggregate()
        runs: dict[tuple[str, str], list[_Line]] = {}
        for line in found.records(_Line):
            runs.setdefault((line.model_id, line.evaluation_name), []).append(line)
        yield from (_run(path, lines, aggregate, options) for lines in runs.values())


def _run(path: Path, lines: list[_Line], aggregate: _Aggregate, options: Options) -> Run:
    task, by_id = lines[0].evaluation_name, {str(line.sample_id): line for line in lines}
    items, marks = list(by_id), _marks(lines, path)
    library = aggregate.eval_library.get("name")
    run = Run(
        # Each converter hashes samples in its own way, and runs are compared only within a format.
        f"every-eval-ever/{library}" if library else "every-eval-ever",
        path,
        lines[0].model_id,
        task,
        items,
        columns={},
        started=_time(aggregate.evaluation_timestamp),
        questions=fingerprints(line.sample_hash for line in by_id.values()),
        errored={str(line.sample_id) for line in lines if line.error},
    )
    for result, scores in marks.items():
        column = mean_of_repeats(items, [(item, score) for (item, _), score in scores.items()])
        _describe(column, task, result, aggregate)
        run.columns[Measure(_UNNAMED if result in (None, task) else str(result))] = column
        run.notes += repeats_note(Counter(item for item, _ in scores).values(), "epochs")
    if None in marks:
        run.notes.append("These records do not name their metric or split; check the means.")
    if options.group_by:
        records = [line.metadata or {} for line in by_id.values()]
        run.groups = groups_from(records, options.group_by, path)
    return run


def _marks(lines: list[_Line], path: Path) -> dict[str | None, dict[tuple[str, str], Any]]:
    """For each result id, the score of each (item, epoch). An errored sample has none."""
    marks: dict[str | None, dict[tuple[str, str], Any]] = {}
    for line in lines:
        mark = str(line.sample_id), str((line.metadata or {}).get("epoch"))
        score = None if line.error else line.evaluation.score
        scores = marks.setdefault(line.evaluation_result_id, {})
        if repr(scores.setdefault(mark, score)) != repr(score):
            raise conflict(path, mark[0])
    return marks


def _describe(column: Column, task: str, result_id: str | None, aggregate: _Aggregate) -> None:
    results = [
        result
        for result in aggregate.evaluation_results
        if result.evaluation_name == task and result_id in (None, result.evaluation_result_id)
    ]
    if len(results) == 1:
        config, reported = results[0].metric_config, results[0].score_details.score
        column.reported = reported if isinstance(reported, float) else math.nan
        column.lower_is_better = config.get("lower_is_better") is True
        column.aliases = tuple(str(config[n]) for n in ("metric_id", "metric_name") if n in config)


def _time(stamp: Any) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(stamp), UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return parse_time(str(stamp))
