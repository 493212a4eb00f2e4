"""A simulated table of reported scores, in which mathematics is measured far too often."""

import numpy as np

from analysis.balancing.table import BenchmarkTable
from analysis.errors import require_count
from analysis.scores import Origin, Scores
from analysis.seeds import Seed, root_seed, stream

_SKILLS = {
    "maths": "Competition mathematics problems in algebra and geometry",
    "coding": "Write Python code and fix software bugs",
    "knowledge": "Factual knowledge questions on history, law and medicine",
    "agents": "An agent browses websites and calls tools",
    "writing": "Creative stories and essays judged for style",
    "vision": "Understand images, charts and diagrams",
}
_ROTA = ("maths", "coding", "knowledge", "maths", "agents", "maths", "writing", "maths", "vision")
_VARIANTS = ("short", "long", "timed", "multilingual", "adversarial", "recent", "classic")


def simulate_benchmarks(models: int = 60, benchmarks: int = 27, *, rng: Seed = 0) -> BenchmarkTable:
    """Scores in percent, as fractions and as ratings; hard benchmarks go to strong models.

    A model has a general ability and a strength in each of six skills.
    """
    require_count("models", models)
    require_count("benchmarks", benchmarks)
    draw = stream(root_seed(rng), "simulated benchmarks")
    skills = [_ROTA[column % len(_ROTA)] for column in range(benchmarks)]
    ability, difficulty = draw.standard_normal((models, 1)), draw.standard_normal(benchmarks)
    strengths = {skill: draw.normal(0, 0.5, models) for skill in _SKILLS}
    latent = ability + np.column_stack([strengths[skill] for skill in skills]) - difficulty
    latent += draw.normal(0, 0.3, latent.shape)
    fraction = 1 / (1 + np.exp(-latent))
    scales = [(100 * fraction).round(1), fraction.round(3), (1200 + 150 * latent).round()]
    values = np.choose(draw.choice(3, benchmarks, p=[0.7, 0.15, 0.15]), scales)
    reported = draw.random(latent.shape) < 0.2 + 0.6 * np.exp(-((ability - difficulty) ** 2) / 2)
    scores = Scores(
        values=np.where(reported, values, np.nan),
        models=[f"sim-model-{row + 1:02d}" for row in range(models)],
        items=[f"sim-{skill}-{column + 1:02d}" for column, skill in enumerate(skills)],
        origin=Origin("simulated", simulated=True),
    )
    variants = draw.choice(_VARIANTS, benchmarks)
    texts = [f"{_SKILLS[s]} ({variant})." for s, variant in zip(skills, variants, strict=True)]
    return BenchmarkTable(scores, texts)
