"""`fit_irt`: abilities and item parameters from a table of scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats
from analysis.errors import InputError, Unsupported, require_choice, require_count
from analysis.irt.algebra import rank_correlation
from analysis.irt.backwards import leads
from analysis.irt.bank import ItemBank, calibrate
from analysis.irt.items import ItemView, backwards, information, numbered, parameters
from analysis.irt.variational import MOST_ITERATIONS, Posterior
from analysis.missing import complete
from analysis.progress import progress_bar
from analysis.prose import counted, listed, rounded
from analysis.results import Result
from analysis.scores import Scores

MODELS = ("1pl", "2pl", "3pl")
MOST_DIMENSIONS = 20
FEW_MODELS = 30
# Under this rank correlation, ability is a different thing from the benchmark's score.
CLOSE_TO_SCORE = 0.9
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class IrtFit(Result):
    """A row per model, ablest first. `abilities` is models × dimensions, in the order of `scores`.

    `agreement` is the Spearman correlation between the first ability and the score.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]
    scores: Scores
    model: str
    bank: ItemBank
    posterior: Posterior
    abilities: Floats
    agreement: float

    @property
    def converged(self) -> bool:
        return self.posterior.converged

    @property
    def iterations(self) -> int:
        return self.posterior.iterations

    @cached_property
    def items(self) -> ItemView:
        """Each item's parameters, and whether it works backwards.

        `difficulty` is the ability at which the answer is known half of the time, and is empty for
        an item whose discrimination is not positive.
        """
        return parameters(self.bank, self.scores, self.notes)

    @cached_property
    def backwards(self) -> ItemView:
        """The items on which better models do worse, the clearest first."""
        return backwards(self.items.table, self.scores.caveats)

    @cached_property
    def information(self) -> ItemView:
        """The whole benchmark's information at each ability, and the standard error it gives."""
        return information(self.bank, self.abilities, self.notes)

    def item_curves(self, count: int = 3) -> pd.DataFrame:
        """Expected score and information by ability, of a few items from flattest to steepest."""
        grid = self.information.table["ability"].to_numpy()
        places = np.unique(np.linspace(0, len(self.bank) - 1, count).round().astype(int))
        bank = self.bank.take(np.argsort(self.bank.slopes[:, 0], kind="stable")[places])
        expected = self.scores.units.factor * bank.scale.raw(bank.chances(grid[:, None]))
        return pd.DataFrame(
            {
                "item": np.repeat(bank.labels, len(grid)),
                "ability": np.tile(grid, len(bank)),
                "score": expected.T.ravel(),
                "information": bank.information(grid[:, None]).T.ravel(),
            }
        )

    def expected(self) -> Floats:
        """Models × items: the fitted raw score of every cell, missing ones included."""
        return self.bank.scale.raw(self.bank.chances(self.abilities))

    def readable(self) -> pd.DataFrame:
        holes = self.table["items"].min() < len(self.bank)
        return self.table.drop(columns=["converged"] if holes else ["converged", "items"])

    def summary(self) -> str:
        dimensions = f" in {self.bank.dimensions} dimensions" * (self.bank.dimensions > 1)
        status = "converged in" if self.converged else "did not converge in"
        return (
            f"The {self.model.upper()} fit{dimensions} to {counted(len(self.scores), 'model')} and "
            f"{counted(len(self.bank), 'item')} {status} {counted(self.iterations, 'iteration')}. "
            f"A typical ability has a standard error of "
            f"{rounded(self.table['ability_se'].median())}, where 1 is the spread of the models."
        )


def fit_irt(
    scores: Scores,
    *,
    model: str = "2pl",
    dimensions: int = 1,
    missing: str = "auto",
    most_iterations: int = MOST_ITERATIONS,
) -> IrtFit:
    """Fit P(right) = guessing + (1 − guessing)·σ(discrimination·ability + intercept).

    "1pl" (Rasch) gives all items one discrimination, "2pl" each its own, and "3pl" adds a guessing
    floor. The 2PL may have several `dimensions`; the first is the one along which scores rise.
    Abilities have mean 0 and variance 1 over these models, and higher is always better. Items share
    a normal prior that is learned from them, which keeps constant items and perfect models finite.
    Graded scores count as fractions of a right answer.

    With `missing` "auto" the fit uses every score that is present and sets nothing aside; the other
    policies are those of `complete`.
    """
    require_choice("IRT model", model, MODELS)
    require_count("dimensions", dimensions, most=MOST_DIMENSIONS)
    require_count("most_iterations", most_iterations)
    if dimensions > 1 and model != "2pl":
        raise InputError(f"Only the 2pl model can have several dimensions, not {model}.")
    keeps_holes = missing == "auto" and isinstance(scores, Scores)
    scores = _answered(scores) if keeps_holes else complete(scores, missing)
    _require_enough(scores, dimensions)
    with progress_bar("fitting", None, "iteration") as bar:
        bank, posterior = calibrate(
            scores, model, dimensions, most_iterations=most_iterations, tick=bar.update
        )
    abilities: Floats = posterior.models.mean[:-1].T.astype(np.float64)
    if model == "1pl":
        abilities = _equal_for_equal_totals(abilities, scores)
    agreement = _agreement_with_score(abilities[:, 0], bank.scale.answers(scores.values))
    table = _model_table(scores, abilities, _standard_errors(scores, bank, posterior, abilities))
    notes = (*scores.caveats, *_cautions(scores, posterior, agreement))
    table = table.assign(converged=posterior.converged)
    return IrtFit(table, notes, scores, model, bank, posterior, abilities, agreement)


def _answered(scores: Scores) -> Scores:
    models, items = ~np.isnan(scores.means), ~np.isnan(np.fmax.reduce(scores.values, axis=0))
    if not models.any():
        raise InputError(f"{scores.origin.name}: every score is missing.")
    notes = [
        f"Set aside {counted(int((~kept).sum()), noun)} with no score: "
        f"{listed(names[gone] for gone in np.flatnonzero(~kept).tolist())}."
        for noun, names, kept in [
            ("model", scores.models, models),
            ("item", scores.item_labels, items),
        ]
        if not kept.all()
    ]
    return scores.take(models, items).noting(*notes) if notes else scores


def _require_enough(scores: Scores, dimensions: int) -> None:
    if min(scores.shape) <= dimensions:
        raise Unsupported(
            f"{scores.origin.name}: a fit in {counted(dimensions, 'dimension')} needs at least "
            f"{dimensions + 1} models and {dimensions + 1} items."
        )
    if not (linked := _linked_to_first(~np.isnan(scores.values))).all():
        apart = listed(scores.models[model] for model in np.flatnonzero(~linked).tolist())
        raise Unsupported(
            f"{scores.origin.name}: no chain of shared items links {scores.models[0]} to {apart}, "
            "so their abilities cannot be compared. Check that the item ids match."
        )


def _linked_to_first(present: Bools) -> Bools:
    linked: Bools = np.arange(len(present)) == 0
    fresh, reached = linked, np.zeros(present.shape[1], dtype=bool)
    while fresh.any() and not linked.all():
        items = present[fresh].any(axis=0) & ~reached
        fresh = present[:, items].any(axis=1) & ~linked
        linked, reached = linked | fresh, reached | items
    return linked


def _equal_for_equal_totals(abilities: Floats, scores: Scores) -> Floats:
    """In a Rasch model the total decides the ability, and rounding must not break its ties."""
    if np.isnan(scores.values).any():
        return abilities
    _, first, tie = np.unique(scores.means, return_index=True, return_inverse=True)
    return abilities[first[tie]]


def _standard_errors(
    scores: Scores, bank: ItemBank, posterior: Posterior, abilities: Floats
) -> Floats:
    if bank.dimensions > 1:
        return np.sqrt(posterior.models.covariance.diagonal()[:, :-1], dtype=np.float64)
    blocks = np.array_split(np.arange(len(scores)), 1 + scores.values.size // _BLOCK_CELLS)
    information = [
        bank.information(abilities[block]).sum(axis=1, where=~np.isnan(scores.values[block]))
        for block in blocks
    ]
    errors: Floats = (1 + np.concatenate(information))[:, None] ** -0.5
    return errors


def _agreement_with_score(ability: Floats, answers: Floats) -> float:
    """Where cells are missing, a score is the mean lead over the items' means."""
    lead, answered = leads(answers)
    return float(rank_correlation(ability, lead / answered))


def _model_table(scores: Scores, abilities: Floats, errors: Floats) -> pd.DataFrame:
    table = pd.DataFrame({"model": scores.models, "ability": abilities[:, 0]})
    table["ability_se"] = errors[:, 0]
    table["score"] = scores.units.factor * scores.means
    table["items"] = (~np.isnan(scores.values)).sum(axis=1)
    table = table.assign(**numbered("ability", abilities), **numbered("ability_se", errors))
    return table.sort_values("ability", ascending=False, kind="stable", ignore_index=True)


def _cautions(scores: Scores, posterior: Posterior, agreement: float) -> list[str]:
    absent = int(np.isnan(scores.values).sum())
    cautions = {
        "The fit stopped before it converged; allow more iterations, or fit a simpler model.": (
            not posterior.converged
        ),
        f"Left {counted(absent, 'missing score')} out of the fit. A model's score is over its own "
        "items; its ability allows for which those are.": absent > 0,
        "Graded scores count as fractions of a right answer.": not scores.binary,
        f"With under {FEW_MODELS} models, item parameters rest largely on their shared prior.": (
            len(scores) < FEW_MODELS
        ),
        f"Ability and score order these models differently (Spearman {agreement:.2f}): the "
        "strongest pattern in the answers is not the total. The 1pl model follows the total.": (
            agreement < CLOSE_TO_SCORE
        ),
    }
    return [caution for caution, applies in cautions.items() if applies]
