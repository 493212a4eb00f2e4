"""Adaptive tests replayed on answers that are already known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.errors import Unsupported, require_choice
from analysis.irt.adaptive import (
    FEWEST_ITEMS,
    MOST_ITEMS,
    TARGET_SE,
    Examination,
    StoppingRule,
    Tables,
)
from analysis.irt.algebra import rank_correlation
from analysis.irt.bank import ROUGH_TOLERANCE, ItemBank, calibrate
from analysis.irt.fitting import MODELS
from analysis.missing import complete
from analysis.progress import progress_bar
from analysis.prose import counted, rounded
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.units import Units

FOLDS = 5
FEWEST_MODELS = 10
_Z_95 = 1.959964


@dataclass(frozen=True, eq=False, repr=False)
class AdaptiveReplay(Result):
    """A row per model. `random_estimate` is its mean on equally many random items, and
    `full_ability` its ability from every item."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    rule: StoppingRule
    units: Units

    @property
    def comparison(self) -> pd.DataFrame:
        """How near the adaptive and the random estimates come to the full scores."""
        full = self.table["score"].to_numpy()
        rows = [
            (name, np.abs(estimate - full).mean(), float(rank_correlation(estimate, full)))
            for name, estimate in [
                ("adaptive", self.table["estimate"].to_numpy()),
                ("random", self.table["random_estimate"].to_numpy()),
            ]
        ]
        return pd.DataFrame(rows, columns=["method", "estimation_error", "spearman"])

    def readable(self) -> pd.DataFrame:
        return self.table.drop(columns=["full_ability"])

    def summary(self) -> str:
        ours, random = self.comparison["estimation_error"]
        return (
            f"An adaptive test took a median of "
            f"{counted(round(self.table['items'].median()), 'item')}, and reached a standard error "
            f"of {self.rule.target_se:g} for {self.table['reached'].sum():,} of "
            f"{len(self.table):,} models. It missed the full score by {self.units.amount(ours)} on "
            f"average, against {rounded(random)} for equally many random items."
        )


def replay_adaptive(
    scores: Scores,
    *,
    model: str = "2pl",
    target_se: float = TARGET_SE,
    fewest: int = FEWEST_ITEMS,
    most: int = MOST_ITEMS,
    missing: str = "auto",
    rng: Seed = 0,
) -> AdaptiveReplay:
    """Give every model the test that `AdaptiveSession` would, from its recorded answers.

    The models are dealt into five folds, and each fold is tested with items calibrated on the other
    four. Abilities are on the scale of those four folds.
    """
    require_choice("IRT model", model, MODELS)
    rule, seed = StoppingRule(target_se, fewest, most), root_seed(rng)
    scores = complete(scores, missing)
    if len(scores) < FEWEST_MODELS or scores.shape[1] < 2:
        raise Unsupported(
            f"{scores.origin.name}: a replay calibrates items on some models and tests the others, "
            f"so it needs at least {FEWEST_MODELS} models and 2 items."
        )
    folds = stream(seed, "folds").permutation(len(scores)) % FOLDS
    parts = []
    with progress_bar("replaying", FOLDS, "fold") as bar:
        for fold in range(FOLDS):
            bank = calibrate(scores.take(folds != fold), model, tolerance=ROUGH_TOLERANCE)[0]
            parts.append(_replayed(bank, scores.take(folds == fold), rule, stream(seed, fold)))
            bar.update()
    table = pd.concat(parts).sort_values("ability", ascending=False, ignore_index=True)
    note = (
        f"Each model was tested with {model.upper()} items calibrated on {FOLDS - 1} of {FOLDS} "
        "random folds of the models: never on itself, though perhaps on its relatives."
    )
    return AdaptiveReplay(table, (*scores.caveats, note, _coverage_note(table)), rule, scores.units)


def _coverage_note(table: pd.DataFrame) -> str:
    inside = (table["ability"] - table["full_ability"]).abs() <= _Z_95 * table["ability_se"]
    return (
        f"Standard errors assume the IRT model. Here {inside.mean():.0%} of the tests' 95% "
        "intervals held the ability that all items give."
    )


def _replayed(
    bank: ItemBank, targets: Scores, rule: StoppingRule, rng: np.random.Generator
) -> pd.DataFrame:
    values, factor = targets.values, targets.units.factor
    lengths, abilities, errors, estimates = _administered(bank, values, rule, rng)
    return pd.DataFrame(
        {
            "model": targets.models,
            "ability": abilities,
            "ability_se": errors,
            "items": lengths,
            "reached": errors <= rule.target_se,
            "estimate": factor * estimates,
            "random_estimate": [
                factor * rng.choice(row, length, replace=False).mean()
                for row, length in zip(values, lengths, strict=True)
            ],
            "score": factor * targets.means,
            "full_ability": bank.locate(values)[:, 0],
        }
    )


def _administered(
    bank: ItemBank, values: Floats, rule: StoppingRule, rng: np.random.Generator
) -> tuple[Ints, Floats, Floats, Floats]:
    """Each model's number of items, ability, standard error and raw score when its test stops."""
    models = len(values)
    test = Examination(Tables.of(bank), models, min(rule.most, len(bank)), rng)
    lengths = np.zeros(models, dtype=np.intp)
    abilities, errors, estimates = np.zeros((3, models))
    while (going := lengths == 0).any():
        items = test.choose()
        test.record(items, values[np.arange(models), items])
        errors[going] = test.standard_errors(going)
        stopping = going & (rule.met(test.asked, errors) | (test.asked >= test.worth_asking))
        lengths[stopping], abilities[stopping] = test.asked, test.abilities[stopping]
        estimates[stopping] = test.full_scores(stopping)
    return lengths, abilities, errors, estimates
