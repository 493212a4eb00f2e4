"""Finding the table in a grid of cells: below any title, without blank rows and columns."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from analysis.arrays import Bools
from analysis.readers.labels import tidy
from analysis.readers.tabular.numbers import is_number
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import KNOWN, key

# How far down a header may be.
HEAD_ROWS = 60


def find_header(rows: Sequence[Sequence[str]], names: Collection[str] = ()) -> int:
    """The position of the header among a grid's first rows.

    It is the row with the most column names that we know, up to the third row that is as full as
    the table. One cell may be blank, as the corner above row names often is.
    """
    known = {name for name in KNOWN.union(map(key, names)) if not is_number(name)}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    enough = max(max(filled) - 1, min(max(filled), 2))
    full = [position for position, count in enumerate(filled) if count >= enough][:3]
    recognised = [len({key(cell) for cell in row} & known) for row in rows[: full[-1] + 1]]
    best = max(range(len(recognised)), key=recognised.__getitem__)
    if recognised[best] >= 2:
        return best
    if (corner := _narrow_header(rows, full[0])) is not None:
        return corner
    # Below a header with a blank corner, a row that starts with a known word is data.
    cornered = not rows[full[0]][:1] or not rows[full[0]][0].strip()
    titled = (p for p in full if recognised[p] and filled[p] == max(filled))
    return next((p for p in titled if not (cornered and any(map(is_number, rows[p])))), full[0])


def _narrow_header(rows: Sequence[Sequence[str]], below: int) -> int | None:
    """The row above `below` if it is the header of one column beside unnamed row labels."""
    above = [cell.strip() for cell in rows[below - 1]] if below else []
    return below - 1 if len(above) == 2 and not above[0] and above[1] else None


def trimmed(sheet: Sheet) -> Sheet:
    """Without rows that are blank or repeat the header, and columns with no name or content."""
    header = [tidy(name) for name in sheet.header]
    kept = [c for c, name in enumerate(header) if name or not _reads(sheet.cells[c], "").all()]
    sheet = replace(sheet, header=[header[c] for c in kept], cells=[sheet.cells[c] for c in kept])
    if not kept:
        return sheet
    idle = _rows_reading(sheet, [""] * len(kept))
    if len(kept) > 1 and any(key(name) in KNOWN for name in sheet.header):
        idle |= _rows_reading(sheet, sheet.header)
    return sheet.take(~idle)


def _rows_reading(sheet: Sheet, texts: list[str]) -> Bools:
    matching = np.ones(len(sheet), dtype=bool)
    for cells, text in zip(sheet.cells, texts, strict=True):
        matching &= _reads(cells, text)
        if not matching.any():
            break
    return matching


def _reads(cells: object, text: str) -> Bools:
    same = pc.equal(cells, text) if text else pc.utf8_is_space(cells)
    matching: Bools = same.fill_null(not text).to_numpy(zero_copy_only=False)
    return matching
