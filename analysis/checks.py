"""Faults in a table of scores that leave every mean looking right."""

import numpy as np

from analysis.prose import counted, listed
from analysis.scores import Scores


def shuffled_models(scores: Scores) -> tuple[str, ...]:
    """Competent models that correlate with no other, as if their items were out of order."""
    if len(scores) < 4:
        return ()
    centred = np.nan_to_num(scores.values - scores.means[:, None]).astype(np.float32)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    z = centred @ centred.T * scores.shape[1] ** 0.5
    np.fill_diagonal(z, 0)
    best, means = z.max(axis=1), scores.oriented().means
    odd = (best > 0) & (best < 4) & (np.median(best) > 8) & (means > np.nanmedian(means))
    return tuple(scores.models[model] for model in np.flatnonzero(odd).tolist())


def pairing_notes(scores: Scores) -> tuple[str, ...]:
    """The warning that every paired result must carry if some model's items look out of order."""
    if not (names := shuffled_models(scores)):
        return ()
    return (f"The items of {counted(len(names), 'model')} look out of order: {listed(names, 20)}.",)


def scale_notes(scores: Scores) -> tuple[str, ...]:
    return ()


def fault_notes(scores: Scores) -> tuple[str, ...]:
    return pairing_notes(scores)
