"""A `Sheet` from a text file, a workbook, Parquet, JSON or a DataFrame."""

import io
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis.errors import InputError, require_choice
from analysis.prose import listed
from analysis.readers.files import PathText, as_utf8, decode, open_archive, read_bytes, shown
from analysis.readers.labels import tidy
from analysis.readers.tabular.delimited import parse_delimited
from analysis.readers.tabular.grid import HEAD_ROWS, find_header, trimmed
from analysis.readers.tabular.sheet import Sheet, spell, text_column
from analysis.readers.tabular.vocabulary import KNOWN, key

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
STARTS_AS_JSON = re.compile(rb'\s*(\{\s*("|\}|$)|\[\s*([\[{\]]|$))')
_UNREADABLE = {
    b"\x80": "a pickle, which is never opened because it can run code",
    b"\x93NUMPY": "a NumPy file; pass the array to analysis.load",
    b"version https://git-lfs": "a Git LFS pointer; fetch the data with `git lfs pull`",
    b"<!DOCTYPE": "a web page, not the data that it shows",
}


def read_sheet(
    source: PathText | pd.DataFrame, *, sheet: str | None = None, names: Collection[str] = ()
) -> Sheet:
    """The table in a file or DataFrame, recognised by its content.

    `sheet` picks a workbook's sheet. `names` are column names that help to find the header.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "DataFrame")
    path = Path(source).expanduser()
    data, name = read_bytes(path), shown(path)
    if data.startswith((ZIP, OLD_EXCEL)):
        return _from_workbook(path, data, sheet, names)
    if sheet is not None:
        raise InputError(f"{name}: --sheet applies only to a workbook.")
    if data.startswith(PARQUET):
        with parquet_file(data, name) as file:
            return _from_frame(file.read(use_threads=False).to_pandas(), name)
    for start, kind in _UNREADABLE.items():
        if data.startswith(start):
            raise InputError(f"{name}: this is {kind}.")
    data = as_utf8(data, name)
    if STARTS_AS_JSON.match(data):
        return _from_json(data, name)
    return parse_delimited(data, name, names)


@contextmanager
def parquet_file(source: bytes | Path, name: str) -> Iterator[Any]:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(io.BytesIO(source) if isinstance(source, bytes) else source) as f:
            yield f
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        cause = str(error).strip()[:120]
        raise InputError(f"{name}: the Parquet file is cut short or corrupt ({cause}).") from None


def _from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    if isinstance(frame.columns, pd.MultiIndex):
        raise InputError(f"{name}: the columns have several levels. Keep one, or use a long table.")
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    unnumbered = index.names != [None] or not index.equals(pd.RangeIndex(len(frame)))
    labels = [v for v in levels if unnumbered and (v.name is None or v.name not in frame.columns)]
    header = [*(level.name for level in labels), *frame.columns]
    cells = [*map(_from_values, labels), *(_from_values(column) for _, column in frame.items())]
    return Sheet(name, [tidy(spell(n)) for n in header], cells, np.arange(1, len(frame) + 1))


def _from_values(values: "pd.Series[Any] | pd.Index[Any]") -> Any:
    if values.dtype.kind in "biuf" and not isinstance(values.dtype, pd.SparseDtype):
        return pa.array(values.array, from_pandas=True)
    try:
        return pa.array(values.array, from_pandas=True).cast(pa.string())
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return text_column(
            [None if gone else v for v, gone in zip(values, values.isna(), strict=True)]
        )


def _from_json(text: bytes, name: str) -> Sheet:
    """Rows as JSON Lines or one array. A py-irt line gives a row for each response."""
    numbered = _json_rows(text, name)
    unit = "record" if text.lstrip().startswith(b"[") else "line"
    if numbered and all(isinstance(row.get("responses"), dict) for _, row in numbered):
        return _from_py_irt(numbered, name, unit)
    rows = [row for _, row in numbered]
    header = list(dict.fromkeys(field for row in rows for field in row))
    if len(header) * len(rows) > 100 * len(text):
        raise InputError(f"{name}: its records do not share their fields, so it is not a table.")
    cells = [text_column([row.get(field) for row in rows]) for field in header]
    lines = np.array([number for number, _ in numbered], dtype=np.intp)
    return Sheet(name, list(map(tidy, header)), cells, lines, unit)


def _json_rows(text: bytes, name: str) -> list[tuple[int, dict[str, Any]]]:
    if text.lstrip().startswith(b"["):
        return list(enumerate(decode(text, list[dict[str, Any]], name), 1))
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    if lines[0][1].strip() == b"{":
        return [(1, decode(text, dict[str, Any], name))]
    return [(n, decode(line, dict[str, Any], f"{name}, line {n}")) for n, line in lines]


def _from_py_irt(numbered: list[tuple[int, dict[str, Any]]], name: str, unit: str) -> Sheet:
    counts = [len(row["responses"]) for _, row in numbered]
    models = text_column([row.get("subject_id") for _, row in numbered])
    items = pd.Series([item for _, row in numbered for item in row["responses"]], dtype=object)
    scores = [score for _, row in numbered for score in row["responses"].values()]
    owner = np.repeat(np.arange(len(counts)), counts)
    cells = [models.take(owner), _from_values(items), _from_values(pd.Series(scores, dtype=object))]
    lines = np.array([number for number, _ in numbered])[owner]
    return Sheet(name, ["subject_id", "item", "score"], cells, lines, unit)


def _from_workbook(path: Path, data: bytes, wanted: str | None, names: Collection[str]) -> Sheet:
    name, grids = shown(path), _workbook_grids(path, data)
    if wanted is not None:
        require_choice(f"sheet of {name}", wanted, grids)
        grids = {wanted: grids[wanted]}
    sheets = {title: _from_grid(grid, name, names) for title, grid in grids.items() if any(grid)}
    if not sheets:
        raise InputError(f"{name}: the workbook is empty.")
    tables = [title for title, sheet in sheets.items() if len(sheet) and len(sheet.header) > 1]
    known = [title for title in tables if KNOWN.intersection(map(key, sheets[title].header))]
    chosen, *rivals = known or tables or list(sheets)[:1]
    if rivals:
        raise InputError(f"{name}: choose among {listed([chosen, *rivals], 20)} with --sheet.")
    if others := [title for title in sheets if title != chosen]:
        return sheets[chosen].noting(f"Read the sheet {chosen}, not {listed(others)} (--sheet).")
    return sheets[chosen]


def _workbook_grids(path: Path, data: bytes) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    if data.startswith(ZIP):
        with open_archive(path) as archive:
            for member in archive.members:
                archive.require_small(member)
    try:
        # Newer releases warn of a coming change to merged cells, which we do not use.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            return {
                title: book.get_sheet_by_name(title).to_python(skip_empty_area=False)
                for title in book.sheet_names
            }
    except CalamineError as error:
        raise InputError(
            f"{shown(path)}: not a workbook, or a corrupt one ({error}). Unpack any other archive."
        ) from None


def _from_grid(grid: list[list[Any]], name: str, names: Collection[str]) -> Sheet:
    head = [[spell(cell) for cell in row] for row in grid[:HEAD_ROWS]]
    top = find_header(head, names)
    body = grid[top + 1 :]
    cells = [text_column([row[column] for row in body]) for column in range(len(head[top]))]
    return trimmed(Sheet(name, head[top], cells, np.arange(len(body)) + top + 2))
