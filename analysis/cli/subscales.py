"""`mdad subscales`."""

from typing import Any

import click

import analysis
from analysis.cli.options import format_option, missing_option, seed_option
from analysis.cli.output import show
from analysis.cli.reading import reading_options

_PARTS = ["subscales", "correlations", "bias", "biased-items", "difficulty"]


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--show",
    "part",
    type=click.Choice(_PARTS),
    help="Which audit to print.  [default: subscales, or difficulty with --features]",
)
@click.option("--subscales", "grouping", metavar="FILE", help="A table of group and subscale.")
@click.option("--features", metavar="FILE", help="A table of item and numeric features.")
@click.option("--top", type=int, help="How many leading models to follow.  [default: 10]")
@click.option("--resamples", type=int, help="Draws for chance.  [default: 1000; 200 for bias]")
@click.option("--confidence-level", default=0.95, help="Of ranges and verdicts.")
@seed_option
@missing_option
@reading_options
@format_option
def subscales(
    data: tuple[str, ...],
    part: str | None,
    grouping: str | None,
    features: str | None,
    top: int | None,
    resamples: int | None,
    reading: dict[str, Any],
    output_format: str,
    **options: Any,
) -> None:
    """Audit subscales and item bias against chance.

    Does a group of items rank models differently, favour a family, or owe its difficulty to
    features that you supply?

    \b
    Example:
      mdad subscales swebench-verified --top 5
    """
    from analysis import subscales as audits
    from analysis.readers.annotations import read_features, read_subscales

    part = part or ("difficulty" if features else "subscales")
    _require_fitting(part, features=features, subscales=grouping, top=top)
    scores = analysis.load(list(data), **reading)
    if resamples is not None:
        options["n_resamples"] = resamples
    if grouping is not None:
        options["subscales"] = read_subscales(grouping)
    if features is not None:
        show(audits.explain_difficulty(scores, read_features(features), **options), output_format)
    elif part == "bias":
        show(audits.find_biased_items(scores, **options), output_format)
    elif part == "biased-items":
        bias = audits.find_biased_items(scores, **options)
        show(bias, output_format, bias.items)
    elif part == "correlations":
        audit = audits.audit_subscales(scores, top=top, **options)
        show(audit, output_format, audit.correlations)
    else:
        show(audits.audit_subscales(scores, top=top, **options), output_format)


def _require_fitting(part: str, **given: object) -> None:
    takers = {"features": _PARTS[4:], "subscales": [*_PARTS[:2], *_PARTS[4:]], "top": _PARTS[:2]}
    for option, value in given.items():
        if value is not None and part not in takers[option]:
            raise click.UsageError(f"--{option} does not apply to --show {part}.")
    if part == "difficulty" and given["features"] is None:
        raise click.UsageError("--show difficulty needs --features FILE.")
