"""`balance`: a ranking that does not depend on how often a skill happens to be measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.balancing import equating
from analysis.balancing.coverage import comparable
from analysis.balancing.embedding import choose_embedder, compare
from analysis.balancing.table import BenchmarkTable
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.results import Result

_SCALE = "Scores are in standard deviations of these models' overall scores, whose mean is 0."
_SOURCE = "The method follows only the abstract of Lin and Lin (arXiv:2608.30044)."
_FEW_BENCHMARKS = 3
_BACKWARDS_Z = -2


@dataclass(frozen=True, eq=False, repr=False)
class Balance(Result):
    """`table` ranks the models. `benchmarks` has each one's weight, and `equated` its scores.

    `source` is the part of the input that was ranked, and `likeness` compares its descriptions.
    """

    table: pd.DataFrame
    benchmarks: pd.DataFrame
    equated: pd.DataFrame
    query: str | None
    embedder: str
    source: BenchmarkTable
    likeness: Floats
    notes: tuple[str, ...]

    def readable(self) -> pd.DataFrame:
        beside = ["overall_rank"] if self.query else ["score_se", "equal_weight_rank"]
        return self.table[["rank", "model", "score", *beside, "benchmarks"]].round(3)

    def summary(self) -> str:
        leaders = self.table[self.table["rank"] == 1]
        leads = f"{listed(leaders['model'])} {'leads' if len(leaders) == 1 else 'lead'}"
        if self.query:
            near = self.benchmarks[self.benchmarks["relevance"] > 0].nlargest(3, "relevance")
            if near.empty:
                return f"No benchmark resembles “{self.query}”, so this is overall: {leads}."
            return f"For “{self.query}”, {leads}. Nearest to it: {listed(near['benchmark'])}."
        moved = (self.table["rank"] != self.table["equal_weight_rank"]).sum()
        return (
            f"With overlap discounted, {leads} over {counted(len(self.benchmarks), 'benchmark')} "
            f"(total weight {self.benchmarks['weight'].sum():.1f}). A plain mean of "
            f"standardised scores ranks {moved:,} of {len(self.table):,} models differently."
        )


def balance(table: BenchmarkTable, *, query: str | None = None, embedder: str = "auto") -> Balance:
    """Rank models over benchmarks that overlap, differ in scale and were not all run.

    A benchmark is weighted inversely to the density of descriptions around its own, and its scores
    are equated onto one scale. A model's overall score is their weighted mean. For a `query` that
    describes a task, the model's residuals on similar benchmarks are added. These three steps are
    those in the abstract of Lin and Lin (arXiv:2608.30044); how each is done is our own.

    `embedder` is "minilm", "tfidf" or "auto": the first if the `embeddings` extra is installed and
    the table is not simulated, else the second.
    """
    if not isinstance(table, BenchmarkTable):
        kind = type(table).__name__
        raise TypeError(f"Expected BenchmarkTable, not {kind}: call analysis.load_benchmarks.")
    if query is not None and not (isinstance(query, str) and query.strip()):
        raise InputError(f"The query must describe a task in words, not {query!r}.")
    embedder, compared_by = choose_embedder(embedder, offline=table.scores.origin.simulated)
    table = comparable(table)
    values, scores = table.oriented(), table.scores
    rows = compare(table.texts(), embedder, query)
    likeness, relevance = (rows[:-1], rows[-1]) if query else (rows, None)
    copies = equating.find_copies(values, likeness)
    fitted = equating.equate(values, equating.density_weights(values, likeness, copies))
    models = _models(table, fitted, relevance)
    benchmarks = _benchmarks(table, fitted, likeness, copies)
    if relevance is not None:
        benchmarks["relevance"] = relevance
    return Balance(
        table=models.sort_values("rank", kind="stable", ignore_index=True),
        benchmarks=benchmarks.sort_values("weight", ascending=False, ignore_index=True),
        equated=pd.DataFrame(fitted.equated, list(scores.models), list(scores.items)),
        query=query,
        embedder=embedder,
        source=table,
        likeness=likeness,
        notes=(*table.caveats, _SCALE, compared_by, *_warnings(models, benchmarks), _SOURCE),
    )


def _models(
    table: BenchmarkTable, fitted: equating.Equating, relevance: Floats | None
) -> pd.DataFrame:
    score = fitted.ability if relevance is None else fitted.for_task(relevance)
    return pd.DataFrame(
        {
            "model": table.scores.models,
            "score": score,
            "rank": _ranks(score),
            "score_se": fitted.standard_errors() if relevance is None else np.nan,
            "overall_score": fitted.ability,
            "overall_rank": _ranks(fitted.ability),
            "equal_weight_rank": _ranks(equating.equal_weight_mean(table.oriented())),
            "benchmarks": np.isfinite(table.scores.values).sum(axis=1),
        }
    )


def _benchmarks(
    table: BenchmarkTable, fitted: equating.Equating, likeness: Floats, copies: Ints
) -> pd.DataFrame:
    """`weight` is for a model that has every benchmark; `correlation` is with the other ones."""
    names = np.array(table.scores.items, dtype=object)
    first = np.unique(copies, return_index=True)[1][copies]
    return pd.DataFrame(
        {
            "benchmark": names,
            "weight": equating.density_weights(np.ones((1, len(names))), likeness, copies)[0],
            "models": np.isfinite(fitted.equated).sum(axis=0),
            "correlation": fitted.correlations_with_rest(),
            "copy_of": np.where(first == np.arange(len(names)), "", names[first]),
            "description": table.descriptions,
        }
    )


def _ranks(scores: Floats) -> Ints:
    return np.asarray(pd.Series(scores.round(8)).rank(method="min", ascending=False), dtype=int)


def _warnings(models: pd.DataFrame, benchmarks: pd.DataFrame) -> list[str]:
    copies = benchmarks[benchmarks["copy_of"] != ""]
    backwards = benchmarks["correlation"] * benchmarks["models"] ** 0.5 < _BACKWARDS_Z
    thin = (models["benchmarks"] < _FEW_BENCHMARKS) & (len(benchmarks) >= _FEW_BENCHMARKS)
    found = {
        "Counted once, as copies: {}.": copies["benchmark"] + " with " + copies["copy_of"],
        "Otherwise strong models do badly on {}. If low scores are good there, name it with "
        "--lower-is-better.": benchmarks["benchmark"][backwards],
        f"Ranked on fewer than {_FEW_BENCHMARKS} benchmarks: {{}}.": models["model"][thin],
    }
    return [note.format(listed(names)) for note, names in found.items() if len(names)]
