"""`mdad balance`."""

import click

import analysis
from analysis.cli.options import format_option
from analysis.cli.output import show


@click.command()
@click.argument("table")
@click.option("--query", metavar="TEXT", help="Rank for the task that these words describe.")
@click.option("--descriptions", metavar="FILE", help="A table of benchmark and description.")
@click.option(
    "--lower-is-better",
    metavar="BENCHMARK",
    multiple=True,
    help="A benchmark on which low scores are good. May be repeated.",
)
@click.option(
    "--embedder",
    type=click.Choice(["auto", "minilm", "tfidf"]),
    default="auto",
    help="How to compare descriptions; auto takes minilm if the embeddings extra is installed.",
)
@click.option(
    "--show",
    "part",
    type=click.Choice(["models", "benchmarks", "held-out"]),
    default="models",
    help="The ranking, the benchmarks' weights, or a test on held-out benchmarks.",
)
@format_option
def balance(
    table: str,
    query: str | None,
    descriptions: str | None,
    lower_is_better: tuple[str, ...],
    embedder: str,
    part: str,
    output_format: str,
) -> None:
    """Rank models over many overlapping benchmarks.

    TABLE has one score per model and benchmark, on any scales and with holes: long (model,
    benchmark, score, description) or wide. It may also be benchmark-matrix or simulated.

    \b
    Example:
      mdad balance benchmark-matrix --query "fix bugs in a Python repository"
    """
    loaded = analysis.load_benchmarks(
        table, descriptions=descriptions, lower_is_better=lower_is_better
    )
    ranking = analysis.balance(loaded, query=query, embedder=embedder)
    if part == "held-out":
        from analysis.balancing.validation import hold_out

        show(hold_out(ranking), output_format)
    elif part == "benchmarks":
        show(ranking, output_format, ranking.benchmarks)
    else:
        show(ranking, output_format)
