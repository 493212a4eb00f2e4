"""`find_biased_items`: items that favour a family of models over others of equal ability."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats, Ints
from analysis.checks import pairing_notes
from analysis.errors import Unsupported
from analysis.missing import complete
from analysis.progress import progress_bar
from analysis.prose import listed
from analysis.reliability.families import family_codes, organisation
from analysis.resolution.significance import adjust
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.subscales.chance import against_chance, require_options, shuffled_within
from analysis.subscales.mantel_haenszel import Tables, ability_strata, ets_classes, is_large

FEWEST_MEMBERS = 5
_RELATIVES = (
    "Relatives share quirks, so an excess shows that a family answers alike, "
    "not that its items are unfair."
)


@dataclass(frozen=True, eq=False, repr=False)
class ItemBias(Result):
    """`table` counts each family's class C items; `items` lists every class B or C case.

    `chance` is the count for random groups of models with the family's size and abilities.
    """

    table: pd.DataFrame
    items: pd.DataFrame
    confidence_level: float
    notes: tuple[str, ...]

    def readable(self) -> pd.DataFrame:
        shown = ["family", "models", "favoured", "penalised", "chance", "p_adjusted"]
        return self.table[[*shown, "beyond_chance"]]

    def summary(self) -> str:
        table = self.table
        beyond = table["family"][table["beyond_chance"]]
        return (
            f"Items show a large bias for or against a family {table['large'].sum():,} times, "
            f"where random groups of models give {table['chance'].sum():,.0f}. Beyond chance: "
            f"{len(beyond)} of {len(table)} tested{f' ({listed(beyond)})' if len(beyond) else ''}."
        )


class _Strata:
    """Answers sorted into ability strata, ready for any group of their rows."""

    def __init__(self, values: Floats) -> None:
        strata = ability_strata(values.sum(axis=1))
        self.order = np.argsort(strata, kind="stable")
        self.codes, self._answers = strata[self.order], values[self.order].astype(np.float32)
        _, self._all_hits, self._models = self._counts(np.ones(len(values), dtype=bool))

    def tables(self, group: Bools) -> Tables:
        occupied, hits, members = self._counts(group)
        return Tables(hits, self._all_hits[occupied], members, self._models[occupied])

    def _counts(self, group: Bools) -> tuple[Ints, Floats, Floats]:
        codes = self.codes[group]
        occupied = np.unique(codes)
        inside = (occupied[:, None] == codes).astype(np.float32)
        return occupied, inside @ self._answers[group], inside.sum(axis=1, keepdims=True)


def find_biased_items(
    scores: Scores,
    *,
    missing: str = "auto",
    n_resamples: int = 200,
    confidence_level: float = 0.95,
    rng: Seed = 0,
) -> ItemBias:
    """Compare each family of five or more models with all the others, item by item.

    Models are matched on total score in ten strata, and each item gets a Mantel-Haenszel odds ratio
    and an ETS class. The chance control deals the family labels out afresh within each stratum.
    Needs 0/1 scores. After Paquin and Jain (arXiv:2609.09372).
    """
    require_options(n_resamples, confidence_level)
    scores = complete(scores, missing)
    if not scores.binary:
        raise Unsupported(f"{scores.origin.name}: the test of item bias needs scores of 0 or 1.")
    codes = family_codes(scores)
    names = _tested_families(scores, codes)
    strata = _Strata(scores.oriented().values)
    codes, draw = codes[strata.order], stream(root_seed(rng), "item bias")
    cases = [_cases(scores, name, strata.tables(codes == code)) for code, name in names.items()]
    draws = np.empty((n_resamples, len(names)))
    with progress_bar("Shuffling families", n_resamples) as bar:
        for counts in draws:
            dealt = shuffled_within(codes, strata.codes, draw)
            counts[:] = [is_large(*strata.tables(dealt == code).effect()).sum() for code in names]
            bar.update()
    large = [case["delta"][case["ets_class"] == "C"] for case in cases]
    table = pd.DataFrame(
        {
            "family": list(names.values()),
            "models": np.bincount(codes)[list(names)],
            "favoured": [(deltas > 0).sum() for deltas in large],
            "penalised": [(deltas < 0).sum() for deltas in large],
            "large": list(map(len, large)),
        }
    )
    table = table.assign(**against_chance(table["large"].to_numpy(), draws, confidence_level))
    table["beyond_chance"] = table["p_adjusted"] <= 1 - confidence_level
    return ItemBias(
        table.sort_values("large", ascending=False, kind="stable", ignore_index=True),
        pd.concat(cases).sort_values("p_value", kind="stable", ignore_index=True),
        confidence_level,
        (*scores.caveats, *pairing_notes(scores), _RELATIVES),
    )


def _tested_families(scores: Scores, codes: Ints) -> dict[int, str]:
    """The families large enough to test, each named after most of its members."""
    labels = np.array(scores.families or list(map(organisation, scores.models)), dtype=object)
    names = {}
    for code, size in enumerate(np.bincount(codes).tolist()):
        if FEWEST_MEMBERS <= size <= len(codes) - FEWEST_MEMBERS:
            (name, count), *_ = Counter(labels[codes == code]).most_common(1)
            names[code] = name if count == size else f"{name} and near-copies"
    if not names:
        raise Unsupported(
            f"{scores.origin.name}: the test of item bias needs a family of {FEWEST_MEMBERS} "
            "models and as many outside it. Give a family column, or names such as org/model."
        )
    uses, member = Counter(names.values()), dict(zip(codes.tolist(), scores.models, strict=True))
    return {
        code: name if uses[name] == 1 else f"{name} (with {member[code]})"
        for code, name in names.items()
    }


def _cases(scores: Scores, family: str, tables: Tables) -> pd.DataFrame:
    """The family's class B and C items. `q_value` is adjusted over all its items by BH."""
    (delta, error), p_values = tables.effect(), tables.p_values().astype(np.float64)
    every = pd.DataFrame(
        {
            "family": family,
            "item": scores.item_labels,
            "group": scores.groups or "",
            "delta": delta,
            "delta_se": error,
            "ets_class": ets_classes(delta, error, p_values),
            "p_value": p_values,
            "q_value": adjust(p_values, "bh"),
        }
    )
    return every[every["ets_class"] != "A"]
