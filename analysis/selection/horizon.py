"""`horizon`: `focus` for models that may be stronger than any source."""

import numpy as np

from analysis.scores import Scores
from analysis.selection.focus import Greedy


class Horizon:
    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Greedy:
        values = sources.values
        top = values[np.argsort(values.mean(axis=1))[-max(2, len(values) // 4) :]]
        ease = (top.mean(axis=0) - values.min()) / (np.ptp(values) or 1.0)
        gained = rng.random(top.shape) < rng.random((len(top), 1)) * (0.1 + ease)
        return Greedy(np.vstack([values, np.where(gained, values.max(), top)]), rng)


HORIZON = Horizon()
