"""New models' full scores, and the chance that each pair is in the right order."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError, require_between
from analysis.prose import counted, listed, rounded
from analysis.results import Result
from analysis.scores import SIMULATED, Scores
from analysis.subsets.calibration import limits, order_probability
from analysis.subsets.estimators import restored
from analysis.subsets.matching import answers_to, labels
from analysis.subsets.record import Record
from analysis.units import Units

MOST_MISSING = 0.2
MOST_PAIRED = 5_000


class _Estimates(NamedTuple):
    """Raw and oriented. The missing answers could put the estimate from `least` to `most`.

    Whatever the other items hold, the full score lies from `floor` to `ceiling`.
    """

    value: Floats
    least: Floats
    most: Floats
    floor: Floats
    ceiling: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Order(Result):
    """A row per pair: model_a, model_b, gap, and the probability that a is better in full."""

    table: pd.DataFrame
    notes: tuple[str, ...]

    def summary(self) -> str:
        if self.table.empty:
            return "With one model there is no order."
        chances = self.table["probability"]
        return (
            f"Of {counted(len(chances), 'pair')}, {(chances >= 0.9).sum():,} will keep their order "
            f"on the full benchmark with a probability of at least 90%; expect about "
            f"{rounded(float((1 - chances).sum()))} in all to be reversed."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result):
    """A row per model, best first. `p_above_next` is the chance that it beats the row below."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    record: Record
    confidence_level: float
    _estimates: _Estimates

    @property
    def units(self) -> Units:
        return Units(self.record.benchmark.points)

    @cached_property
    def pairs(self) -> Order:
        """Every pair, with the model that is estimated to be better first."""
        if len(self.table) > MOST_PAIRED:
            raise InputError(f"Pairs are listed for at most {MOST_PAIRED:,} models.")
        first, second = np.triu_indices(len(self.table), 1)
        models, values = self.table["model"].to_numpy(), self.table["score"].to_numpy()
        columns = {
            "model_a": models[first],
            "model_b": models[second],
            "gap": np.abs(values[first] - values[second]),
            "probability": _chances(self.record, self._estimates, first, second),
        }
        return Order(pd.DataFrame(columns), self.notes)

    def summary(self) -> str:
        best = self.table.iloc[0]
        sentence = (
            f"{best['model']} is estimated at {self.units.amount(best['score'])} on the full "
            f"benchmark ({self.confidence_level:.0%} interval: {rounded(best['score_low'])} to "
            f"{rounded(best['score_high'])})"
        )
        if len(self.table) == 1:
            return f"{sentence}."
        chance = "over 99%" if best["p_above_next"] > 0.99 else f"{best['p_above_next']:.0%}"
        return (
            f"{sentence}, the best of {len(self.table):,}. The probability that it beats "
            f"{self.table['model'].iloc[1]} there is {chance}."
        )


def predict(record: Record, scores: Scores, confidence_level: float) -> Prediction:
    if not isinstance(scores, Scores):
        raise TypeError(f"Expected Scores, not {type(scores).__name__}: call analysis.load first.")
    require_between("confidence_level", confidence_level)
    answers = answers_to(record, scores)
    usable, notes = _usable(record, scores, np.isnan(answers))
    answers, models = answers[usable], np.array(scores.models, dtype=object)[usable]
    estimates = _estimate(record, answers)
    order = np.argsort(-estimates.value, kind="stable")
    estimates = _Estimates(*(part[order] for part in estimates))
    answers, models, places = answers[order], models[order], np.arange(len(order))
    table = pd.DataFrame(
        {
            "model": models,
            **_reported(record, estimates, answers, confidence_level),
            "p_above_next": [*_chances(record, estimates, places[:-1], places[1:]), np.nan],
            "items": (~np.isnan(answers)).sum(axis=1),
            "missing": np.isnan(answers).sum(axis=1),
        }
    )
    simulated = record.benchmark.simulated or scores.origin.simulated
    notes = [
        *([SIMULATED] if simulated else []),
        Units(record.benchmark.points).note,
        *(["Lower scores are better."] if record.benchmark.lower_is_better else []),
        *scores.notes,
        *notes,
        *_range_notes(record, estimates.value, answers, models),
    ]
    return Prediction(table, tuple(notes), record, confidence_level, estimates)


def _usable(record: Record, scores: Scores, absent: Bools) -> tuple[Bools, list[str]]:
    lacking, size = absent.sum(axis=1), len(record.items)
    usable: Bools = lacking <= MOST_MISSING * size
    names = np.array(scores.models, dtype=object)
    if not usable.any():
        nearest = int(lacking.argmin())
        items = listed(np.array(labels(record), dtype=object)[absent[nearest]])
        raise InputError(
            f"{scores.origin.name}: every model lacks over {MOST_MISSING:.0%} of the subset's "
            f"{counted(size, 'item')}. {names[nearest]} lacks {lacking[nearest]:,}: {items}."
        )
    notes = []
    if not usable.all():
        notes.append(
            f"Set aside for lacking over {MOST_MISSING:.0%} of the subset's items: "
            f"{listed(names[~usable], 20)}."
        )
    if lacking[usable].any():
        notes.append(
            "Intervals allow for any score on the items that are missing for "
            f"{listed(names[usable & (lacking > 0)], 20)}."
        )
    return usable, notes


def _estimate(record: Record, answers: Floats) -> _Estimates:
    """A missing answer is taken as the item's mean plus the model's lead on its other items."""
    choice, absent, benchmark = restored(record), np.isnan(answers), record.benchmark
    confident = getattr(choice, "uses_confidences", False)
    worst, best = (0, 1) if confident else (benchmark.lowest, benchmark.highest)
    means, weights = np.array([(item.mean, item.weight) for item in record.items]).T
    likely = np.clip(means + np.nanmean(answers - means, axis=1, keepdims=True), worst, best)
    fillings = (likely, np.where(weights < 0, best, worst), np.where(weights < 0, worst, best))
    values = np.array([choice.estimate(np.where(absent, fill, answers)) for fill in fillings])
    floor, ceiling = np.full((2, len(answers)), [[-np.inf], [np.inf]])
    if benchmark.points:
        seen = answers[:, :0] if confident else answers
        floor = np.nansum(seen, axis=1) / benchmark.items
        ceiling = 1 - np.nansum(1 - seen, axis=1) / benchmark.items
    value = np.clip(values[0], floor, ceiling)
    return _Estimates(value, values.min(axis=0), values.max(axis=0), floor, ceiling)


def _reported(
    record: Record, estimates: _Estimates, answers: Floats, level: float
) -> dict[str, Floats]:
    value, least, most, floor, ceiling = estimates
    ends = [limits(record.calibration, estimate, level) for estimate in (value, least, most)]
    low, high = np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))
    # Past the best known model, nothing shows that the chosen items stay easier than the rest.
    high = np.where(high > record.benchmark.best, np.fmax(high, np.nanmean(answers, axis=1)), high)
    columns = np.clip([value, low, high], floor, ceiling)
    units = Units(record.benchmark.points)
    if record.benchmark.lower_is_better:
        columns = units.flip(columns[[0, 2, 1]])
    return dict(zip(("score", "score_low", "score_high"), units.factor * columns, strict=True))


def _chances(record: Record, estimates: _Estimates, first: Ints, second: Ints) -> Floats:
    # A quarter of the range that the missing answers allow stands for a standard deviation.
    doubt, value = (estimates.most - estimates.least) / 4, estimates.value
    together = np.hypot(doubt[first], doubt[second])
    return order_probability(record.calibration, value[first], value[second], together)


def _range_notes(
    record: Record, estimates: Floats, answers: Floats, models: NDArray[np.object_]
) -> list[str]:
    notes = []
    if (beyond := estimates > record.benchmark.best).any():
        notes.append(
            f"The estimate for {listed(models[beyond])} is better than any model that the subset "
            "was built from, so it is an extrapolation."
        )
    if (perfect := np.nanmin(answers, axis=1) >= record.benchmark.highest).any():
        notes.append(
            f"The subset is too easy to place {listed(models[perfect])}: every answer has the "
            "best score."
        )
    return notes
