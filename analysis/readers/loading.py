"""`load`: the one way in."""

import os
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.checks import scale_notes
from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers import wmt
from analysis.readers.catalogue import catalogue, catalogue_path, credited
from analysis.readers.discovery import (
    SUMMARY,
    TABLE,
    UNRELATED,
    Found,
    identify,
    nothing_to_read,
    search,
)
from analysis.readers.files import plain_name, shown
from analysis.readers.harnesses.assembly import read_logs
from analysis.readers.loaded import Loaded, join
from analysis.readers.options import Options, choose
from analysis.readers.tabular.scores import scores_of
from analysis.readers.tabular.sources import read_sheet
from analysis.scores import Origin, Scores
from analysis.simulation import simulate

SIMULATED = "simulated"


def load(source: Any = SIMULATED, **options: Any) -> Scores:
    """Per-item scores from any source, or from a list of sources joined by model and item id.

    A source is "simulated", the name of a public set, a table (CSV, TSV, Parquet, JSON Lines or
    xlsx; long or wide), a harness's log or folder, a DataFrame, an array of models × items, or
    `Scores`. What was chosen or set aside is in the result's `notes`. The options are:

    rows: "items" or "models", what a wide table's rows are.
    sheet: the sheet of a workbook.
    columns: a table's columns by role, such as `{"score": "f1"}`. The roles are model, item,
        score, task, group, repeat, confidence and family.
    task, metric, filter, data_split: which of these to take; names or globs, one or a list.
    run: among reruns, "latest" (the default), "all", "mean", or part of a file's path.
    group_by: the column, or the field of a log's items, that gives the groups.
    name_by: "file" or "folder", to name models by where their logs are.
    ids_file, item_count: all instances, or their number, for SWE-bench reports that lack them.
    ignore: models to leave out; names or globs.
    trust_ids: pair items by id even where their content differs between runs.
    lower_is_better: the direction of the scores, if the data does not give it or gives it wrong.
    """
    return read(source, Options.of(options)).scores


def is_built_in(name: object) -> bool:
    """Whether this is "simulated" or a public set. Such a name wins over a file's; `./` tells."""
    return isinstance(name, str) and (name == SIMULATED or name in catalogue())


def read(source: Any, options: Options) -> Loaded:
    """`load`, with what the logs say beyond the scores."""
    sources = list(source) if _is_list_of_sources(source) else [source]
    parts: list[Loaded] = []
    logs: dict[Path, Found] = {}
    with_logs, notes = [], []
    for one in sources:
        if not isinstance(one, str | PathLike) or is_built_in(one):
            parts.append(_part(_from_memory_or_name(one, options), options))
            continue
        files, skipped = _files(path := _existing(one))
        notes += skipped
        if files[0].kind == TABLE:
            parts += [_part(_from_table(found.path, options), options) for found in files]
        else:
            logs |= {found.path.resolve(): found for found in files}
            with_logs.append(_short_name(path))
    if logs:
        parts.append(read_logs(list(logs.values()), options, listed(dict.fromkeys(with_logs), 3)))
    loaded = join(parts)
    scores = _without_ignored(loaded.scores, options)
    options.require_all_used(scores.origin.name)
    if options.lower_is_better not in (None, scores.lower_is_better):
        scores = replace(scores, lower_is_better=bool(options.lower_is_better))
    if np.isnan(scores.values).all():
        raise InputError(f"{scores.origin.name}: every score is missing.")
    fresh = [note for note in (*notes, *scale_notes(scores)) if note not in scores.notes]
    return Loaded(scores.noting(*fresh), loaded.tallies)


def _is_list_of_sources(source: Any) -> bool:
    """A list of lists of numbers, or of vectors, is an array."""
    if not isinstance(source, list | tuple):
        return False
    if not source:
        raise InputError("The list of sources is empty.")
    kinds = (str, PathLike, Scores, pd.DataFrame)
    return any(isinstance(one, kinds) or getattr(one, "ndim", 0) == 2 for one in source)


def _existing(source: str | PathLike[str]) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path.expanduser raises on "~nobody"
    if not (os.fspath(source) and os.path.exists(path)):  # noqa: PTH110 - nor may long names raise
        nearest = get_close_matches(str(source).lower(), [SIMULATED, *catalogue()], n=1)
        public = [name for name, entry in catalogue().items() if not entry.holds]
        hint = f"Did you mean {nearest[0]}?" if nearest else f"Public sets: {listed(public, 7)}."
        raise InputError(f"{source}: there is no such file, folder or public set. {hint}")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{source}: not a regular file. Save a pipe's output to a file first.")
    return path


def _files(path: Path) -> tuple[list[Found], list[str]]:
    if path.is_dir():
        return search(path)
    found = identify(path)
    if found.kind == SUMMARY:
        raise nothing_to_read(path, has_summary=True)
    # A file that was named outright is a table, whatever its columns are called.
    return [replace(found, kind=TABLE) if found.kind == UNRELATED else found], []


def _short_name(path: Path) -> str:
    return shown(path) if not Path(shown(path)).is_absolute() and path.name else path.resolve().name


def _from_table(path: Path, options: Options) -> Scores:
    options.use("sheet")
    if path.name.endswith(wmt.SUFFIX):
        sheet = wmt.read_segment_scores(path)
    else:
        sheet = read_sheet(path, sheet=options.sheet, names=list(options.columns.values()))
    options.use("name_by")
    own = path.absolute().parent.name if options.name_by == "folder" else plain_name(path).stem
    return scores_of(sheet, options, _short_name(path), model=own)


def _from_memory_or_name(source: Any, options: Options) -> Scores:
    if isinstance(source, Scores):
        return source
    if isinstance(source, pd.DataFrame):
        return scores_of(read_sheet(source), options, "DataFrame", model="model")
    if not isinstance(source, str):
        return _from_array(source, options)
    if source == SIMULATED:
        return simulate()
    if (entry := catalogue()[source]).holds:
        raise InputError(f"{source} holds {entry.holds}, not per-item scores.")
    layout = replace(options, rows=entry.rows)
    return credited(scores_of(read_sheet(catalogue_path(source)), layout, source, source), source)


def _from_array(source: Any, options: Options) -> Scores:
    try:
        values = np.ma.filled(np.ma.asarray(source, dtype=np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Cannot load a {type(source).__name__} ({error}). Pass a name, a path, a DataFrame or "
            "an array of numbers."
        ) from None
    if values.ndim != 2:
        raise InputError(f"An array must be models × items, but its shape is {values.shape}.")
    values = values.T if options.rows == "items" else values
    models = [f"model-{row}" for row in range(len(values))]
    items = [str(column) for column in range(values.shape[1])]
    return Scores(values, models, items, origin=Origin("array", positional_ids=True))


def _part(scores: Scores, options: Options) -> Loaded:
    """A table's items of the chosen tasks, for which its groups stand in if it names none."""
    if options.task and (tasks := scores.tasks or scores.groups):
        options.use("task")
        chosen = set(choose("task", options.task, tasks, scores.origin.name))
        scores = replace(
            scores.take(items=[task in chosen for task in tasks]), inherited_units=None
        )
    return Loaded(scores)


def _without_ignored(scores: Scores, options: Options) -> Scores:
    if not options.ignore:
        return scores
    options.use("ignore")
    gone = choose("ignore", options.ignore, scores.models, scores.origin.name, "model")
    kept = scores.take(np.isin(scores.models, gone, invert=True))
    return replace(kept, inherited_units=None).noting(f"Left out {listed(gone)}, as asked.")
