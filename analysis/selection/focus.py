"""`focus`: the items that say most about the full score of a model like the sources."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.scores import Scores
from analysis.selection.conditioning import Conditioning, Population
from analysis.selection.item_curves import ItemCurves
from analysis.selection.lookalikes import Lookalikes
from analysis.selection.sampling import turns_within

# The sources' own covariance gets this share, times n / (n + PRIOR_SOURCES) for n sources.
MOST_TRUST = 0.55
PRIOR_SOURCES = 30
# As shares of the mean item's variance: what every item is given besides its own, and what it is
# taken to have in common with the rest of its subtask.
NOISE_FLOOR = 0.02
SUBTASK_SHARE = 0.01
MOST_SUBTASKS = 128
LUCK_AT_TEN_SOURCES = 0.17


def luck(sources: Scores, rng: np.random.Generator) -> Floats:
    """A random factor on each item's merit, which breaks ties.

    Few sources say little of which item is best, so it grows until the choice is a sample. Every
    subtask gets the same spread of factors, which stratifies that sample.
    """
    subtasks = sources.group_codes
    sizes = np.bincount(subtasks)
    turns = turns_within(subtasks, rng.random(len(subtasks)))
    shares = (turns + rng.uniform(0.1, 0.9, len(sizes))[subtasks]) / sizes[subtasks]
    factors: Floats = (shares / (1 - shares)) ** (LUCK_AT_TEN_SOURCES * (10 / len(sources)) ** 2)
    return factors


def like_the_sources(curves: ItemCurves, ability_weight: float = 1.0) -> Population:
    """The sources' covariance, shrunk towards that of models which differ only in ability.

    Rankings fail between close models, so each level of ability has a factor of its own: how
    fast the items rise there.
    """
    trust = MOST_TRUST / (1 + PRIOR_SOURCES / len(curves.answers))
    observed = (curves.answers - curves.answers.mean(axis=0)) * (trust / len(curves.answers)) ** 0.5
    rises = curves.levels * (1 - curves.levels) * curves.slopes * curves.abilities.std()
    smooth = rises * (ability_weight * (1 - trust) / len(rises)) ** 0.5
    return Population(np.vstack([observed, smooth]), (1 - trust) * curves.scatter)


def stratified(population: Population, subtasks: Ints) -> Population:
    """With the priors that turn few or uninformative sources into a sample across subtasks."""
    typical = 2 * float(population.noise.mean()) + 1e-9
    noise = population.noise.astype(np.float64) + NOISE_FLOOR * typical
    largest = np.argsort(-np.bincount(subtasks), kind="stable")[:MOST_SUBTASKS]
    if len(largest) < 2:
        return Population(population.factors, noise)
    strata = (
        (subtasks == largest[:, None]) * noise * (SUBTASK_SHARE * typical) ** 0.5 / noise.mean()
    )
    return Population(np.vstack([population.factors, strata], dtype=np.float32), noise)


class Focus:
    """For new models that resemble the sources. On stronger ones it can do worse than `random`."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Lookalikes:
        curves = ItemCurves.fit(sources)
        population = stratified(like_the_sources(curves), sources.group_codes)
        return Lookalikes(Conditioning(population, luck(sources, rng)), curves)


FOCUS = Focus()
