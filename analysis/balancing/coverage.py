"""The part of a table in which every model can be compared with every other."""

import numpy as np
from scipy.sparse import bmat, csr_array
from scipy.sparse.csgraph import connected_components

from analysis.arrays import Bools, Floats
from analysis.balancing.table import BenchmarkTable
from analysis.errors import Unsupported
from analysis.missing import LOSS_LIMIT
from analysis.prose import counted, listed


def linked_part(values: Floats) -> tuple[Bools, Bools]:
    """Masks of the most models that benchmarks link, and of those benchmarks.

    A benchmark links its models only if it tells at least two of them apart.
    """
    varies = np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
    links = csr_array(np.isfinite(values) & varies)
    labels = connected_components(bmat([[None, links], [links.T, None]]), directed=False)[1]
    largest = labels == np.bincount(labels[: len(values)]).argmax()
    return largest[: len(values)], largest[len(values) :]


def comparable(table: BenchmarkTable) -> BenchmarkTable:
    """The linked part of a table, with notes on the rest."""
    scores = table.scores
    models, benchmarks = linked_part(scores.values)
    if not benchmarks.any():
        raise Unsupported(
            f"{scores.origin.name}: no benchmark has different scores for two models, "
            "so there is nothing to rank."
        )
    strays = np.array(scores.models, dtype=object)[~models]
    unused = np.array(scores.items, dtype=object)[~benchmarks]
    scored = np.isfinite(scores.values).any(axis=1)
    if (scored & ~models).sum() > max(1, LOSS_LIMIT * scored.sum()):
        raise Unsupported(
            f"{scores.origin.name}: no chain of shared benchmarks links {listed(strays)} to the "
            "other models. Rank them apart, or check that benchmark names are spelt alike."
        )
    notes = [
        f"Set aside {counted(len(names), noun)} {why}: {listed(names, most=20)}."
        for names, noun, why in (
            (strays, "model", "that no shared benchmark links to the rest"),
            (unused, "benchmark", "on which no two ranked models differ"),
        )
        if len(names)
    ]
    descriptions = [table.descriptions[column] for column in np.flatnonzero(benchmarks).tolist()]
    kept = scores.take(models, benchmarks).noting(*notes)
    return BenchmarkTable(kept, descriptions, table.lower_is_better.intersection(kept.items))
