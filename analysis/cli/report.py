"""`mdad report` and `mdad init`."""

import sys
from pathlib import Path
from typing import Any

import click

from analysis.cli.options import CommaList
from analysis.cli.output import tell
from analysis.cli.reading import reading_options


@click.command()
@click.argument("data", nargs=-1)
@click.option("--out", type=Path, default="report", help="Folder for the report.", metavar="DIR")
@click.option(
    "--only",
    type=CommaList(),
    help="Notebooks to run, by name or number, or all.  [default: 01-05]",
)
@click.option(
    "-p", "assignments", multiple=True, metavar="NAME=VALUE", help="Set a notebook parameter."
)
@click.option("--config", type=Path, metavar="FILE", help="Settings in YAML, or a run.json.")
@click.option("--notebooks", type=Path, metavar="DIR", help="Run your own copies of the notebooks.")
@click.option("--missing", help="Short for -p missing=: common, drop-models or worst.")
@click.option("--seed", type=click.IntRange(0), help="Short for -p seed=.")
@click.option("--jobs", type=int, help="Short for -p jobs=.")
@click.option("--scheduler", metavar="ADDRESS", help="Short for -p scheduler=.")
@reading_options
def report(
    data: tuple[str, ...],
    out: Path,
    only: list[str] | None,
    assignments: tuple[str, ...],
    config: Path | None,
    notebooks: Path | None,
    reading: dict[str, Any],
    **shorthands: Any,
) -> None:
    """Run the notebooks and write a report that works offline.

    DATA is a catalogue name, or files and folders of results. Without it the data is simulated.

    \b
    Example:
      mdad report gpqa --out report -p trials=200 -p sizes=25,50,100
    """
    # jsonschema would spend a second on this optional parser of IRIs, which notebooks do not hold.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from analysis.locations import NOTEBOOKS
    from analysis.report.execution import NotebookFailed
    from analysis.report.notebooks import notebooks_in
    from analysis.report.plan import Request, anchored, parse_assignments
    from analysis.report.record import read_config
    from analysis.report.rendering import render

    available = notebooks_in(notebooks or NOTEBOOKS)
    given = {"data": data[0] if len(data) == 1 else data or None, "reading": reading or None}
    parameters = {name: value for name, value in (given | shorthands).items() if value is not None}
    parameters |= parse_assignments(assignments, available)
    request = Request(only or [], anchored(parameters, Path.cwd()))
    try:
        render(read_config(config).then(request) if config else request, available, out, tell)
    except NotebookFailed as error:
        raise click.ClickException(str(error)) from error
    click.echo(out / "index.html")


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
def init(folder: Path) -> None:
    """Copy the notebooks, samples and a commented config to DIR.

    A file that is already there is never overwritten.

    \b
    Example:
      mdad init my-audit && jupyter lab my-audit/notebooks
    """
    from analysis.prose import counted, listed
    from analysis.report.starter import CONFIG, copy_starter

    written = dict(copy_starter(folder))
    if kept := [path for path in written if not written[path]]:
        tell(f"Left alone what was there: {listed(kept)}.")
    tell(f"Wrote {counted(sum(written.values()), 'file')}. Settings: {folder / CONFIG}")
