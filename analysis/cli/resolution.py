"""`mdad resolve` and `mdad power`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import analysis
from analysis.cli.options import CommaList, format_option, missing_option, seed_option, together
from analysis.cli.output import show
from analysis.cli.reading import reading_options
from analysis.errors import InputError

if TYPE_CHECKING:
    from analysis.resolution import Ranking, Resolution

_SCREENFUL = 30
_NAME_WIDTHS = {"adjacent": 36, "all": 24}
_TIDY = ("csv", "json")
_FIGURE_SUFFIXES = (".pdf", ".png", ".svg")


def _standard_options(command: Any) -> Any:
    return together(
        click.option("--alpha", default=0.05, help="Level of the tests and intervals."),
        click.option("--power", default=0.8, help="Wanted chance of finding a true gap."),
    )(command)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--top", type=int, metavar="K", help="Only the best K models.  [default: all]")
@click.option(
    "--pairs",
    type=click.Choice(["adjacent", "all"]),
    default="adjacent",
    help="Which pairs to list. The correction covers all pairs either way.",
)
@click.option("--baseline", metavar="MODEL", help="Compare each of the others with this model.")
@click.option(
    "--show",
    "view",
    type=click.Choice(["pairs", "clustered", "anytime", "sentences", "ranks", "stability"]),
    default="pairs",
    help="The verdict for new items, for new groups, or under repeated looks; a sentence per "
    "pair; rank intervals and tiers; or the unresolved count as groups are varied.",
)
@click.option(
    "--correction",
    type=click.Choice(["holm", "bonferroni", "bh"]),
    default="holm",
    help="Correction for testing many pairs.",
)
@click.option(
    "--test",
    type=click.Choice(["exact", "mid-p", "chi2"]),
    default="exact",
    help="Form of McNemar's test, for 0/1 scores.",
)
@_standard_options
@click.option(
    "--average",
    type=click.Choice(["items", "groups"]),
    default="items",
    help="Give every item, or every group, the same weight.",
)
@click.option(
    "--span",
    type=float,
    help="Width of the score scale, for the anytime test.  [default: 1, or the range seen]",
)
@click.option(
    "--figure",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw the gaps, or with --show ranks the ranks, to this .pdf, .png or .svg file.",
)
@click.option("--resamples", "n_resamples", default=1000, help="For --show stability.")
@seed_option
@format_option
@missing_option
@reading_options
def resolve(
    data: tuple[str, ...],
    view: str,
    figure: Path | None,
    n_resamples: int,
    rng: int,
    output_format: str,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Which gaps on a leaderboard are real, and how many items the rest would need.

    q is the items that a pair has over the items that its gap needs. A pair is resolved when q is
    at least 1 and its paired test is significant after the correction.

    \b
    Example:
      mdad resolve simulated --top 10
      mdad resolve simulated --top 20 --show ranks --figure ranks.pdf --format latex
    """
    if figure and figure.suffix.lower() not in _FIGURE_SUFFIXES:
        raise InputError(f"{figure}: a figure's name must end in .pdf, .png or .svg.")
    scores = analysis.load(list(data), **reading)
    rows = _SCREENFUL if output_format == "table" and options["top"] is None else None
    if view == "ranks":
        ranking = _rank(scores, **options)
        _draw(ranking, figure, scores)
        show(ranking, output_format, for_people=lambda: ranking.readable(rows), rows=rows)
        return
    found = analysis.resolve(scores, **options)
    _draw(found, figure, scores)
    if view == "stability":
        show(found.vary_groups(n_resamples=n_resamples, rng=rng), output_format)
    elif view == "sentences":
        if output_format in _TIDY:
            found = replace(found, table=found.table.assign(sentence=found.sentences()))
        show(found, output_format, for_people=lambda: found.sentences(rows), rows=rows)
    else:
        width = _NAME_WIDTHS[options["pairs"]] if output_format == "table" else None
        show(found, output_format, for_people=lambda: found.readable(rows, width, view), rows=rows)


def _rank(scores: "analysis.Scores", baseline: str | None, **options: Any) -> "Ranking":
    from analysis.resolution import rank

    if baseline is not None:
        raise InputError("Ranks compare all pairs of models, so they take no --baseline.")
    used = ("top", "correction", "test", "alpha", "average", "missing")
    return rank(scores, **{name: options[name] for name in used})


def _draw(found: "Resolution | Ranking", path: Path | None, scores: "analysis.Scores") -> None:
    if path is None:
        return
    from analysis.plots.resolution import plot_gaps, plot_ranks
    from analysis.resolution import Ranking

    chart = plot_ranks(found) if isinstance(found, Ranking) else plot_gaps(found)
    if scores.origin.simulated:
        chart.suptitle("Simulated data", size=9)
    chart.savefig(path)


@click.command()
@click.option("--p-a", type=float, metavar="P", help="Accuracy of one model, from 0 to 1.")
@click.option("--p-b", type=float, metavar="P", help="Accuracy of the other; or give --gap.")
@click.option("--rho", type=float, metavar="R", help="Correlation of the two models' scores.")
@click.option("--pilot", metavar="DATA", multiple=True, help="Take the noise from this run.")
@click.option(
    "--models", type=CommaList(), help="Which models of the pilot.  [default: the top 10]"
)
@click.option("--sd", type=float, help="Standard deviation of differences in graded scores.")
@click.option(
    "--gap", type=float, metavar="G", help="The gap to find: in points, or the scores' own units."
)
@click.option("--n", type=int, help="Also give the power and detectable gap of this many items.")
@click.option("--comparisons", default=1, help="Divide alpha among this many tests.")
@_standard_options
@format_option
@missing_option
@reading_options
def power(
    pilot: tuple[str, ...], output_format: str, reading: dict[str, Any], **options: Any
) -> None:
    """How many items it takes to find a gap that you name.

    Give --p-a and --rho with --p-b or --gap; or --pilot and --gap; or --sd and --gap.

    \b
    Example:
      mdad power --p-a 0.65 --p-b 0.60 --rho 0.3
      mdad power --pilot simulated --gap 2 --n 1000
    """
    scores = analysis.load(list(pilot), **reading) if pilot else None
    show(analysis.power(scores, **options), output_format)
