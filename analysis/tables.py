"""Tables as text, CSV, JSON and HTML. Users' names stay text in each."""

import json
import math
import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from analysis.prose import rounded

# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# Text wider than this may wrap.
_LONG = 60
_NUMBER = re.compile(r"[<> ]*-?(\d[\d.,e+%-]*|inf)( to .*| or .*)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def guard_cell(cell: Any) -> Any:
    """Text that a spreadsheet will not run."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard_cell(cell: str) -> str:
    """The inverse of `guard_cell`, for reading our own CSV back."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def printable(text: str) -> str:
    """Text with control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def as_csv(table: pd.DataFrame) -> str:
    guarded = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool", "boolean"]):
        guarded[name] = table[name].map(guard_cell)
    return guarded.rename(columns=guard_cell).to_csv(index=False, lineterminator="\n")


def as_json(table: pd.DataFrame) -> str:
    """A list of rows. Missing and infinite values are null."""
    known = table.notna() & ~table.isin([math.inf, -math.inf])
    rows = table.astype(object).where(known, None).to_dict(orient="records")
    return json.dumps(rows, indent=1, ensure_ascii=False, allow_nan=False)


def as_text(table: pd.DataFrame, most_rows: int | None = None) -> str:
    shown = table.iloc[:most_rows]
    text = spelt(shown)
    columns = []
    for (name, cells), numeric in zip(text.items(), numeric_columns(text), strict=True):
        column = [str(name), *cells]
        width, pad = max(map(len, column)), str.rjust if numeric else str.ljust
        columns.append([pad(cell, width) for cell in column])
    lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    return "\n".join(lines) + _remainder(table, shown, "\n{}")


def as_html(table: pd.DataFrame, most_rows: int | None = 60) -> str:
    shown = table.iloc[:most_rows]
    text = spelt(shown)
    kinds = [
        "" if numeric else "text long" if widest > _LONG else "text"
        for numeric, widest in zip(numeric_columns(text), text.map(len).max(), strict=True)
    ]

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(kinds, map(escape, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} class="{k}">{cell}</{tag}>' for k, cell in pairs) + "</tr>"

    body = "\n".join(row("td", cells) for cells in text.itertuples(index=False))
    head = row("th", text.columns).replace("_", "_<wbr>")
    return (
        '<div class="mdad-table" style="overflow-x:auto">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
        f"{_remainder(table, shown, '<p><small>{}</small></p>')}"
    )


def spelt(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as the text that a person should see."""
    columns = [column.astype(object).map(_speller(column)) for _, column in table.items()]
    return pd.concat(columns, axis=1).rename(columns=_spell) if columns else table


def numeric_columns(text: pd.DataFrame) -> list[bool]:
    """Which columns of a spelt table are mostly numbers or intervals, to be set flush right."""
    columns = ([cell for cell in cells.iloc[:100] if cell] for _, cells in text.items())
    return [3 * sum(bool(_NUMBER.fullmatch(c)) for c in cells) >= len(cells) for cells in columns]


def _speller(column: "pd.Series[Any]") -> Callable[[Any], str]:
    """Numbers in one column share their decimal places, so that they line up."""
    if not is_float_dtype(column):
        return _spell
    sizes = np.abs(column.to_numpy(dtype=np.float64, na_value=np.nan))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    whole = np.allclose(sizes, sizes.round(), rtol=1e-9, atol=0)
    places = 0 if whole else int(np.clip(2 - np.floor(np.log10(np.median(sizes))), 0, 3))

    def spell(cell: Any) -> str:
        if pd.isna(cell) or 0 < abs(cell) < 5 * 10**-places:
            return _spell(cell)
        return f"{cell + 0.0:,.{places}f}"

    return spell


def _spell(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float | np.floating):
        return rounded(float(cell))
    return printable(str(cell))


def _remainder(table: pd.DataFrame, shown: pd.DataFrame, template: str) -> str:
    hidden = len(table) - len(shown)
    return template.format(f"… and {hidden:,} more rows") if hidden else ""
