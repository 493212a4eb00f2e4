"""Where estimation error and Kendall tau mislead, shown on a study's own trials."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.reliability.bootstrap import Weights
from analysis.reliability.measures import measure
from analysis.reliability.outcomes import Cell
from analysis.reliability.study_result import Study
from analysis.reliability.wording import mdad_text

CLOSEST_SHARE = 0.1
# The shifted estimates are off by this many times the subset's own error.
_SHIFT = 5


def error_against_order(study: Study) -> pd.DataFrame:
    """The baseline's smallest subset as it is, with a constant added, and replaced by one guess.

    The shift ruins the error and changes no ranking. The guess, each trial's mean score for every
    model, ranks nothing, yet has a small error wherever the models are bunched.
    """
    cell = Cell(study.baseline, study.sizes[0], study.truth)
    rankings = study.outcomes.rankings(cell)
    shift = _SHIFT * study.measures[cell].estimation_error.value
    estimators = {
        f"{cell.method}, {cell.size} items": rankings.estimate,
        "the same plus a constant": rankings.estimate + shift,
        "the average, for every model": rankings.within_trial_mean(rankings.truth),
    }
    standard, weights = replace(study.standard, n_resamples=1), Weights.draw(rankings, 1, 0)
    rows = [
        {"estimate": name} | measure(replace(rankings, estimate=values), standard, weights).row()
        for name, values in estimators.items()
    ]
    table = pd.DataFrame(rows).assign(mdad=[mdad_text(row) for row in rows])
    return table[["estimate", "estimation_error", "kendall_tau", "agreement", "mdad"]]


def error_inversions(study: Study) -> tuple[int, int]:
    """Of all pairs of rows: how many have the lower error and the lower agreement in one row."""
    rows = study.table[study.table["truth"] == study.truth]
    error, agreement = rows["estimation_error"].to_numpy(), rows["agreement"].to_numpy()
    inverted = (error[:, None] < error) & (agreement[:, None] < agreement)
    return int(inverted.sum()), len(rows) * (len(rows) - 1) // 2


def close_calls(study: Study) -> pd.DataFrame:
    """Beside each row's tau, the agreement among its closest tenth of pairs (whole buckets)."""
    rows = []
    for cell, found in study.measures.items():
        curve = found.curve
        if cell.truth == study.truth and len(curve):
            closer = curve["pairs"].cumsum() - curve["pairs"]
            close = curve[closer < CLOSEST_SHARE * curve["pairs"].sum()]
            gap, agreement = np.average(close[["gap", "agreement"]], axis=0, weights=close["pairs"])
            rows.append((cell.method, cell.size, found.kendall_tau.value, gap, agreement))
    columns = ["method", "size", "kendall_tau", "close_gap", "close_agreement"]
    return pd.DataFrame(rows, columns=columns)
