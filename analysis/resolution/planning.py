"""`power`: the items that a named gap needs, and what a given number of items can find."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import InputError, require_between, require_count
from analysis.prose import counted
from analysis.resolution.assumptions import Assumption, from_pilot, from_rates, from_spread
from analysis.resolution.operating import Effect
from analysis.resolution.sizing import Standard
from analysis.results import Result
from analysis.scores import Scores
from analysis.units import Units

MOST_ITEMS = 10**12
# A gap this small was probably meant as a fraction.
_FRACTION_BELOW = 0.2
_WAYS = (
    "Describe the comparison in one of three ways: --p-a and --rho with --p-b or --gap; "
    "--pilot and --gap; or, for graded scores, --sd and --gap."
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """One row. `n_required` is the Wald formula's size and `n_exact` that of the test that
    `resolve` runs: plan with `n_exact`. `power` is that test's at `n`, and `power_wald` the
    formula's."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    effect: Effect
    standard: Standard
    units: Units

    @property
    def gap(self) -> float:
        return abs(self.effect.gap) * self.units.factor

    @property
    def n_exact(self) -> float:
        return float(self.table["n_exact"].iloc[0])

    def curve(self, sizes: Sequence[int]) -> pd.DataFrame:
        """The columns n, power, power_wald and mde at each size."""
        return pd.DataFrame([_at(n, self.effect, self.standard, self.units) for n in sizes])

    def for_gap(self, gap: float) -> "Plan":
        """The plan for another gap in reported units, with the same noise."""
        require_between("gap", gap, 0, math.inf)
        effect = self.effect.with_gap(gap / self.units.factor)
        return _plan(Assumption(effect, self.units, self.notes[:-1]), self.standard, None)

    def readable(self) -> pd.DataFrame:
        shown = self.table.drop(columns=["alpha", "power_wald", "n_shortcut"], errors="ignore")
        return shown.astype(float).dropna(axis=1)

    def summary(self) -> str:
        row, chance = self.table.to_dict("records")[0], f"{100 * self.standard.power:g}%"
        text = "No number of items separates two models with the same score."
        if math.isfinite(self.n_exact):
            text = (
                f"Plan on {counted(int(self.n_exact), 'item')} to find a gap of "
                f"{self.units.amount(self.gap)} with {chance} power at "
                f"α = {self.standard.alpha:.3g}."
            )
        if "n" not in row:
            return text
        return (
            f"{text} With {counted(row['n'], 'item')} the power is {100 * row['power']:.0f}%, and "
            f"the smallest gap found {chance} of the time is about {self.units.amount(row['mde'])}."
        )


def power(
    pilot: Scores | None = None,
    *,
    gap: float | None = None,
    p_a: float | None = None,
    p_b: float | None = None,
    rho: float | None = None,
    sd: float | None = None,
    n: int | None = None,
    models: Sequence[str] | None = None,
    comparisons: int = 1,
    alpha: float = 0.05,
    power: float = 0.8,
    missing: str = "auto",
) -> Plan:
    """The items that a paired test needs to find a true gap, and with `n`, what n items can do.

    The noise comes from one of three places. Accuracies `p_a` and `p_b` (or `p_a` and the `gap` in
    points by which B trails) with the correlation `rho` of the models' 0/1 scores. A `pilot` run:
    the median pair among its top ten models, or among `models`. Or `sd`, the standard deviation
    of per-item differences in graded scores. `gap` is in reported units. `comparisons` divides
    `alpha` among that many tests.
    """
    require_count("comparisons", comparisons, most=10**9)
    standard = Standard(alpha, power).shared_by(comparisons)
    if gap is not None:
        require_between("gap", gap, 0, math.inf)
    rates_given = any(value is not None for value in (p_a, p_b, rho))
    if (pilot is not None) + rates_given + (sd is not None) != 1 or (gap is None) == (p_b is None):
        raise InputError(_WAYS)
    if models is not None and pilot is None:
        raise InputError("--models picks models from a pilot, so it needs --pilot.")
    if pilot is not None and gap is not None:
        assumed = from_pilot(pilot, gap, models, missing)
    elif sd is not None and gap is not None:
        assumed = from_spread(sd, gap)
    elif p_a is not None and rho is not None:
        assumed = from_rates(p_a, p_b, gap, rho)
    else:
        raise InputError(_WAYS)
    if gap is not None and gap < _FRACTION_BELOW and assumed.units.points:
        hint = f"The gap is in points: for a difference of {gap:g} in accuracy, give {100 * gap:g}."
        assumed = assumed._replace(notes=(*assumed.notes, hint))
    return _plan(assumed, standard, n)


def shortcut_items(p_a: float, p_b: float, rho: float, standard: Standard) -> float:
    """(1 − ρ) Z² / h², with Cohen's h. It counts one model's variance where a difference has two
    models' worth, so for close models it is half of N*."""
    h = 2 * (math.asin(math.sqrt(p_a)) - math.asin(math.sqrt(p_b)))
    return (1 - rho) * standard.z**2 / h**2 if h else math.inf


def tabulate_shortcut(p_a: float, rho: float, gaps: Sequence[float]) -> pd.DataFrame:
    """For each gap in points: N*, the shortcut's size, and the exact test's power at each."""
    rows = []
    for gap in gaps:
        plan = power(p_a=p_a, gap=gap, rho=rho)
        sizes = [int(plan.table[name].iloc[0]) for name in ("n_required", "n_shortcut")]
        rows.append([gap, *sizes, *plan.curve(sizes)["power"]])
    columns = ["gap", "n_required", "n_shortcut", "power_required", "power_shortcut"]
    return pd.DataFrame(rows, columns=columns)


def _plan(assumed: Assumption, standard: Standard, n: int | None) -> Plan:
    effect, units = assumed.effect, assumed.units
    row = {
        "n_required": _whole(float(standard.required(effect.gap, effect.variance))),
        "n_exact": _whole(effect.exact_items(standard)),
        **({} if n is None else _at(n, effect, standard, units)),
        "gap": abs(effect.gap) * units.factor,
        "sd": math.sqrt(effect.variance) * units.factor,
        "rho": assumed.rho,
        "alpha": standard.alpha,
    }
    if assumed.rates:
        row["n_shortcut"] = _whole(shortcut_items(*assumed.rates, assumed.rho, standard))
    test = "exact McNemar test" if effect.binary else "paired t-test"
    note = f"n_required is the Wald formula's size; n_exact is what the {test} needs."
    return Plan(pd.DataFrame([row]), (*assumed.notes, note), effect, standard, units)


def _at(n: int, effect: Effect, standard: Standard, units: Units) -> dict[str, float]:
    require_count("n", n, most=MOST_ITEMS)
    return {
        "n": n,
        "power": effect.exact_power(int(n), standard),
        "mde": float(standard.detectable(effect.variance, n)) * units.factor,
        "power_wald": effect.wald_power(n, standard),
    }


def _whole(items: float) -> float:
    return math.ceil(items) if items < 2**53 else float(np.ceil(items))
