"""`check`: the measures of a study, for people who have only per-model scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.errors import InputError, Unsupported
from analysis.prose import counted, listed
from analysis.reliability.agreement import Rankings, default_bucket_width
from analysis.reliability.bootstrap import Weights
from analysis.reliability.intervals import Standard
from analysis.reliability.measures import Measures, measure
from analysis.reliability.wording import readable_measures, standard_note, verdict
from analysis.results import Result
from analysis.seeds import Seed, root_seed
from analysis.units import Units

PerModel = Mapping[Any, Any] | pd.Series | pd.DataFrame | Sequence[Any] | Floats
_LEVELS = ["trial", "model"]
# Regression estimates stray a little outside [0, 1]; percentages lie far outside.
_FARTHEST_STRAY = 1.0


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """One row of measures. `curve` is agreement against gap."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    measures: Measures
    standard: Standard
    units: Units

    @property
    def curve(self) -> pd.DataFrame:
        return self.measures.curve

    def readable(self) -> pd.DataFrame:
        return readable_measures(self.table)

    def summary(self) -> str:
        return verdict("This subset", self.measures.row(), self.standard, self.units)


def check(
    full: PerModel,
    micro: PerModel,
    *,
    threshold: float = 0.8,
    bucket_width: float | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 1000,
    rng: Seed = 0,
) -> Check:
    """How reliably `micro` scores rank models as their `full` scores do.

    Each holds a score per model: dicts and Series are joined by name, arrays by position. For
    several trials, give trials × models (an array, a DataFrame or a list of dicts) or a Series
    indexed by (trial, model); `full` may then still be one score per model. `full` decides the
    units. A model that lacks either score is set aside. Direction does not matter, as long as both
    run the same way.
    """
    table, notes = _joined(_series(full, "full"), _series(micro, "micro"))
    truth, estimate = table.to_numpy().T
    units = Units.of(truth)
    if units.points and (np.abs(estimate - 0.5) > 0.5 + _FARTHEST_STRAY).any():
        notes.append("full lies in [0, 1] and micro far outside it: disregard estimation_error.")
    trial, model = (_codes(table.index, level) for level in _LEVELS)
    order = np.lexsort((model, trial))
    rankings = Rankings(
        trial[order], model[order], units.factor * truth[order], units.factor * estimate[order]
    )
    if rankings.lengths.max(initial=0) < 2:
        raise Unsupported("A ranking needs at least two models with both a full and a micro score.")
    if bucket_width is None:
        bucket_width = default_bucket_width(rankings.truth, units)
    standard = Standard(threshold, bucket_width, confidence_level, n_resamples)
    found = measure(rankings, standard, Weights.draw(rankings, n_resamples, root_seed(rng)))
    if len(rankings.lengths) == 1:
        notes.append("With one trial the interval covers the choice of models, not of the subset.")
    row = found.row() | {"bucket_width": bucket_width, "units": units.name}
    caveats = (units.note, *notes, standard_note(standard, units))
    return Check(pd.DataFrame([row]), caveats, found, standard, units)


def _series(scores: PerModel, name: str) -> pd.Series:
    """Indexed by model, or by trial and model."""
    try:
        if isinstance(scores, Mapping | pd.Series):
            given: Any = pd.Series(scores, dtype=np.float64)
        elif np.ndim(scores) == 1 and not isinstance(next(iter(scores), 0), Mapping):
            given = pd.Series(np.asarray(scores, dtype=np.float64))
        else:
            given = pd.DataFrame(scores, dtype=np.float64).stack(future_stack=True)
        series: pd.Series = given.rename_axis(_LEVELS[-given.index.nlevels :]).rename(name)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold one number per model: {error}") from error
    if (infinite := np.isinf(series.to_numpy())).any():
        raise InputError(f"{name} is infinite for {listed(_models(series[infinite]))}.")
    if not series.index.is_unique:
        repeated = _models(series[series.index.duplicated()])
        raise InputError(
            f"{name} has more than one score for {listed(repeated)}. "
            "If these are separate trials, say which trial each belongs to."
        )
    return series


def _joined(full: pd.Series, micro: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Columns full and micro, and a note on models that lack either."""
    names = [set(_models(series)) for series in (full, micro)]
    if names[0] != names[1] and any(models == set(range(len(models))) for models in names):
        raise InputError(
            f"full has {counted(len(names[0]), 'model')} and micro has {len(names[1]):,}. Give "
            "both with names (dicts or Series), or both as arrays of equal length."
        )
    table = pd.concat(full.align(micro), axis=1).dropna()
    lacking = sorted((names[0] | names[1]) - set(_models(table)), key=str)
    note = f"Set aside, for lack of a full or a micro score: {listed(lacking)}."
    return table, [note] if lacking else []


def _models(scores: pd.Series | pd.DataFrame) -> list[Any]:
    return scores.index.unique("model").tolist()


def _codes(index: pd.Index, level: str) -> Ints:
    if level not in index.names:
        return np.zeros(len(index), dtype=np.intp)
    return pd.factorize(index.get_level_values(level), sort=True)[0]
