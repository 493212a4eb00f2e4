"""What every result has: a tidy table, a sentence, and caveats."""

from abc import ABC, abstractmethod
from html import escape

import pandas as pd

from analysis.tables import as_html, as_text


class Result(ABC):
    """Subclasses are `@dataclass(frozen=True, eq=False, repr=False)` with these two fields."""

    table: pd.DataFrame
    notes: tuple[str, ...]

    @abstractmethod
    def summary(self) -> str:
        """The finding in plain words, true for any input."""

    def readable(self) -> pd.DataFrame:
        """The table as shown to people, where all of `table` would be too much."""
        return self.table

    def __repr__(self) -> str:
        return "\n".join([as_text(self.readable(), most_rows=60), "", self.summary(), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.summary())}</p>'
            f"{as_html(self.readable())}<ul>{notes}</ul></div>"
        )
