"""Data goes to stdout; sentences and notes go to stderr."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result


def show(
    result: "Result",
    output_format: str,
    part: "pd.DataFrame | None" = None,
    *,
    for_people: "Callable[[], pd.DataFrame | list[str]] | None" = None,
    rows: int | None = None,
) -> None:
    """Print the result's table, or `part`, another of its tables.

    csv and json are whole. The other formats take `for_people`, which may have stopped at `rows`.
    """
    from analysis import markup, tables

    table = result.table if part is None else part
    if output_format == "csv":
        click.echo(tables.as_csv(table), nl=False)
    elif output_format == "json":
        click.echo(tables.as_json(table))
    else:
        content = (for_people or result.readable)() if part is None else part
        click.echo(markup.render(content, output_format))
        if rows is not None and len(table) > rows:
            tell(f"… and {len(table) - rows:,} more: use --top K, or --format csv for all.")
    tell(result.summary(), *result.notes)


def tell(*lines: str) -> None:
    from analysis.tables import printable

    for line in lines:
        click.echo(printable(line), err=True)
