"""`mdad contamination`."""

from typing import Any

import click

import analysis
from analysis.cli.options import format_option, missing_option
from analysis.cli.output import show
from analysis.cli.reading import reading_options


@click.command()
@click.argument("original")
@click.argument("paraphrased")
@click.option("--fresh", metavar="DATA", help="The same models' scores on new items.")
@click.option("--bases", metavar="FILE", help="A table of model and base, its known clean parent.")
@click.option(
    "--rule",
    type=click.Choice(["adjusted", "paper"]),
    default="adjusted",
    help="Allow for the number of models, or flag any corrected gap above the mde.",
)
@click.option(
    "--mde-model", metavar="MODEL", help="Whose mde the paper's rule uses.  [default: the median]"
)
@click.option("--confidence-level", default=0.95, help="Of intervals and flags.")
@click.option(
    "--show",
    "part",
    type=click.Choice(["models", "items", "leaderboards", "reversals"]),
    default="models",
    help="Which table to print.",
)
@missing_option
@reading_options
@format_option
def contamination(
    original: str,
    paraphrased: str,
    fresh: str | None,
    bases: str | None,
    part: str,
    reading: dict[str, Any],
    output_format: str,
    **options: Any,
) -> None:
    """Find models that do better on the original wording.

    ORIGINAL and PARAPHRASED hold the same models' scores on the same item ids.

    \b
    Example:
      mdad contamination constat/arc-normal constat/arc-rephrase --fresh constat/arc-synthetic
    """
    from analysis.readers.annotations import read_bases

    result = analysis.detect_contamination(
        analysis.load(original, **reading),
        analysis.load(paraphrased, **reading),
        fresh=None if fresh is None else analysis.load(fresh, **reading),
        bases=None if bases is None else read_bases(bases),
        **options,
    )
    parts = {
        "items": result.items,
        "leaderboards": result.leaderboards(),
        "reversals": result.reversals,
    }
    show(result, output_format, parts.get(part))
