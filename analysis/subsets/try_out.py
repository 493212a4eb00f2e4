"""A subset built without some models and then used on them, to show what `predict` gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import Unsupported
from analysis.missing import complete
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.subsets.building import select
from analysis.subsets.held_out import FEWEST_MODELS
from analysis.subsets.prediction import Prediction

MOST_OF_A_KIND = 6


@dataclass(frozen=True, eq=False, repr=False)
class TryOut(Result):
    """The prediction's table, with each model's `kind` (stronger or similar) and `full` score."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    prediction: Prediction

    def summary(self) -> str:
        table, prediction = self.table, self.prediction
        inside = table["full"].between(table["score_low"], table["score_high"]).sum()
        error = prediction.units.amount((table["score"] - table["full"]).abs().mean())
        return (
            f"On {len(table)} models that it never saw, the subset misses the full score by "
            f"{error} on average, and {inside} of its {prediction.confidence_level:.0%} intervals "
            "hold it."
        )


def try_out(scores: Scores, *, missing: str = "auto", rng: Seed = 0, **options: Any) -> TryOut:
    """Hold out a few of the strongest models and as many others. `options` go to `select`."""
    scores, seed = complete(scores, missing), root_seed(rng)
    count = min(MOST_OF_A_KIND, len(scores) // 8, (len(scores) - FEWEST_MODELS) // 2)
    if count < 1:
        raise Unsupported(f"Holding out models to try a subset on takes {FEWEST_MODELS + 2}.")
    stronger, rest = np.split(np.argsort(-scores.oriented().means, kind="stable"), [count])
    similar, known = np.split(stream(seed, "try out").permutation(rest), [count])
    subset = select(scores.take(np.sort(known)), rng=seed, **options)
    new = scores.take(np.r_[stronger, similar])
    prediction = subset.predict(new)
    truth = {
        "kind": np.repeat(["stronger", "similar"], count),
        "full": new.units.factor * new.means,
    }
    table = prediction.table.join(pd.DataFrame(truth, index=list(new.models)), on="model")
    return TryOut(table, prediction.notes, prediction)
