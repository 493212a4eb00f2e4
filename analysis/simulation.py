"""A simulated leaderboard that behaves like a real one."""

import numpy as np

from analysis.arrays import Floats
from analysis.errors import require_count
from analysis.scores import Origin, Scores
from analysis.seeds import Seed, root_seed, stream

_SUBTASKS = {
    "algebra": 0.24,
    "biology": 0.2,
    "coding": 0.18,
    "history": 0.14,
    "law": 0.1,
    "logic": 0.08,
    "physics": 0.06,
}
_CHOICES = 4
_MODELS_PER_FAMILY = 6
_STYLES = 4


def simulate(models: int = 240, items: int = 600, *, rng: Seed = 0) -> Scores:
    """Simulated answers to four-choice questions, with subtasks, families and confidences.

    A third of the families sit near chance. Relatives share strengths and quirks, items differ in
    difficulty and in how well they separate models, and a few work backwards.
    """
    require_count("models", models)
    require_count("items", items)
    draw = stream(root_seed(rng), "simulated leaderboard")
    n_families = max(1, models // _MODELS_PER_FAMILY)
    family = np.sort(draw.choice(n_families, models, p=draw.dirichlet(np.full(n_families, 2.0))))
    subtask = np.sort(draw.choice(len(_SUBTASKS), items, p=list(_SUBTASKS.values())))

    def inherited(columns: int, share: float) -> Floats:
        """Standard normal traits, of which relatives have this share of variance in common."""
        common = draw.standard_normal((n_families, columns), dtype=np.float32)[family]
        own = draw.standard_normal((models, columns), dtype=np.float32)
        traits: Floats = share**0.5 * common + (1 - share) ** 0.5 * own
        return traits

    near_chance = (draw.random(n_families) < 1 / 3)[family]
    talent = inherited(1, 0.6)[:, 0]
    ability = np.where(near_chance, 0.08 * np.abs(talent), np.exp(0.1 + 0.45 * talent) - 0.3)
    slope = draw.normal(1.1, 0.8, items) + draw.normal(0, 0.2, len(_SUBTASKS))[subtask]
    knowledge = ability[:, None] * (1 + 0.2 * inherited(len(_SUBTASKS), 0.6)[:, subtask])
    # How far the right answer stands above the best wrong one; -0.95 puts ignorance at chance.
    margin = knowledge * slope + draw.normal(-0.95, 0.75, items) + inherited(items, 0.45)
    margin += 0.3 * inherited(_STYLES, 0.7) @ draw.standard_normal((_STYLES, items))
    confidences = 1 / (1 + (_CHOICES - 1) ** 0.5 * np.exp(-margin))
    return Scores(
        values=(margin > 0).astype(np.float64),
        models=[f"sim-lab-{lab + 1:02d}/model-{i + 1:03d}" for i, lab in enumerate(family)],
        items=[f"q{item + 1:04d}" for item in range(items)],
        groups=np.array(list(_SUBTASKS))[subtask].tolist(),
        families=[f"sim-lab-{lab + 1:02d}" for lab in family],
        confidences=confidences,
        origin=Origin("simulated", simulated=True),
    )
