"""Tables and lists that hold something other than per-item scores."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.readers.files import PathText, decode, read_text, shown
from analysis.readers.labels import tidy
from analysis.readers.tabular.long import without_totals
from analysis.readers.tabular.sources import read_sheet
from analysis.readers.tabular.vocabulary import SYNONYMS
from analysis.tables import unguard_cell

Synonyms = Mapping[str, Sequence[str]]


def read_table(
    source: PathText | pd.DataFrame,
    *,
    required: Synonyms,
    optional: Synonyms = MappingProxyType({}),
    numbers: Collection[str] = (),
    allow_empty: bool = False,
) -> pd.DataFrame:
    """The named columns of a table, however it was saved.

    `required` and `optional` map each wanted name to other names that it may have; the usual ones
    for model, item, score and the like are known. Columns in `numbers` are floats with NaN for
    blanks, and the rest are text. Rows of totals are left out. The index holds line numbers, and
    `attrs` the source's `name` and any `notes`.
    """
    wanted = {
        name: (name, *others, *SYNONYMS.get(name, ()))
        for name, others in {**required, **optional}.items()
    }
    if allow_empty and is_blank(source):
        source = pd.DataFrame(columns=list(required))
    sheet = read_sheet(source, names=[name for names in wanted.values() for name in names])
    columns = {name: sheet.require(*wanted[name]) for name in required}
    for name in optional:
        if (column := sheet.find(*wanted[name])) is not None and column not in columns.values():
            columns[name] = column
    keys = {name: columns[name] for name in required if name not in numbers}
    sheet, _ = without_totals(sheet, keys)
    if not (len(sheet) or allow_empty):
        raise InputError(f"{sheet.name}: the table has no rows.")
    table = pd.DataFrame(
        {
            name: sheet.numbers(column) if name in numbers else np.array(sheet.text(column), object)
            for name, column in columns.items()
        },
        index=pd.Index(sheet.lines, name=sheet.row_word),
    )
    table.attrs.update(name=sheet.name, notes=sheet.notes)
    return table


def read_names(path: PathText) -> list[str]:
    """The names in a file: one on each line, or a JSON list. Blank lines are skipped."""
    text, name = read_text(path), shown(Path(path))
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        lines = list(map(str, decode(text.encode(), list[str | int], name)))
    else:
        lines = text.replace("\r", "\n").split("\n")
    names = [unguard_cell(tidy(line)) for line in lines if not line.startswith("```")]
    if not any(names):
        raise InputError(f"{name}: the file is empty.")
    return list(filter(None, names))


def is_blank(source: PathText | pd.DataFrame) -> bool:
    """Whether this is an empty frame, or a file with nothing but white space."""
    if isinstance(source, pd.DataFrame):
        return source.empty
    path = Path(source)
    return path.is_file() and path.stat().st_size < 16 and not read_text(path).strip()
