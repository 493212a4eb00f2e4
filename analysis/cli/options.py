"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


class CommaList(click.ParamType[list[Any]]):
    """`10,25,50` as a list."""

    def __init__(self, element: click.ParamType[Any] = click.STRING) -> None:
        self._element = element
        self.name = f"{element.name},…"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parts = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
        return [self._element.convert(part, param, ctx) for part in parts if part != ""]


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, listed in help in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json", "markdown", "latex"]),
    default="table",
    help="How to print the table. csv and json have every column.",
)
missing_option = click.option(
    "--missing",
    type=click.Choice(["auto", "common", "drop-models", "worst"]),
    default="auto",
    help="For missing scores: keep common items, drop models, or count them as worst.",
)
seed_option = click.option(
    "--seed", "rng", type=click.IntRange(0), default=0, help="Equal seeds give equal results."
)


def runner_options(command: Command) -> Command:
    """`jobs`, `scheduler` and `cache`, as `Runner` takes them."""
    return together(
        click.option("--jobs", type=int, help="Worker processes.  [default: all cores]"),
        click.option("--scheduler", metavar="ADDRESS", help="Run trials on this Dask cluster."),
        click.option("--cache/--no-cache", default=True, help="Keep and reuse finished trials."),
    )(command)
