"""Simulated scores on original, paraphrased and fresh items, with a known leak."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from analysis.arrays import Floats
from analysis.errors import require_between, require_count
from analysis.scores import Origin, Scores
from analysis.seeds import Seed, root_seed, stream

_GUESS, _SAME_LUCK = 0.25, 0.7


class Wordings(NamedTuple):
    original: Scores
    paraphrased: Scores
    fresh: Scores


def simulate_wordings(
    models: int = 40, items: int = 1000, *, leaked: int = 3, harder: float = 0.3, rng: Seed = 0
) -> Wordings:
    """Answers to four-choice questions, whose paraphrases are `harder` by so many logits.

    The first `leaked` models, named for it, have memorised from 50% down to 20% of the originals.
    """
    require_count("models", models)
    require_count("items", items)
    require_count("leaked", leaked, least=0, most=models)
    require_between("harder", harder, -10, 10)
    draw = stream(root_seed(rng), "simulated wordings")
    ability = draw.standard_normal((models, 1))
    difficulty, new_difficulty = draw.normal(0.3, 1, (2, items))
    luck, other_luck, new_luck = draw.random((3, models, items), dtype=np.float32)
    names = [f"sim-{'leaked' if row < leaked else 'clean'}-{row + 1:02d}" for row in range(models)]

    def answers(luck: Floats, difficulty: Floats, wording: str, prefix: str = "q") -> Scores:
        right = luck < _GUESS + (1 - _GUESS) * expit(ability - difficulty)
        ids = [f"{prefix}{item + 1:04d}" for item in range(items)]
        return Scores(right, names, ids, origin=Origin(f"simulated {wording}", simulated=True))

    reworded = np.where(draw.random(luck.shape, dtype=np.float32) < _SAME_LUCK, luck, other_luck)
    luck[:leaked] *= draw.random((leaked, items)) > np.linspace(0.5, 0.2, leaked)[:, None]
    return Wordings(
        answers(luck, difficulty, "originals"),
        answers(reworded, difficulty + draw.normal(harder, 0.3, items), "paraphrases"),
        answers(new_luck, new_difficulty, "fresh items", prefix="f"),
    )
