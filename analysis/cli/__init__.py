"""The `mdad` command. Each module parses, calls and prints; heavy imports wait for the call."""

from importlib import import_module
from typing import Any

import click

from analysis.errors import InputError

# A command's name, and the module that defines it under that name.
_COMMANDS = {
    "report": "report",
    "summary": "summary",
    "study": "study",
    "check": "study",
    "resolve": "resolution",
    "power": "resolution",
    "select": "subsets",
    "predict": "subsets",
    "allocate": "allocation",
    "irt": "irt",
    "subscales": "subscales",
    "contamination": "contamination",
    "balance": "balance",
    "init": "report",
}


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Whole first sentences, wrapped; click would cut them at the terminal's edge."""
        commands = {name: self.get_command(ctx, name) for name in _COMMANDS}
        with formatter.section("Commands"):
            formatter.write_dl([(n, c.get_short_help_str(200)) for n, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise _Refusal(f"{error.filename}: {error.strerror}.") from error


@click.group(
    cls=_Commands,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="mdad")
def main() -> None:
    """Which language-model rankings hold, from your own per-item results.

    \b
    Example:
      mdad report gpqa --out report
    """
