"""`load_benchmarks`: one reported score per model and benchmark, with descriptions."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import pandas as pd

from analysis.balancing import BenchmarkTable, simulate_benchmarks
from analysis.errors import InputError, require_choice
from analysis.locations import DATA
from analysis.prose import counted, listed
from analysis.readers.annotations import Source, read_mapping
from analysis.readers.benchmark_layouts import BENCHMARK, DETAILS, reported_scores
from analysis.readers.catalogue import catalogue_path, credited
from analysis.readers.files import decode, plain_name, read_text, shown
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.sources import read_sheet
from analysis.readers.tabular.vocabulary import key
from analysis.scores import Origin, Scores

PUBLIC = "benchmark-matrix"
MOST_CELLS = 25_000_000
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class _Benchmark(msgspec.Struct):
    id: str
    description: str | None = None
    category: str | None = None
    lower_is_better: bool | None = None


class _Score(msgspec.Struct):
    model_id: str
    benchmark_id: str
    score: float | None


class _Matrix(msgspec.Struct):
    scores: list[_Score]
    benchmarks: list[_Benchmark] = []


def load_benchmarks(
    source: Source = "simulated",
    *,
    descriptions: Source | Mapping[str, str] | None = None,
    lower_is_better: Iterable[str] = (),
) -> BenchmarkTable:
    """A table for `balance`, from "simulated", "benchmark-matrix", a file or a DataFrame.

    A table is long (model, benchmark, score), or has a row per model or per benchmark.
    `descriptions` is a mapping, or a table of benchmark and description; it overrides the table's
    own. `lower_is_better` names benchmarks, beside any that a column of that name marks.
    """
    name = source if isinstance(source, str) else None
    if name == "simulated":
        table = simulate_benchmarks()
    elif name == PUBLIC:
        table = _public()
    else:
        table = _tabulated(_sheet(source))
    lower = [lower_is_better] if isinstance(lower_is_better, str) else list(lower_is_better)
    for benchmark in lower:
        require_choice("benchmark", benchmark, table.scores.items)
    table = replace(table, lower_is_better=table.lower_is_better.union(lower))
    return table if descriptions is None else _described(table, descriptions)


def _public() -> BenchmarkTable:
    table = _tabulated(_sheet(catalogue_path(PUBLIC)))
    note = "The source has no descriptions, so ours are used. They are model-labelled."
    scores = credited(table.scores, PUBLIC).noting(*table.scores.notes, note)
    return _described(replace(table, scores=scores), DATA / "benchmark-descriptions.csv")


def _sheet(source: Source) -> Sheet:
    """Any table, or JSON with lists of `scores` and `benchmarks`."""
    if not isinstance(source, pd.DataFrame) and plain_name(Path(source)).suffix.lower() == ".json":
        text, name = read_text(path := Path(source).expanduser()), shown(path)
        if text.lstrip().startswith("{") and re.search(r'"scores"\s*:\s*\[', text):
            matrix = decode(text.encode(), _Matrix, name)
            about = {entry.id: msgspec.structs.astuple(entry)[1:] for entry in matrix.benchmarks}
            rows = [
                (*msgspec.structs.astuple(s), *about.get(s.benchmark_id, (None,) * 3))
                for s in matrix.scores
            ]
            header = [*_Score.__struct_fields__, *_Benchmark.__struct_fields__[1:]]
            return replace(read_sheet(pd.DataFrame(rows, columns=header)), name=name)
    return read_sheet(source, names=BENCHMARK)


def _tabulated(sheet: Sheet) -> BenchmarkTable:
    cells, notes = reported_scores(sheet)
    models, benchmarks = cells["model"].unique(), cells["benchmark"].unique()
    if len(models) * len(benchmarks) > MOST_CELLS:
        raise InputError(
            f"{sheet.name}: {len(models):,} models × {len(benchmarks):,} benchmarks is over the "
            f"limit of {MOST_CELLS:,} cells."
        )
    details = {role: _per_benchmark(sheet, cells, role) for role in DETAILS}
    reports = cells.groupby(["model", "benchmark"])["score"]
    distinct = reports.nunique()
    if differing := list(map(" on ".join, distinct.index[distinct > 1])):
        count = counted(len(differing), "score")
        notes += (f"Averaged the differing reports of {count}: {listed(differing)}.",)
    values = reports.mean().unstack().loc[models, benchmarks].to_numpy()
    scores = Scores(values, list(models), list(benchmarks), origin=Origin(sheet.name), notes=notes)
    lower = {name for name, text in details["lower_is_better"].items() if _is_yes(sheet, text)}
    lower |= {
        name for name, text in details["higher_is_better"].items() if not _is_yes(sheet, text)
    }
    texts = [details["description"].get(name, "") for name in benchmarks]
    categories = [details["category"].get(name, "") for name in benchmarks]
    return BenchmarkTable(replace(scores, groups=categories), texts, frozenset(lower))


def _per_benchmark(sheet: Sheet, cells: pd.DataFrame, role: str) -> dict[str, str]:
    """What the rows say about each benchmark. They may say it once, or repeat it."""
    if role not in cells:
        return {}
    said = cells[cells[role] != ""].drop_duplicates(["benchmark", role])
    if len(second := said[said["benchmark"].duplicated()]) and role != "category":
        cell = second.iloc[0]
        raise InputError(
            f"{sheet.place(cell['row'])}: {cell['benchmark']} has a second {role}, "
            f"{cell[role][:60]!r}. Keep one, or give each its own benchmark name."
        )
    return dict(zip(said["benchmark"], said[role], strict=True))


def _is_yes(sheet: Sheet, text: str) -> bool:
    if text.lower() not in _YES_NO:
        raise InputError(f"{sheet.name}: whether lower is better must be yes or no, not {text!r}.")
    return _YES_NO[text.lower()]


def _described(table: BenchmarkTable, source: Source | Mapping[str, str]) -> BenchmarkTable:
    names, given = table.scores.items, source
    if not isinstance(given, Mapping):
        given = read_mapping(
            given,
            {"benchmark": (*BENCHMARK, "name", "id")},
            {"description": DETAILS["description"]},
        )
    texts = {key(name): str(text) for name, text in given.items()}
    if not any(key(name) in texts for name in names):
        raise InputError(
            f"The descriptions are of {listed(given, 3) or 'nothing'}, but "
            f"{table.scores.origin.name} has {listed(names, 3)}."
        )
    merged = [
        given.get(name) or texts.get(key(name), own)
        for name, own in zip(names, table.descriptions, strict=True)
    ]
    return replace(table, descriptions=merged)
