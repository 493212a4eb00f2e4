"""Two tests of a balanced ranking, each beside equal weights: held-out benchmarks, and copies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import kendalltau, rankdata

from analysis.arrays import Floats, Ints
from analysis.balancing import equating
from analysis.balancing.coverage import linked_part
from analysis.balancing.embedding import compare
from analysis.balancing.ranking import Balance
from analysis.errors import Unsupported, require_between, require_count
from analysis.progress import progress_bar
from analysis.prose import counted
from analysis.results import Result
from analysis.seeds import Seed, root_seed, stream

RANKINGS = ("equal weights", "equated only", "balanced", "balanced, with query")
# Each measure, and the sign of an improvement.
MEASURES = {"spearman": 1, "error": -1, "hit_rate": 1, "regret": -1}
SHORTLIST, COPIES = 3, 4
_FEWEST_MODELS, _MOST_TRIED = 8, 50


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut(Result):
    """`table` has each ranking's mean measures; `by_benchmark` has the values behind them."""

    table: pd.DataFrame
    by_benchmark: pd.DataFrame
    notes: tuple[str, ...]

    def summary(self) -> str:
        means = self.table.set_index("ranking")[list(MEASURES)]
        gains = (means.loc[RANKINGS[-1]] - means.loc[RANKINGS[0]]) * pd.Series(MEASURES)
        better = int((gains.to_numpy() > 1e-9).sum())
        return (
            f"On {counted(self.by_benchmark['benchmark'].nunique(), 'held-out benchmark')}, the "
            f"ranking for each one's description beats equal weights in {better} of 4 measures "
            f"(Spearman {means['spearman'].iloc[-1]:.2f} against {means['spearman'].iloc[0]:.2f})."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result):
    """Kendall's tau between the rankings before and after each benchmark was copied."""

    table: pd.DataFrame
    notes: tuple[str, ...]

    def summary(self) -> str:
        least = self.table[["balanced", "equal_weights"]].min()
        return (
            f"Adding {COPIES} noisy copies of one benchmark leaves Kendall's tau at "
            f"{least['balanced']:.3f} or more, against {least['equal_weights']:.3f} "
            "for equal weights."
        )


def hold_out(ranking: Balance) -> HeldOut:
    """Hide each benchmark in turn, with its copies, and predict it from the others.

    `error` is the mean absolute residual of a straight line from prediction to hidden score, and
    `regret` is how far the predicted best model falls short of the best; both are in SDs of the
    hidden scores. `hit_rate` is how often the best model is among the predicted top three.
    """
    values, likeness = ranking.source.oriented(), ranking.likeness
    copies, rows = equating.find_copies(values, likeness), []
    tried = _spread_over(np.flatnonzero(np.isfinite(values).sum(axis=0) >= _FEWEST_MODELS))
    with progress_bar("Holding out benchmarks", len(tried)) as bar:
        for hidden in tried.tolist():
            models, seen = linked_part(np.where(copies == copies[hidden], np.nan, values))
            truth = values[models, hidden]
            known = np.isfinite(truth)
            if known.sum() >= _FEWEST_MODELS and np.ptp(truth[known]) > 0:
                rest = values[np.ix_(models, seen)]
                guesses = _predictions(rest, likeness[np.ix_(seen, seen)], likeness[hidden, seen])
                rows += [
                    (ranking.source.scores.items[hidden], name, *judge(guess[known], truth[known]))
                    for name, guess in zip(RANKINGS, guesses, strict=True)
                ]
            bar.update()
    if not rows:
        raise Unsupported(
            f"Holding out needs a benchmark with {_FEWEST_MODELS} models that also have others."
        )
    each = pd.DataFrame(rows, columns=["benchmark", "ranking", *MEASURES])
    means = each.groupby("ranking", sort=False)[list(MEASURES)].mean().reset_index()
    return HeldOut(means, each, ranking.notes)


def judge(predicted: Floats, truth: Floats) -> tuple[float, float, float, float]:
    """The `MEASURES` of one prediction of one benchmark."""
    truth = (truth - truth.mean()) / truth.std()
    order = np.argsort(-predicted, kind="stable")
    spearman, fitted = 0.0, np.zeros_like(truth)
    if np.ptp(predicted) > 0:
        spearman = np.corrcoef(rankdata(predicted), rankdata(truth))[0, 1]
        centred = predicted - predicted.mean()
        fitted = centred * max(centred @ truth / (centred @ centred), 0)
    hit = truth[order[:SHORTLIST]].max() == truth.max()
    return spearman, np.abs(truth - fitted).mean(), float(hit), truth.max() - truth[order[0]]


def add_copies(
    ranking: Balance,
    *,
    noise: float = 0.05,
    rewordings: Mapping[str, Sequence[str]] | None = None,
    rng: Seed = 0,
) -> Stability:
    """Add four copies of each benchmark in turn, and see how far the overall ranking moves.

    A copy has normal noise of `noise` times the benchmark's SD. Its description is the same, unless
    `rewordings` gives four others under the benchmark's name.
    """
    require_between("noise", noise, 0, float("inf"))
    source, seed = ranking.source, root_seed(rng)
    values, names = source.oriented(), source.scores.items
    before = _overall(values, ranking.likeness)
    tried, rows = _spread_over(np.arange(len(names))), []
    with progress_bar("Copying benchmarks", len(tried)) as bar:
        for column in tried.tolist():
            errors = stream(seed, "copies", names[column]).standard_normal((len(values), COPIES))
            copies = values[:, [column]] + noise * np.nanstd(values[:, column]) * errors
            likeness = _likeness_with_copies(ranking, column, (rewordings or {}).get(names[column]))
            after = _overall(np.hstack([values, copies]), likeness)
            taus = (kendalltau(*pair).statistic for pair in zip(before, after, strict=True))
            rows.append((names[column], *taus))
            bar.update()
    table = pd.DataFrame(rows, columns=["benchmark", "balanced", "equal_weights"])
    return Stability(table.sort_values("equal_weights", ignore_index=True), ranking.notes)


def _likeness_with_copies(ranking: Balance, column: int, wordings: Sequence[str] | None) -> Floats:
    if wordings is None:
        repeated = np.r_[np.arange(len(ranking.likeness)), [column] * COPIES]
        return np.asarray(ranking.likeness[np.ix_(repeated, repeated)])
    require_count("The number of rewordings", len(wordings), COPIES, COPIES)
    return compare([*ranking.source.texts(), *wordings], ranking.embedder)


def _overall(values: Floats, likeness: Floats) -> tuple[Floats, Floats]:
    return equating.fit(values, likeness).ability, equating.equal_weight_mean(values)


def _predictions(values: Floats, likeness: Floats, relevance: Floats) -> tuple[Floats, ...]:
    """One prediction for each of `RANKINGS`."""
    balanced = equating.fit(values, likeness)
    unweighted = equating.equate(values, np.isfinite(values).astype(np.float64))
    plain = equating.equal_weight_mean(values)
    return plain, unweighted.ability, balanced.ability, balanced.for_task(relevance)


def _spread_over(columns: Ints) -> Ints:
    """At most 50 of these, evenly spaced, so that a test costs at most 50 fits."""
    return columns[:: -(-len(columns) // _MOST_TRIED) or 1]
