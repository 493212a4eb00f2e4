"""`mdad allocate replay` and `mdad allocate next`."""

from typing import Any

import click

import analysis
from analysis.cli.options import (
    CommaList,
    Command,
    format_option,
    missing_option,
    runner_options,
    seed_option,
    together,
)
from analysis.cli.output import show, tell
from analysis.cli.reading import reading_options, some_reading_options

_POLICIES = (
    "contenders, uniform, inverse-rank, epsilon-greedy, boltzmann, ucb, thompson, "
    "successive-halving, successive-rejects, confusion"
)
_ITEM_LIST = "an item column and optionally task, cost, difficulty and utility"


def _shared_options(command: Command) -> Command:
    return together(
        click.option("--top", type=int, default=3, help="How many leaders matter."),
        click.option(
            "--weights",
            type=click.Choice(["inverse-square", "inverse", "inverse-root", "top", "equal"]),
            default="inverse-square",
            help="How much each rank matters: 1/rank², 1/rank, 1/√rank, the --top ranks, or all.",
        ),
        click.option(
            "--estimator",
            type=click.Choice(["auto", "mean", "additive", "shrunk"]),
            default="auto",
            help="How scores are estimated. auto is shrunk for contenders, mean for the other "
            "policies, and additive for all when items are sorted.",
        ),
        click.option(
            "--order",
            type=click.Choice(["random", "difficulty", "utility"]),
            default="random",
            help="The order of items: random, hardest first, or most utility per cost first.",
        ),
        click.option("--confidence-level", default=0.95, help="The level of every interval."),
        seed_option,
        format_option,
    )(command)


@click.group()
def allocate() -> None:
    """Spend a rating budget where it decides the ranking.

    \b
    Example:
      mdad allocate replay wmt21-ende
      mdad allocate next ratings.csv --items items.csv --batch 50
    """


@allocate.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--policies",
    type=CommaList(),
    default="contenders,inverse-rank,uniform",
    help=f"From {_POLICIES} and oracle. Settings follow a colon, as in inverse-rank:exponent=1.",
)
@click.option(
    "--budgets",
    type=CommaList(click.FLOAT),
    default="0.1,0.2,0.3,0.4,0.6,0.8",
    help="Shares of all model-item cells, or of their cost.",
)
@click.option("--trials", default=100, help="Replays of each policy, each with its own shuffle.")
@click.option("--probability", default=0.95, help="Find the budget that gets the top this often.")
@click.option("--items", metavar="FILE", help=f"A table with {_ITEM_LIST}.")
@click.option("--by-group", is_flag=True, help="Replay each group of items as its own campaign.")
@_shared_options
@missing_option
@runner_options
@reading_options
def replay(
    data: tuple[str, ...],
    items: str | None,
    reading: dict[str, Any],
    output_format: str,
    **options: Any,
) -> None:
    """Test policies on complete scores: ranking quality against budget.

    \b
    Example:
      mdad allocate replay wmt21-ende --policies contenders,uniform --budgets 0.1,0.4
    """
    from analysis.readers.campaign import load_items

    scores = analysis.load(list(data), **reading)
    known = None if items is None else load_items(items)
    show(analysis.replay(scores, items=known, **options), output_format)


@allocate.command("next")
@click.argument("ratings")
@click.option(
    "--items", metavar="FILE", required=True, help=f"One id a line, or a table with {_ITEM_LIST}."
)
@click.option("--models", metavar="A,B|FILE", help="Models with no rating yet, or a file of them.")
@click.option("--batch", default=50, help="How many cells to print.")
@click.option("--policy", default="contenders", help=f"One of {_POLICIES}.")
@click.option("--budget", type=float, help="Stop at this share of all cells, or of their cost.")
@click.option(
    "--range",
    "score_range",
    type=CommaList(click.FLOAT),
    metavar="LOW,HIGH",
    help="The lowest and highest possible score.  [default: 0,1 or the range seen]",
)
@click.option("--retry-skipped", is_flag=True, help="Offer cells with a blank score again.")
@click.option(
    "--assume-random", is_flag=True, help="Ratings that this command did not ask for were random."
)
@_shared_options
@some_reading_options("metric", "columns", "sheet", "lower_is_better")
def next_(
    ratings: str,
    items: str,
    models: str | None,
    retry_skipped: bool,
    reading: dict[str, Any],
    output_format: str,
    **options: Any,
) -> None:
    """Say which (model, item) cells to rate next, and whether the top is settled.

    RATINGS is a table of model, item and score, which may be empty. A blank score marks a skipped
    cell. Nothing is stored between calls: add each batch's scores to RATINGS, and keep the seed.

    \b
    Example:
      mdad allocate next ratings.csv --items items.csv --models a,b,c --format csv > batch.csv
    """
    from analysis.readers.campaign import load_campaign
    from analysis.tables import as_text

    campaign = load_campaign(ratings, items, models=models, retry_skipped=retry_skipped, **reading)
    batch = analysis.next_ratings(campaign, **options)
    if len(batch.ranking):
        tell(*as_text(batch.ranking).splitlines(), "")
    show(batch, output_format)
