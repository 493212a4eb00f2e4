"""The MDAD of random subsets beside the gap that a paired test detects with as many items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import Unsupported
from analysis.prose import counted
from analysis.reliability.study_result import Study
from analysis.reliability.wording import mdad_text
from analysis.resolution.paired import differences
from analysis.resolution.sizing import Standard
from analysis.results import Result
from analysis.units import Units

_MOST_MODELS = 300


@dataclass(frozen=True, eq=False, repr=False)
class TwoGaps(Result):
    """A row per size. `mde` is the test's detectable gap for the median pair of models.

    `sign_only` is that formula with the MDAD's two easier terms: the right sign is enough, and
    the truth is the finite pool of items that the subset was drawn from.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]
    units: Units
    typical_size: int

    def readable(self) -> pd.DataFrame:
        words = [mdad_text(row) for row in self.table.to_dict("records")]
        shown = self.table[["size", "mdad", "sign_only", "mde"]].assign(mdad=words)
        return shown.set_axis(["items", "MDAD", "right sign, by formula", "paired test"], axis=1)

    def summary(self) -> str:
        (row,) = self.table[self.table["size"] == self.typical_size].to_dict("records")
        mdad = f"unknown ({row['status']})"
        if np.isfinite(row["mdad"]):
            mdad = self.units.amount(row["mdad"])
        return (
            f"With {counted(row['size'], 'random item')}, the MDAD is {mdad} and the paired "
            f"test's detectable gap is {self.units.amount(row['mde'])}."
        )


def compare_with_mdad(study: Study, *, alpha: float = 0.05, power: float = 0.8) -> TwoGaps:
    """Both gaps at each size of a study that includes the method `random`."""
    standard, design = Standard(alpha, power), study.outcomes.design
    table = study.table[(study.table["method"] == "random") & (study.table["truth"] == study.truth)]
    if table.empty:
        raise Unsupported("The comparison needs a study of the method random.")
    models = len(design.scores)
    spaced = np.linspace(0, models - 1, min(models, _MOST_MODELS)).round().astype(np.intp)
    values = design.scores.values[np.argsort(design.scores.means)[spaced]]
    variances = differences(values, *np.triu_indices(len(values), 1)).variance
    if not (variances > 0).any():
        raise Unsupported("The models differ by the same amount on every item.")
    sizes = table["size"].to_numpy()
    mde = standard.detectable(np.median(variances[variances > 0]), sizes) * study.units.factor
    easier = special.ndtri(study.standard.threshold) / standard.z * np.sqrt(1 - sizes / design.pool)
    kept = table[["size", "mdad", "mdad_low", "mdad_high", "status", "tested_up_to"]]
    both = kept.assign(mde=mde, sign_only=mde * easier).reset_index(drop=True)
    return TwoGaps(both, study.notes, study.units, study.typical_size)
