"""The options that say how to read DATA, shared by every command that takes it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def _as_roles(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write ROLE=NAME, as in score={bad[0]}.")
    return {role.strip().lower(): name for role, _, name in (p.partition("=") for p in pairs)}


def _names(text: str) -> dict[str, Any]:
    return {"multiple": True, "metavar": "NAME", "help": text}


# Each key is a keyword of `analysis.load`.
_OPTIONS: dict[str, dict[str, Any]] = {
    "task": _names("Read only these tasks: names, suites or globs."),
    "metric": _names("The metric or scorer to read.  [default: the harness's first]"),
    "filter": _names("The lm-eval filter to read.  [default: the first]"),
    "data_split": _names("The data set's split to read.  [default: test]"),
    "run": _names("Among reruns: latest, all, mean, or part of a path.  [default: latest]"),
    "group_by": {"metavar": "FIELD", "help": "The column or item field that gives the groups."},
    "name_by": {"type": click.Choice(["file", "folder"]), "help": "Name models by their logs."},
    "ignore": _names("Leave out these models: names or globs."),
    "columns": {
        "multiple": True,
        "metavar": "ROLE=NAME",
        "callback": _as_roles,
        "help": "Name a table's model, item, score, task, repeat, confidence or family column.",
    },
    "rows": {"type": click.Choice(["items", "models"]), "help": "What a wide table's rows are."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "item_count": {"type": int, "help": "SWE-bench: how many instances there are."},
    "ids_file": {"metavar": "FILE", "help": "SWE-bench: all instance ids, one on each line."},
    "trust_ids": {"is_flag": True, "help": "Pair items by id even if their content differs."},
    "lower_is_better": {"is_flag": True, "help": "Low scores are good."},
}


def some_reading_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds these options, and passes those that were given as one `reading` dict."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gathered(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in names}
            reading = {
                name: list(value) if isinstance(value, tuple) else value
                for name, value in given.items()
                if value or type(value) is int
            }
            command(reading=reading, **arguments)

        decorated: Callable[..., None] = gathered
        for name in reversed(names):
            flag = "--column" if name == "columns" else f"--{name.replace('_', '-')}"
            decorated = click.option(flag, name, **_OPTIONS[name])(decorated)
        return decorated

    return decorate


reading_options = some_reading_options(*_OPTIONS)
