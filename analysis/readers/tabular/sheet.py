"""`Sheet`: a header and columns of cells, whatever file they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers.labels import Labels, tidy
from analysis.readers.tabular.numbers import BadCell, is_number, parse_numbers
from analysis.readers.tabular.vocabulary import key
from analysis.tables import unguard_cell

# A column with at least this share of numbers is a column of numbers that has bad cells.
_NUMERIC_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Sheet:
    """Each column is an Arrow array of text or of numbers. `lines` numbers the rows for people.

    `guarded` says that text may carry the apostrophe that `guard_cell` puts before a formula.
    """

    name: str
    header: list[str]
    cells: Sequence[Any]
    lines: Ints
    row_word: str = "row"
    decimal_comma: bool = False
    guarded: bool = False
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.name}, {self.row_word} {self.lines[row]}"

    @cached_property
    def _columns_by_key(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.header):
            columns.setdefault(key(name), []).append(column)
        return columns

    @cached_property
    def _labels(self) -> dict[int, Labels]:
        return {}

    def find(self, *synonyms: str) -> int | None:
        """The column with the first of these names that the sheet has, in any letter case."""
        for name in synonyms:
            if columns := self._columns_by_key.get(key(name)):
                exact = [column for column in columns if self.header[column] == name]
                if len(exact or columns) > 1:
                    raise InputError(f"{self.name}: more than one column is called {name}.")
                return (exact or columns)[0]
        return None

    def require(self, *synonyms: str, remedy: str = "") -> int:
        if (column := self.find(*synonyms)) is None:
            raise InputError(
                f"{self.name}: there is no {synonyms[0]} column. The columns are "
                f"{listed(map(repr, self.header), 12)}. {remedy}".strip()
            )
        return column

    def take(self, rows: Bools) -> Self:
        if rows.all():
            return self
        mask = pa.array(rows)
        return replace(self, cells=[c.filter(mask) for c in self.cells], lines=self.lines[rows])

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def labels(self, column: int) -> Labels:
        if column not in self._labels:
            raw = self._distinct(column)
            names = [tidy(name) for name in raw.names]
            names = list(map(unguard_cell, names)) if self.guarded else names
            self._labels[column] = raw.renamed(names)
        return self._labels[column]

    def text(self, column: int) -> list[str]:
        return self.labels(column).tolist()

    def numbers(self, column: int) -> Floats:
        """The column's values, with NaN for blanks."""
        if not self._is_repetitive(column) and (plain := self._plain_numbers(column)) is not None:
            return plain
        texts = self._distinct(column)
        try:
            values = parse_numbers(texts.names, decimal_comma=self.decimal_comma)
        except BadCell as bad:
            row = int(np.argmax(texts.codes == bad.position))
            raise InputError(
                f"{self.place(row)}, column {self.header[column] or column + 1}: "
                f"{texts[row][:60]!r} {bad.cause}."
            ) from None
        return np.array(values, dtype=np.float64)[texts.codes]

    def is_numeric(self, column: int) -> bool:
        """Whether the column is meant to hold numbers, though some cells may be bad."""
        if self._plain_numbers(column) is not None:
            return True
        texts = self._distinct(column)
        verdicts = [is_number(text) for text in texts.names]
        counts = np.bincount(texts.codes, minlength=len(verdicts))
        numbers, words = (counts[[v is kind for v in verdicts]].sum() for kind in (True, False))
        return bool(numbers >= _NUMERIC_SHARE * (numbers + words))

    def _is_repetitive(self, column: int) -> bool:
        """Whether it is quicker to parse each distinct text once, as with a million 0s and 1s."""
        cells = self.cells[column]
        return len(cells) > 10**5 and cells.type == pa.string() and len(cells[:1000].unique()) < 20

    def _plain_numbers(self, column: int) -> Floats | None:
        try:
            cast = self.cells[column].cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return None
        values: Floats = cast.to_numpy(zero_copy_only=False)
        return None if np.isinf(values).any() else values

    def _distinct(self, column: int) -> Labels:
        encoded = pc.dictionary_encode(self.cells[column], null_encoding="encode")
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        names = [spell(value) for value in encoded.dictionary.to_pylist()]
        return Labels(names, encoded.indices.to_numpy())


def spell(value: Any) -> str:
    """A typed cell as a person would have typed it: 7, not 7.0."""
    if value is None or value != value:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def text_column(values: Sequence[Any]) -> Any:
    """Cells of any type as a column of a `Sheet`."""
    texts = (spell(value).encode(errors="replace") or None for value in values)
    return pa.array(texts, type=pa.string())
