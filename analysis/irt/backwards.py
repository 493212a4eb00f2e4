"""Items that better models get wrong more often: often a wrong key or a trap."""

import numpy as np
import pandas as pd

from analysis.arrays import Floats

FALSE_DISCOVERY_RATE = 0.05
_BLOCK_CELLS = 1_000_000


def backwards_table(answers: Floats) -> pd.DataFrame:
    """Per item: its correlation with models' results on the other items, and if that is below 0.

    `answers` is models × items, higher being better, NaN where missing. The test is a one-sided
    t-test with Benjamini and Hochberg's correction over the items. It uses no IRT model, and takes
    models as independent.
    """
    from scipy.special import betainc

    from analysis.resolution.significance import adjust

    correlation, count = _rest_correlations(answers)
    testable = np.isfinite(correlation) & (count > 2)
    # Without correlation, (1 + r) / 2 has a symmetric beta distribution.
    shape = count[testable] / 2 - 1
    p_values = betainc(shape, shape, (1 + correlation[testable]) / 2)
    p_adjusted = np.full(len(count), np.nan)
    p_adjusted[testable] = adjust(p_values, "bh")
    flags = p_adjusted <= FALSE_DISCOVERY_RATE
    return pd.DataFrame(
        {"rest_correlation": correlation, "p_adjusted": p_adjusted, "backwards": flags}
    )


def leads(answers: Floats) -> tuple[Floats, Floats]:
    """Each model's summed lead over the items' means, and the number of items in that sum."""
    present = ~np.isnan(answers)
    ease = answers.sum(axis=0, where=present) / present.sum(axis=0)
    lead = answers.sum(axis=1, where=present) - np.einsum("mi,i->m", present, ease)
    return lead, present.sum(axis=1, dtype=np.float64)


def _rest_correlations(answers: Floats) -> tuple[Floats, Floats]:
    lead, answered = leads(answers)
    others = np.maximum(answered - 1, 1)[:, None]
    correlations, counts = [], []
    for block in np.array_split(answers, 1 + answers.size // _BLOCK_CELLS, axis=1):
        present = ~np.isnan(block)
        own = np.where(present, block - block.mean(axis=0, where=present), 0)
        rest = (lead[:, None] - own) / others
        rest = (rest - rest.mean(axis=0, where=present)) * present
        squares = np.array([np.einsum("mi,mi->i", part, part) for part in (own, rest)])
        # Rounding leaves a constant column with a spread that is tiny but not zero.
        spread = np.where(squares.min(axis=0) > 1e-18, np.sqrt(squares.prod(axis=0)), np.nan)
        correlations.append(np.clip(np.einsum("mi,mi->i", own, rest) / spread, -1, 1))
        counts.append(present.sum(axis=0, dtype=np.float64))
    return np.concatenate(correlations), np.concatenate(counts)
