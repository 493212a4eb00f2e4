"""`explain_difficulty`: which features of an item make it hard, and is it so in every subscale?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError, Unsupported
from analysis.missing import complete
from analysis.prose import counted, listed
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.subscales.chance import require_options
from analysis.subscales.grouping import subject_subscales
from analysis.subscales.wild_bootstrap import ClusteredFit

ALL, JOINT, DIFFER = "(all items)", "(all features)", "(slopes differ by subscale)"
FEWEST_CLUSTERS, MOST_FEATURES = 5, 30
_SPARE_ITEMS, _MOST_SLOPES = 10, 1000


@dataclass(frozen=True, eq=False, repr=False)
class Difficulty(Result):
    """A row per subscale and feature, and rows for joint tests, whose `slope` is empty.

    `slope` is the fall in an item's mean score per SD of the feature, in reported units. `p_value`
    comes from the clustered standard error, and `p_bootstrap`, which is the one to trust, from the
    wild cluster bootstrap. Neither is adjusted for the number of rows.
    """

    table: pd.DataFrame
    confidence_level: float
    notes: tuple[str, ...]

    def summary(self) -> str:
        overall = self.table[self.table["subscale"] == ALL].set_index("feature")["p_bootstrap"]
        claims = {JOINT: "the features go with difficulty", DIFFER: "slopes differ by subscale"}
        said = [
            f"There is {'' if overall[row] <= 1 - self.confidence_level else 'no clear '}evidence "
            f"that {claim} (bootstrap p = {overall[row]:.2g})."
            for row, claim in claims.items()
            if row in overall.dropna()
        ]
        return " ".join(said) or "There are too few subjects to test the features together."


@dataclass(frozen=True, eq=False)
class _Items:
    difficulty: Floats
    features: Floats
    subjects: Ints

    def fit(self, inside: Bools, design: Floats) -> ClusteredFit:
        """Clustered by subject if there are five or more, and else by item."""
        clusters = np.unique(self.subjects[inside], return_inverse=True)[1]
        if clusters.max() + 1 < FEWEST_CLUSTERS:
            clusters = np.arange(len(clusters))
        return ClusteredFit(design, self.difficulty[inside], clusters)


def explain_difficulty(
    scores: Scores,
    features: pd.DataFrame,
    *,
    subscales: Mapping[str, str] | None = None,
    missing: str = "auto",
    n_resamples: int = 1000,
    confidence_level: float = 0.95,
    rng: Seed = 0,
) -> Difficulty:
    """Regress item difficulty on numeric `features`, over all items and within each subscale.

    `features` is indexed by item id ("task/id" where there are several tasks). Errors are clustered
    by subject. With `subscales`, a joint test asks whether their slopes differ.
    After Paquin and Jain (arXiv:2609.09372).
    """
    require_options(n_resamples, confidence_level)
    scores, matrix = _joined(complete(scores, missing), features)
    names, of_subject = subject_subscales(scores, subscales)
    labels, draw = of_subject[scores.group_codes], stream(root_seed(rng), "difficulty")
    difficulty = -scores.oriented().values.mean(axis=0) * scores.units.factor
    items = _Items(difficulty - difficulty.mean(), matrix, scores.group_codes)
    scopes = {ALL: labels >= 0} | {n: labels == i for i, n in enumerate(names) if len(names) > 1}
    rows, skipped, columns = [], [], np.arange(1, matrix.shape[1] + 1)
    for name, inside in scopes.items():
        design = np.column_stack([np.ones(inside.sum()), matrix[inside]])
        if not _estimable(design):
            skipped.append(name)
            continue
        fit = items.fit(inside, design)
        tests = {JOINT: columns} | {str(f): columns[[i]] for i, f in enumerate(features.columns)}
        rows += [(name, *_row(fit, *test, n_resamples, draw)) for test in tests.items()]
    if ALL in skipped:
        raise Unsupported("The features repeat each other, or are too many for so few items.")
    if subscales and not skipped and 1 < len(names) <= _MOST_SLOPES // len(columns):
        fit, tested = _interactions(items, labels)
        rows.append((ALL, *_row(fit, DIFFER, tested, n_resamples, draw)))
    header = ["subscale", "feature", "clusters", "slope", "slope_se", "p_value", "p_bootstrap"]
    return Difficulty(pd.DataFrame(rows, columns=header), confidence_level, _notes(scores, skipped))


def _joined(scores: Scores, features: pd.DataFrame) -> tuple[Scores, Floats]:
    """The items that have every feature, and those features with mean 0 and SD 1."""
    if not (isinstance(features, pd.DataFrame) and 0 < features.shape[1] <= MOST_FEATURES):
        raise InputError(f"The features must be a table of 1 to {MOST_FEATURES} numeric columns.")
    if len(text := features.select_dtypes(exclude=["number", "bool"]).columns):
        raise InputError(f"Features must be numbers, unlike {listed(text)}.")
    features = features.rename(index=str)
    if len(repeated := features.index[features.index.duplicated()]):
        raise InputError(f"The features list an item more than once: {listed(repeated)}.")
    matrix = features.reindex(list(scores.item_labels)).to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(matrix).all(axis=1)
    if not known.any():
        raise InputError(
            f"No item of {scores.origin.name} has features. Its ids begin "
            f"{listed(scores.item_labels[:3])}, and theirs {listed(features.index[:3])}."
        )
    if not known.all():
        note = f"Set aside {counted(int((~known).sum()), 'item')} without every feature."
        scores, matrix = scores.take(items=known).noting(note), matrix[known]
    if len(constant := features.columns[np.ptp(matrix, axis=0) == 0]):
        raise InputError(f"These features are the same for every item: {listed(constant)}.")
    return scores, (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)


def _estimable(design: Floats) -> bool:
    rows, columns = design.shape
    return rows >= columns + _SPARE_ITEMS and bool(
        np.linalg.matrix_rank(design, rtol=1e-6) == columns
    )


def _interactions(items: _Items, labels: Ints) -> tuple[ClusteredFit, Ints]:
    """A fit with each subscale's own level and slopes, and the columns that set slopes apart."""
    levels = labels[:, None] == np.arange(labels.max() + 1)
    extra = (levels[:, 1:, None] * items.features[:, None, :]).reshape(len(labels), -1)
    design = np.column_stack([extra, levels, items.features])
    return items.fit(labels >= 0, design), np.arange(extra.shape[1])


def _row(
    fit: ClusteredFit, name: str, tested: Ints, n_resamples: int, draw: np.random.Generator
) -> tuple[Any, ...]:
    slope = fit.coefficients[tested[0]], fit.covariance[tested[0], tested[0]] ** 0.5
    estimate = (np.nan, np.nan) if name in (JOINT, DIFFER) else slope
    return name, fit.n_clusters, *estimate, *fit.test(tested, n_resamples, draw)


def _notes(scores: Scores, skipped: list[str]) -> tuple[str, ...]:
    clustering = (
        f"Errors are clustered by subject where there are {FEWEST_CLUSTERS} or more. Elsewhere "
        "they are by item, and speak only of the subjects at hand."
    )
    left_out = f"Too few items, or features that do not vary apart, in: {listed(skipped)}."
    return (*scores.caveats, clustering, *([left_out] if skipped else []))
