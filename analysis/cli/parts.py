"""Printing one of a result's other tables."""

from typing import TYPE_CHECKING

from analysis.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result


def show_part(result: "Result", part: "pd.DataFrame", output_format: str) -> None:
    """`show`, with `part` in place of the result's main table."""
    from analysis.results import Result

    class Part(Result):
        table, notes = part, result.notes

        def summary(self) -> str:
            return result.summary()

    show(Part(), output_format)
