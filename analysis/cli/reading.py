"""The options that say how to read DATA, shared by every command that takes it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

# Each key is a keyword of `analysis.load`.
_OPTIONS: dict[str, dict[str, Any]] = {
    "rows": {"type": click.Choice(["items", "models"]), "help": "What a wide table's rows are."},
    "lower_is_better": {"is_flag": True, "default": None, "help": "Low scores are good."},
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes those that were given as one `reading` dict."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        command(reading={k: v for k, v in given.items() if v not in (None, ())}, **arguments)

    decorated: Callable[..., None] = gathered
    for name, settings in reversed(_OPTIONS.items()):
        decorated = click.option(f"--{name.replace('_', '-')}", name, **settings)(decorated)
    return decorated
