"""k-means for many clusters in few dimensions, where scikit-learn spends its time on overhead."""

import numpy as np

from analysis.arrays import Floats, Ints, compiled

MOST_STEPS = 50


def cluster(points: Floats, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each point's cluster and its squared distance from the centre.

    Greedy k-means++ (Arthur and Vassilvitskii 2007), then Lloyd's steps. With fewer distinct points
    than `count`, some clusters are empty.
    """
    axes = np.ascontiguousarray(points.T, dtype=np.float32)
    labels = np.zeros(len(points), dtype=np.int32)
    squares = np.full(len(points), np.inf, dtype=np.float32)
    scratch = np.empty_like(squares)
    draws = rng.random((count, 2 + int(np.log(count))))
    centres = np.empty((count, len(axes)), dtype=np.float32)
    _seed(axes, draws, centres, squares, scratch)
    for _ in range(MOST_STEPS):
        before = labels.copy()
        _assign(axes, centres, labels, squares, scratch)
        sizes = np.bincount(labels, minlength=count)
        sums = np.column_stack([np.bincount(labels, axis, count) for axis in axes])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
        if np.array_equal(before, labels):
            break
    return labels, ((points - centres[labels]) ** 2).sum(axis=1)


@compiled(fastmath=True)
def _measure(axes: Floats, centre: Floats, squares: Floats) -> None:
    squares[:] = 0
    for axis in range(len(axes)):
        row, middle = axes[axis], centre[axis]
        for point in range(len(row)):
            squares[point] += (row[point] - middle) * (row[point] - middle)


@compiled(fastmath=True)
def _sum_of_least(first: Floats, second: Floats) -> float:
    total = np.float32(0)
    for point in range(len(first)):
        total += min(first[point], second[point])
    return float(total)


@compiled()
def _seed(axes: Floats, draws: Floats, centres: Floats, squares: Floats, scratch: Floats) -> None:
    """Each centre is the best of a few points, drawn by squared distance from the earlier ones."""
    best = int(draws[0, 0] * len(squares))
    for centre in range(len(centres)):
        if centre:
            reach, least = np.cumsum(squares), np.inf
            for draw in draws[centre]:
                tried = min(int(np.searchsorted(reach, draw * reach[-1])), len(squares) - 1)
                _measure(axes, axes[:, tried], scratch)
                total = _sum_of_least(squares, scratch)
                if total < least:
                    best, least = tried, total
        for axis in range(len(axes)):
            centres[centre, axis] = axes[axis, best]
        _measure(axes, axes[:, best], scratch)
        for point in range(len(squares)):
            squares[point] = min(squares[point], scratch[point])


@compiled()
def _assign(axes: Floats, centres: Floats, labels: Ints, squares: Floats, scratch: Floats) -> None:
    squares[:] = np.inf
    for centre in range(len(centres)):
        _measure(axes, centres[centre], scratch)
        for point in range(len(squares)):
            closer = scratch[point] < squares[point]
            labels[point] = np.int32(centre) if closer else labels[point]
            squares[point] = scratch[point] if closer else squares[point]
