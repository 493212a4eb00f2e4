"""`mdad select` and `mdad predict`."""

from pathlib import Path
from typing import Any

import click

import analysis
from analysis.cli.options import format_option, missing_option, runner_options, seed_option
from analysis.cli.output import show, tell
from analysis.cli.reading import reading_options


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--size", type=int, help="How many items to choose.")
@click.option("--gap", type=float, help="Or: the gap to detect, in points or the data's units.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="subset.json",
    help="Where to save the subset.",
)
@click.option("--method", default="horizon", help="The selector; focus suits similar models.")
@click.option(
    "--export",
    "harness",
    type=click.Choice(["lm-eval", "inspect"]),
    help="Also write the harness's id file, and print the command that runs it.",
)
@click.option("--trials", type=int, help="Held-out trials.  [default: 50; fewer for large data]")
@click.option("--threshold", default=0.8, help="Agreement that counts as reliable.")
@click.option("--force", is_flag=True, help="Replace a file at --out that is not a subset.")
@seed_option
@format_option
@missing_option
@runner_options
@reading_options
def select(
    data: tuple[str, ...],
    out: Path,
    harness: str | None,
    force: bool,
    output_format: str,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Choose a few items that rank new models well, and say what to expect of them.

    \b
    Example:
      mdad select logs/ --size 100 --out subset.json --export lm-eval
    """
    from analysis.subsets.export import SUFFIXES, require_exportable
    from analysis.tables import as_text

    if out.exists() and not force:
        _require_subset_file(out)
    scores = analysis.load(data, **reading)
    if harness:
        origin = scores.origin
        require_exportable(harness, origin.name, origin.format, origin.positional_ids)
    subset = analysis.select(scores, **options)
    written = [f"Saved the subset as {out}."]
    if harness:
        ids = out.with_name(out.stem + SUFFIXES[harness])
        command = subset.export(harness, ids)
        variables = "MODEL and TASK_FILE" if "${TASK_FILE" in command else "MODEL"
        written.append(f"Saved its ids as {ids}. Set {variables}, add your usual options, and run:")
        written.append(command)
    subset.save(out)
    show(subset, output_format)
    tell("", *as_text(subset.readable_expected()).splitlines(), "", *written)


def _require_subset_file(path: Path) -> None:
    """A slip of the hand must not put a subset in place of somebody's results."""
    try:
        analysis.Subset.load(path)
    except analysis.InputError as error:
        raise analysis.InputError(
            f"{path} exists and is not a subset file. Choose another --out, or add --force."
        ) from error


@click.command()
@click.argument("subset_file", metavar="SUBSET", type=Path)
@click.argument("data", nargs=-1, required=True)
@click.option("--pairs", is_flag=True, help="List each pair's chance of keeping its order instead.")
@click.option("--confidence-level", default=0.9, help="Level of the intervals.")
@format_option
@reading_options
def predict(
    subset_file: Path,
    data: tuple[str, ...],
    pairs: bool,
    confidence_level: float,
    output_format: str,
    reading: dict[str, Any],
) -> None:
    """Estimate new models' full scores from their results on a subset's items.

    \b
    Example:
      mdad predict subset.json out/
    """
    subset = analysis.Subset.load(subset_file)
    prediction = subset.predict(analysis.load(data, **reading), confidence_level=confidence_level)
    show(prediction.pairs if pairs else prediction, output_format)
