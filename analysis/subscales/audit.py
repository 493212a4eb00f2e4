"""`audit_subscales`: does any part of a benchmark rank models differently, beyond chance?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.checks import pairing_notes
from analysis.errors import Unsupported, require_count
from analysis.missing import complete
from analysis.progress import progress_bar
from analysis.prose import counted, listed
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.subscales.agreement import LEAST_RELIABILITY, Parts
from analysis.subscales.chance import against_chance, require_options
from analysis.subscales.grouping import subject_subscales

FEWEST_MODELS, MOST_SUBSCALES = 4, 2000
# The mean over this many draws is precise enough, and every pair costs a product of its own.
_DRAWS_FOR_PAIRS = 100


@dataclass(frozen=True, eq=False, repr=False)
class SubscaleAudit(Result):
    """`table` has a row per subscale and `correlations` a row per pair of them.

    A figure's `_chance`, `_chance_low` and `_chance_high` are its mean and range over random item
    sets of the same size. `subject_` columns are for random sets of as many whole subjects.
    """

    table: pd.DataFrame
    correlations: pd.DataFrame
    top: int
    confidence_level: float
    notes: tuple[str, ...]

    def readable(self) -> pd.DataFrame:
        names = {
            "subscale": "subscale",
            "items": "items",
            "displacement": f"top {self.top} lost",
            "displacement_chance": "by chance",
            "subject_displacement_chance": "by subject",
            "displaced": "beyond",
            "correlation": "r with rest",
            "correlation_chance": "r by chance",
            "distinct": "distinct",
        }
        return self.table.filter(list(names)).rename(columns=names).round(2)

    def summary(self) -> str:
        table = self.table
        displaced, distinct = (table["subscale"][table[name]] for name in ("displaced", "distinct"))
        text = (
            f"On average a subscale's top {self.top} lacks {table['displacement'].mean():.0%} of "
            f"the overall top {self.top}, and a random item set of its size "
            f"{table['displacement_chance'].mean():.0%}; "
            f"beyond chance: {listed(displaced) or 'none'}."
        )
        if table["correlation_p_value"].isna().all():
            return f"{text} No subscale is reliable enough to correct its correlations."
        return (
            f"{text} Corrected for reliability, the median correlation with the other items is "
            f"{table['correlation'].median():.2f}; below chance: {listed(distinct) or 'none'}."
        )


def audit_subscales(
    scores: Scores,
    *,
    subscales: Mapping[str, str] | None = None,
    top: int | None = None,
    missing: str = "auto",
    n_resamples: int = 1000,
    confidence_level: float = 0.95,
    rng: Seed = 0,
) -> SubscaleAudit:
    """Top-K displacement and corrected correlations of each subscale, beside chance.

    Subscales are the data's groups, unless `subscales` maps groups to larger ones, such as subjects
    to STEM. Displacement is the share of the overall `top` (10, or half the models if fewer) that
    the subscale's own top lacks. Correlations are divided by the root of both reliabilities, so
    parts that measure one thing give about 1. Verdicts allow for the number of subscales.
    After Paquin and Jain (arXiv:2609.09372).
    """
    require_options(n_resamples, confidence_level)
    scores = complete(scores, missing)
    names, of_subject = subject_subscales(scores, subscales)
    _require_support(scores, len(names))
    top = min(10, len(scores) // 2) if top is None else top
    require_count("top", top, most=len(scores) - 1)
    seed, labels = root_seed(rng), of_subject[scores.group_codes]
    items = Parts.of_items(scores.oriented().values)
    parts = items.merged(labels)
    table = pd.DataFrame({"subscale": names, "items": parts.sizes.astype(int)})
    table["subjects"], table["reliability"] = np.bincount(of_subject), parts.reliability()
    table["displacement"], table["correlation"] = _figures(parts, top)
    controls = {"": (items, labels)}
    if len(of_subject) > len(names):
        controls["subject_"] = (items.merged(scores.group_codes), of_subject)
    for prefix, (units, codes) in controls.items():
        regrouped = _regrouped(units, codes, n_resamples, seed)
        draws = np.array([_figures(random, top) for random in regrouped])
        table = table.assign(**_control(table, draws, prefix, confidence_level))
    for verdict, figure in (("displaced", "displacement"), ("distinct", "correlation")):
        adjusted = table[[f"{prefix}{figure}_p_adjusted" for prefix in controls]]
        table[verdict] = (adjusted <= 1 - confidence_level).all(axis=1)
    pairs = _pairs(names, parts, _regrouped(items, labels, _DRAWS_FOR_PAIRS, seed))
    notes = (*scores.caveats, *pairing_notes(scores), *_notes(table))
    return SubscaleAudit(table, pairs, top, confidence_level, notes)


def _require_support(scores: Scores, count: int) -> None:
    where = scores.origin.name
    if count < 2:
        raise Unsupported(f"{where}: an audit of subscales needs at least two groups of items.")
    if count > MOST_SUBSCALES:
        raise Unsupported(f"{where}: {count:,} subscales is over the limit of {MOST_SUBSCALES:,}.")
    if len(scores) < FEWEST_MODELS:
        raise Unsupported(f"{where}: an audit of subscales needs at least {FEWEST_MODELS} models.")


def _figures(parts: Parts, top: int) -> tuple[Floats, Floats]:
    return parts.displacement(top), parts.correlation_with_rest()


def _regrouped(units: Parts, labels: Ints, count: int, seed: int) -> Iterator[Parts]:
    draw = stream(seed, "subscales", len(labels))
    with progress_bar("Regrouping at random", count) as bar:
        for _ in range(count):
            yield units.merged(draw.permutation(labels))
            bar.update()


def _control(table: pd.DataFrame, draws: Floats, prefix: str, level: float) -> dict[str, Floats]:
    """Displacement is surprising when high, and correlation when low."""
    high = against_chance(table["displacement"].to_numpy(), draws[:, 0], level)
    low = against_chance(-table["correlation"].to_numpy(), -draws[:, 1], level)
    low |= {
        "chance": -low["chance"],
        "chance_low": -low["chance_high"],
        "chance_high": -low["chance_low"],
    }
    return {
        f"{prefix}{figure}_{name}": column
        for figure, columns in (("displacement", high), ("correlation", low))
        for name, column in columns.items()
    }


def _pairs(names: list[str], parts: Parts, regrouped: Iterator[Parts]) -> pd.DataFrame:
    upper = np.triu_indices(len(names), 1)
    total, count = np.zeros((2, len(upper[0])))
    for random in regrouped:
        drawn = random.correlations(corrected=True)[upper]
        total, count = total + np.nan_to_num(drawn), count + np.isfinite(drawn)
    labels = np.array(names, dtype=object)
    return pd.DataFrame(
        {
            "subscale_a": labels[upper[0]],
            "subscale_b": labels[upper[1]],
            "correlation": parts.correlations(corrected=False)[upper],
            "corrected": parts.correlations(corrected=True)[upper],
            "corrected_chance": total / np.where(count > 0, count, np.nan),
        }
    )


def _notes(table: pd.DataFrame) -> list[str]:
    notes = []
    if len(weak := table["subscale"][table["correlation"].isna()]):
        notes.append(
            f"No corrected correlation for {counted(len(weak), 'subscale')}, where it or the rest "
            f"has a reliability below {LEAST_RELIABILITY}: {listed(weak)}."
        )
    if "subject_displacement_chance" in table:
        notes.append("A verdict must beat both random items and random sets of whole subjects.")
    return notes
