"""The two compiled loops of an adaptive test."""

import numpy as np

from analysis.arrays import Bools, Floats, Ints, compiled

# A point whose log posterior is this far under the peak cannot affect the mean.
_NEGLIGIBLE = -36.0


@compiled()
def pick(rankings: Ints, worthy: int, nodes: Ints, used: Bools, skips: Ints, items: Ints) -> None:
    """For each model, the unused item that follows `skips` others in its node's ranking.

    The search passes the first `worthy` places only if they are all used.
    """
    for model in range(len(nodes)):
        left = skips[model]
        for place in range(rankings.shape[1]):
            if place >= worthy and left < skips[model]:
                break
            item = rankings[nodes[model], place]
            if not used[model, item]:
                items[model] = item
                left -= 1
                if left < 0:
                    break


@compiled(fastmath=True)
def average(log_weights: Floats, grid: Floats, means: Floats) -> None:
    """The mean of the grid under each row of unnormalised log weights."""
    for model in range(len(means)):
        row, peak = log_weights[model], log_weights[model, 0]
        for node in range(len(grid)):
            peak = max(peak, row[node])
        mass = moment = 0.0
        for node in range(len(grid)):
            if row[node] - peak > _NEGLIGIBLE:
                weight = np.exp(row[node] - peak)
                mass += weight
                moment += weight * grid[node]
        means[model] = moment / mass
