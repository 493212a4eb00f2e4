"""A leaderboard in rank order, and the pairs on it that are tested together."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.checks import pairing_notes
from analysis.errors import InputError, Unsupported, require_choice, require_count
from analysis.missing import complete
from analysis.prose import counted, listed
from analysis.resolution.paired import Differences, differences, rounding_noise
from analysis.scores import Scores
from analysis.units import Units

AVERAGES = ("items", "groups")
PAIRS = ("adjacent", "all")
MOST_MODELS = 5_000
MOST_MODELS_IN_ALL_PAIRS = 2_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Raw models × items scores, higher being better, and each item's group as 0, 1, …

    With `by_group` every group has the same weight in a mean; otherwise every item has.
    """

    values: Floats
    groups: Ints
    by_group: bool
    units: Units
    span: float

    @cached_property
    def group_sizes(self) -> Ints:
        return np.bincount(self.groups)

    @cached_property
    def weights(self) -> Floats | None:
        """Each item's share of the mean, or None where all are equal."""
        sizes = self.group_sizes
        return 1 / (len(sizes) * sizes[self.groups]) if self.by_group and np.ptp(sizes) else None

    @property
    def clustered(self) -> bool:
        """Whether scores can vary both between groups and within them."""
        return 1 < len(self.group_sizes) < len(self.groups)

    @property
    def means(self) -> Floats:
        return np.asarray(np.average(self.values, axis=1, weights=self.weights))

    def compare(self, first: Ints, second: Ints) -> Differences:
        paired = differences(self.values, first, second, self.weights)
        return replace(paired, span=self.span, bounded=self.units.points)

    def of_models(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])

    def of_groups(self, chosen: Ints) -> Self:
        """The items of these groups. A group that is chosen twice counts as two groups."""
        members = np.split(np.argsort(self.groups, kind="stable"), self.group_sizes.cumsum())
        columns = np.concatenate([members[group] for group in chosen.tolist()])
        groups = np.repeat(np.arange(len(chosen)), self.group_sizes[chosen])
        return replace(self, values=self.values[:, columns], groups=groups)


@dataclass(frozen=True, eq=False)
class Board:
    """Models from best to worst; tied ones share a rank and are in order of name.

    `means` are as reported: in `sample.units` and in the data's own direction.
    """

    sample: Sample
    models: tuple[str, ...]
    ranks: Ints
    means: Floats
    group_names: tuple[str, ...]
    set_aside: frozenset[str]
    lower_is_better: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, scores: Scores, missing: str, average: str = "items") -> Self:
        require_choice("average", average, AVERAGES)
        given, scores = scores, complete(scores, missing)
        _require_comparable(scores, average)
        values, units = scores.oriented().values, scores.units
        span = 1.0 if units.points else float(np.ptp(values)) or 1.0
        sample = Sample(values, scores.group_codes, average == "groups", units, span)
        means = sample.means
        ranks = 1 + np.searchsorted(np.sort(-means), -means - rounding_noise(values))
        order = np.array(sorted(range(len(scores)), key=lambda m: (ranks[m], scores.models[m])))
        group_names = tuple(sorted(set(scores.groups or ())))
        notes = [*scores.caveats, *pairing_notes(scores)]
        if sample.by_group:
            notes.append(f"Scores are means over {counted(len(group_names), 'group')}, not items.")
        return cls(
            sample=sample.of_models(order),
            models=tuple(scores.models[model] for model in order.tolist()),
            ranks=ranks[order],
            means=(units.flip(means) if scores.lower_is_better else means)[order] * units.factor,
            group_names=group_names,
            set_aside=frozenset(given.models) - set(scores.models),
            lower_is_better=scores.lower_is_better,
            notes=tuple(notes),
        )

    def leading(self, top: int | None, least: int = 2) -> int:
        """How many models `top` takes in."""
        if top is None:
            return len(self.models)
        require_count("top", top, least=least)
        return min(int(top), len(self.models))

    def position(self, model: str) -> int:
        if model in self.set_aside:
            raise InputError(
                f"{model} lacks too many scores and was set aside. To compare it on the items "
                "that all models share, use --missing common."
            )
        if model not in self.models:
            nearest = get_close_matches(str(model), self.models, cutoff=0.4) or self.models
            raise InputError(f"There is no model {model!r}. Some that exist: {listed(nearest)}.")
        return self.models.index(model)


def _require_comparable(scores: Scores, average: str) -> None:
    if len(scores) < 2:
        only = f"{scores.origin.name} has just one with enough scores, {scores.models[0]}"
        raise Unsupported(f"A comparison needs two models, and {only}.")
    if len(scores) > MOST_MODELS:
        raise Unsupported(
            f"{scores.origin.name} has {len(scores):,} models, and at most {MOST_MODELS:,} "
            "can be compared pair by pair."
        )
    if average == "groups" and scores.groups is None:
        raise Unsupported(f"{scores.origin.name}: the items have no groups to average over.")


class Family(NamedTuple):
    """Pairs of rows whose p-values are adjusted together, and the positions of those shown."""

    first: Ints
    second: Ints
    shown: Ints

    @classmethod
    def among(cls, models: int, pairs: str) -> "Family":
        """All pairs count even where only neighbours are shown: the data chose the neighbours."""
        if pairs == "all" and models > MOST_MODELS_IN_ALL_PAIRS:
            raise InputError(
                f"All pairs can be listed for at most {MOST_MODELS_IN_ALL_PAIRS:,} models, not "
                f"{models:,}. Use --top, or list adjacent pairs."
            )
        first, second = np.triu_indices(models, 1)
        shown = np.arange(len(first)) if pairs == "all" else np.flatnonzero(second == first + 1)
        return cls(first, second, shown)

    @classmethod
    def against(cls, baseline: int, models: int, top: int) -> "Family":
        """Every challenger counts even where only the top is shown: the data chose the top."""
        others = np.delete(np.arange(models), baseline)
        return cls(others, np.full_like(others, baseline), np.flatnonzero(others < top))
