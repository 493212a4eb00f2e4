"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from analysis.errors import InputError
from analysis.prose import counted
from analysis.readers.tabular.grid import HEAD_ROWS, find_header, trimmed
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import KNOWN, is_total, key
from analysis.tables import unguard_cell

_SEPARATORS = "\t;,|"
_HEAD_BYTES = 2_000_000
_FENCE = re.compile(r"\s*(```|~~~|#\s|\x1a|$)")


def parse_delimited(data: bytes, name: str, names: Collection[str] = ()) -> Sheet:
    """The table in UTF-8 text, whatever separates its fields. `names` helps to find the header."""
    if not data or data.isspace():
        raise InputError(f"{name}: the file is empty.")
    if _is_aligned_with_spaces(data):
        data = b"\n".join(b"\t".join(line.split()) for line in data.splitlines())
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    separator, rows = _split_head(head, name)
    top = find_header(rows, names)
    if f'{separator} "' in head and separator != "\t":
        data = re.sub(rf'([{separator}]) +"(?!")'.encode(), rb'\1"', data)
    header = _padded(rows[top], rows[top + 1 :], head)
    table, lines = _parse_body(data, name, separator, len(header), top + 1)
    header = [unguard_cell(cell.strip()) for cell in header]
    sheet = Sheet(name, header, table.columns, lines, "line", separator == ";", guarded=True)
    return trimmed(sheet)


def _is_aligned_with_spaces(data: bytes) -> bool:
    """Whether the header is known names between spaces, as in MQM files, whose rows mix in tabs."""
    header = b"".join(data[:500].strip().splitlines()[:1]).decode(errors="ignore")
    words = header.split()
    spaced = "\t" not in header or "mqm_avg_score" in words
    return spaced and len(words) > 2 and all(key(word) in KNOWN for word in words)


def _split_head(head: str, name: str) -> tuple[str, list[list[str]]]:
    """The separator that gives the most rows one width, and the first rows split by it."""
    splits, failure = {}, None
    for separator in [s for s in _SEPARATORS if s in head] or [","]:
        lines = io.StringIO(head, newline="")
        try:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            splits[separator] = list(islice(reader, HEAD_ROWS))
        except csv.Error as error:
            failure = error
    if not splits:
        raise InputError(f"{name}: not a table; a quotation mark may be unclosed ({failure}).")

    def regularity(separator: str) -> tuple[bool, int]:
        rows = splits[separator]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        named = any(len({key(cell) for cell in row[:50]} & KNOWN) > 1 for row in rows)
        return named, max(widths.values(), default=0)

    separator = max(splits, key=regularity)
    return separator, splits[separator]


def _padded(header: list[str], body: list[list[str]], text: str) -> list[str]:
    """The header at the width of the rows, where blank cells account for the difference."""
    rows = [row for row in body if len(row) > 1]
    if len(widths := {len(row) for row in rows}) != 1:
        return header
    width = widths.pop()
    if not any(cell.strip() for row in [header, *rows] for cell in row[min(width, len(header)) :]):
        return (header + [""] * width)[:width]
    # R's write.table quotes its names and leaves out the corner above the row names.
    if width == len(header) + 1 and text.startswith('"') and len({r[0] for r in rows}) == len(rows):
        return ["", *header]
    return header


def _parse_body(data: bytes, name: str, separator: str, width: int, above: int) -> tuple[Any, Any]:
    """The rows below the header as an Arrow table of text, and their line numbers."""
    data = data if data.endswith(b"\n") else data + b"\n"
    quoted = b'"' in data
    # Small blocks stay in the processor's cache, but a block must hold any one row.
    block = 2**20 if width < 100 and not quoted else 2**24
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        ragged.append(row)
        first = row.text.split(separator)[0].strip('" ')
        harmless = row.number <= above or _FENCE.match(row.text.strip(separator)) or is_total(first)
        return "skip" if harmless else "error"

    columns = [str(column) for column in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=columns, use_threads=False, block_size=block),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(_ragged_message(name, ragged, width, error)) from None
    lines = np.arange(1, len(table) + len(ragged) + 1, dtype=np.int32)
    lines = np.delete(lines, [row.number - 1 for row in ragged]) if ragged else lines
    if len(table) and (table.columns[-1][-1].as_py() or "").endswith("\n") and data.count(b'"') % 2:
        raise InputError(f"{name}, line {lines[-1]}: a quotation mark is never closed.")
    start = int(np.searchsorted(lines, above, side="right"))
    return table.slice(start), lines[start:]


def _ragged_message(name: str, ragged: list[Any], width: int, error: Exception) -> str:
    if not ragged:
        return f"{name}: not a table; a quotation mark may be unclosed ({str(error)[:80]})."
    row = ragged[-1]
    cause = (
        "The file may be cut short, or a quotation mark unclosed."
        if row.actual_columns < width
        else "A name or a decimal comma may need quotation marks."
    )
    return (
        f"{name}, line {row.number}: {row.text[:60]!r} has {counted(row.actual_columns, 'field')}, "
        f"but the header has {width:,}. {cause}"
    )
