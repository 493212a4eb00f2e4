"""The three verdicts on a pair: for new items, for new groups, and under repeated looks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats
from analysis.errors import require_choice
from analysis.resolution import anytime, clusters, significance
from analysis.resolution.board import Family, Sample
from analysis.resolution.paired import Differences
from analysis.resolution.sizing import Standard

Columns = dict[str, Any]

_CLUSTERED = (
    "design_effect",
    "icc",
    "q_clustered",
    "n_required_clustered",
    "gap_low_clustered",
    "gap_high_clustered",
    "p_clustered",
    "p_clustered_adjusted",
)
_ANYTIME = ("e_value", "gap_low_anytime", "gap_high_anytime", "p_anytime_adjusted")


@dataclass(frozen=True)
class Rules:
    """What counts as resolved: q ≥ 1 at this standard, and a corrected p-value within its α."""

    standard: Standard
    test: str
    correction: str

    def __post_init__(self) -> None:
        require_choice("test", self.test, significance.TESTS)
        require_choice("correction", self.correction, significance.CORRECTIONS)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Tests a whole family of pairs, and gives columns, in reported units, for those shown."""

    sample: Sample
    family: Family
    rules: Rules

    @cached_property
    def shown(self) -> Differences:
        return self._paired.take(self.family.shown)

    @cached_property
    def required(self) -> Floats:
        return self.rules.standard.required(self.shown.gap, self.shown.variance)

    @cached_property
    def q(self) -> Floats:
        return self.shown.n / self.required

    @property
    def p_adjusted(self) -> Floats:
        return self._p_adjusted[self.family.shown]

    def resolved_in_family(self) -> int:
        """How many pairs are resolved, shown or not."""
        paired = self._paired
        q = paired.n / self.rules.standard.required(paired.gap, paired.variance)
        return int(self._verdict(q, self._p_adjusted).sum())

    def resolved(self) -> Bools:
        return self._verdict(self.q, self.p_adjusted)

    def resolved_clustered(self) -> Bools:
        return self._verdict(self.q / self._design_effects[0], self._p_clustered_adjusted)

    def for_items(self) -> Columns:
        shown, standard, factor = self.shown, self.rules.standard, self.sample.units.factor
        p = self._p[self.family.shown]
        corrected = standard.shared_by(len(self._p)).required(shown.gap, shown.variance)
        return {
            "n": shown.n,
            "gap": shown.gap * factor,
            "gap_low": self._interval[0] * factor,
            "gap_high": self._interval[1] * factor,
            "p_value": p,
            "p_adjusted": self.p_adjusted,
            "n_required": np.ceil(self.required),
            "q": self.q,
            "mde": standard.detectable(shown.variance, shown.n) * factor,
            "resolved": self.resolved(),
            "resolved_unadjusted": self._verdict(self.q, p),
            "n_required_adjusted": np.ceil(corrected),
            "test": significance.names_of_tests(shown, self.rules.test),
        }

    def for_groups(self) -> Columns:
        """Groups never narrow an interval: with few, their own spread can be small by luck."""
        if not self.sample.clustered:
            return self._empty(_CLUSTERED, "resolved_clustered")
        effect, icc = self._design_effects
        errors, freedom = self._errors[self.family.shown], clusters.degrees_of_freedom(self.sample)
        low, high = self.shown.clipped(
            *significance.t_interval(self.shown.gap, errors, freedom, self.rules.standard.alpha)
        )
        return {
            "design_effect": effect,
            "icc": icc,
            "q_clustered": self.q / effect,
            "n_required_clustered": np.ceil(self.required * effect),
            "gap_low_clustered": np.minimum(low, self._interval[0]) * self.sample.units.factor,
            "gap_high_clustered": np.maximum(high, self._interval[1]) * self.sample.units.factor,
            "p_clustered": self._p_clustered[self.family.shown],
            "p_clustered_adjusted": self._p_clustered_adjusted,
            "resolved_clustered": pd.array(self.resolved_clustered(), dtype="boolean"),
        }

    def for_any_time(self) -> Columns:
        """Empty with unequal weights, which change with every item that arrives."""
        if self.sample.weights is not None:
            return self._empty(_ANYTIME, "resolved_anytime")
        log_e = anytime.log_e_values(self._paired)
        adjusted = self._adjusted(np.exp(-np.maximum(log_e, 0)))
        low, high = anytime.confidence_sequences(self.shown, self.rules.standard.alpha)
        return {
            "e_value": np.exp(np.minimum(log_e[self.family.shown], np.log(1e300))),
            "gap_low_anytime": low * self.sample.units.factor,
            "gap_high_anytime": high * self.sample.units.factor,
            "p_anytime_adjusted": adjusted,
            "resolved_anytime": pd.array(self._verdict(self.q, adjusted), dtype="boolean"),
        }

    @cached_property
    def _paired(self) -> Differences:
        return self.sample.compare(self.family.first, self.family.second)

    @cached_property
    def _p(self) -> Floats:
        return significance.p_values(self._paired, self.rules.test)

    @cached_property
    def _p_adjusted(self) -> Floats:
        return significance.adjust(self._p, self.rules.correction)

    @cached_property
    def _interval(self) -> tuple[Floats, Floats]:
        return significance.intervals(self.shown, self.rules.standard.alpha)

    @cached_property
    def _design_effects(self) -> tuple[Floats, Floats]:
        first, second, shown = self.family
        return clusters.design_effects(self.sample, first[shown], second[shown])

    @cached_property
    def _errors(self) -> Floats:
        return clusters.jackknife_errors(self.sample, self.family.first, self.family.second)

    @cached_property
    def _p_clustered(self) -> Floats:
        freedom = clusters.degrees_of_freedom(self.sample)
        return np.maximum(significance.t_test(self._paired.gap, self._errors, freedom), self._p)

    @cached_property
    def _p_clustered_adjusted(self) -> Floats:
        return self._adjusted(self._p_clustered)

    def _adjusted(self, p: Floats) -> Floats:
        return significance.adjust(p, self.rules.correction)[self.family.shown]

    def _verdict(self, q: Floats, p: Floats) -> Bools:
        return (q >= 1) & (p <= self.rules.standard.alpha)

    def _empty(self, numbers: tuple[str, ...], verdict: str) -> Columns:
        unknown = np.full(len(self.family.shown), np.nan)
        return {**dict.fromkeys(numbers, unknown), verdict: pd.array(unknown, dtype="boolean")}
