"""`mdad study` and `mdad check`."""

from pathlib import Path
from typing import Any

import click

import analysis
from analysis.cli.options import (
    CommaList,
    format_option,
    missing_option,
    runner_options,
    seed_option,
    together,
)
from analysis.cli.output import show
from analysis.cli.reading import reading_options

_THRESHOLD_HELP = "Agreement that counts as reliable."


def _standard_options(command: Any) -> Any:
    return together(
        click.option(
            "--bucket-width", type=float, help="Width of a bucket of gaps.  [default: 0.5 points]"
        ),
        click.option("--confidence-level", default=0.95, help="Level of the intervals."),
        click.option("--resamples", "n_resamples", default=1000, help="Bootstrap resamples."),
        seed_option,
        format_option,
    )(command)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--methods",
    help="Selectors, separated by commas, or all.  [default: random,subtask,difficulty,horizon]",
)
@click.option("--sizes", type=CommaList(click.INT), help="Subset sizes.  [default: 10 to 1000]")
@click.option("--trials", default=50, help="Draws of models and subsets.")
@click.option(
    "--protocol",
    type=click.Choice(["whole", "paper"]),
    default="whole",
    help="Select from all items, or from half and judge against each half.",
)
@click.option(
    "--split",
    type=click.Choice(["random", "family", "frontier"]),
    default="random",
    help="Targets are random, unrelated to the sources, or the strongest models.",
)
@click.option(
    "--sources",
    type=CommaList(click.INT),
    default=[],
    show_default="up to 300",
    help="Source models per trial; several numbers are compared.",
)
@click.option("--targets", metavar="N|NAME,…", help="How many target models, or which.")
@click.option(
    "--threshold",
    type=CommaList(click.FLOAT),
    default="0.8",
    help=f"{_THRESHOLD_HELP} Several are compared.",
)
@click.option("--each-group", is_flag=True, help="Study one subtask at a time.")
@_standard_options
@missing_option
@runner_options
@reading_options
def study(
    data: tuple[str, ...],
    targets: str | None,
    sources: list[int],
    threshold: list[float],
    each_group: bool,
    output_format: str,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """How large a gap must be before a subset ranks two models correctly.

    \b
    Example:
      mdad study gpqa --methods random,horizon --sizes 25,100 --split frontier
    """
    scores = analysis.load(data, **reading)
    if targets:
        named = [name.strip() for name in targets.split(",")]
        options["targets"] = int(targets) if targets.isdecimal() else named
    options["sources"] = sources if len(sources) > 1 else next(iter(sources), None)
    options["threshold"] = threshold if len(threshold) > 1 else next(iter(threshold), None)
    if each_group or max(len(sources), len(threshold)) > 1:
        show(analysis.sweep(scores, each_group=each_group, **options), output_format)
    else:
        show(analysis.study(scores, **options), output_format)


@click.command()
@click.argument("file", type=Path)
@click.option("--threshold", default=0.8, help=_THRESHOLD_HELP)
@click.option("--lower-is-better", is_flag=True, expose_value=False, help="Changes no result here.")
@_standard_options
def check(file: Path, output_format: str, **options: Any) -> None:
    """The same measures, from each model's full and micro score alone.

    FILE is a table with the columns model, full, micro and optionally trial.

    \b
    Example:
      mdad check totals.csv
    """
    from analysis.readers import read_table

    table = read_table(
        file,
        required={
            "model": (),
            "full": ("full_score", "full_benchmark", "truth"),
            "micro": ("micro_score", "micro_benchmark", "subset", "subset_score", "estimate"),
        },
        optional={"trial": ("run", "seed", "repeat")},
        numbers=("full", "micro"),
    )
    table = table.set_index(["trial", "model"] if "trial" in table else "model")
    try:
        result = analysis.check(table["full"], table["micro"], **options)
    except analysis.InputError as error:
        raise analysis.InputError(f"{file}: {error}") from error
    show(result, output_format)
