"""`mdad summary`."""

from pathlib import Path
from typing import Any

import click

import analysis
from analysis.cli import output
from analysis.cli.options import format_option
from analysis.cli.reading import reading_options


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--by-task", is_flag=True, help="A row for each model and task.")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the scores as a tidy .csv or .parquet table.",
)
@format_option
@reading_options
def summary(
    data: tuple[str, ...],
    by_task: bool,
    save: Path | None,
    output_format: str,
    reading: dict[str, Any],
) -> None:
    """Show what DATA holds, and check it for faults.

    DATA is a table, a harness's log or folder, a public set's name or "simulated". Several are
    joined by model and item id.

    \b
    Example:
      mdad summary lm-eval-output/ --metric acc_norm --save scores.csv
    """
    if (
        save
        and save.exists()
        and any(save.resolve().is_relative_to(Path(d).resolve()) for d in data)
    ):
        raise analysis.InputError(f"{save}: this file is part of DATA. Save under another name.")
    result = analysis.summarise(list(data), **reading)
    if save:
        result.save(save)
    output.show(result.for_each_task() if by_task else result, output_format)
    if save:
        output.tell(f"Saved {save}.")
