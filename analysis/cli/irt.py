"""`mdad irt`."""

from typing import Any

import click

import analysis
from analysis.cli.options import format_option, missing_option, seed_option
from analysis.cli.output import show
from analysis.cli.reading import reading_options
from analysis.errors import InputError


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--model",
    type=click.Choice(["1pl", "2pl", "3pl"], case_sensitive=False),
    default="2pl",
    help="Items differ in difficulty (1pl), also in discrimination (2pl), also in guessing (3pl).",
)
@click.option("--dimensions", default=1, help="Abilities per model, for the 2pl.")
@click.option(
    "--show",
    "view",
    type=click.Choice(["abilities", "items", "backwards", "information", "adaptive"]),
    default="abilities",
    help="Abilities; item parameters; items that better models get wrong more often; information "
    "by ability; or an adaptive test replayed on each model, beside random items.",
)
@click.option("--most-iterations", type=int, help="Give up the fit after these.  [default: 1000]")
@click.option("--target-se", type=float, help="Stop an adaptive test here.  [default: 0.2]")
@click.option("--fewest", type=int, help="Fewest items in an adaptive test.  [default: 30]")
@click.option("--most", type=int, help="Most items in an adaptive test.  [default: 500]")
@seed_option
@format_option
@missing_option
@reading_options
def irt(
    data: tuple[str, ...],
    view: str,
    model: str,
    dimensions: int,
    most_iterations: int | None,
    rng: int,
    missing: str,
    output_format: str,
    reading: dict[str, Any],
    **stopping: Any,
) -> None:
    """Abilities and item parameters by item response theory, and adaptive tests.

    Abilities have mean 0 and standard deviation 1 over the models. By default the fit uses every
    score that is present, so models need not have run the same items.

    \b
    Example:
      mdad irt simulated
      mdad irt simulated --show backwards
      mdad irt simulated --show adaptive --target-se 0.3
    """
    from analysis.irt import replay_adaptive

    stopping = {name: value for name, value in stopping.items() if value is not None}
    if view != "adaptive" and stopping:
        raise InputError("--target-se, --fewest and --most apply only with --show adaptive.")
    if view == "adaptive" and (dimensions != 1 or most_iterations is not None):
        raise InputError("--dimensions and --most-iterations do not apply with --show adaptive.")
    scores = analysis.load(list(data), **reading)
    if view == "adaptive":
        replay = replay_adaptive(scores, model=model, missing=missing, rng=rng, **stopping)
        show(replay, output_format)
        return
    limit = {} if most_iterations is None else {"most_iterations": most_iterations}
    fit = analysis.fit_irt(scores, model=model, dimensions=dimensions, missing=missing, **limit)
    show(fit if view == "abilities" else getattr(fit, view), output_format)
