"""Data goes to stdout; sentences and notes go to stderr."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from analysis.results import Result


def show(result: "Result", output_format: str) -> None:
    from analysis import tables

    if output_format == "csv":
        click.echo(tables.as_csv(result.table), nl=False)
    elif output_format == "json":
        click.echo(tables.as_json(result.table))
    else:
        click.echo(tables.as_text(result.readable()))
    tell(result.summary(), *result.notes)


def tell(*lines: str) -> None:
    from analysis.tables import printable

    for line in lines:
        click.echo(printable(line), err=True)
