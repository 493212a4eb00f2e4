"""k-medoids by FasterPAM (Schubert and Rousseeuw 2021, arXiv:2008.05171)."""

import numpy as np

from analysis.arrays import Floats, Ints, compiled

MOST_PASSES = 100
# A swap must gain more than single-precision rounding could.
_LEAST_GAIN = 1e-5
_FAR = np.float32(4.0)
_RUN = 32


def find_medoids(distances: Floats, start: Ints) -> Ints:
    """Medoids that no single swap improves, from symmetric float32 distances in [0, 2]."""
    if len(start) == 1:
        return np.array([distances.sum(axis=1).argmin()])
    medoids = start.astype(np.int64)
    # For each point, row 0 is about its nearest medoid and row 1 about the next nearest.
    slots = np.zeros((2, len(distances)), dtype=np.uint32)
    gaps = np.full((2, len(distances)), _FAR, dtype=np.float32)
    _swap_until_stable(distances, medoids, slots, gaps, np.zeros((2, len(medoids))))
    return medoids


@compiled()
def _offer(slots: Ints, gaps: Floats, point: int, slot: int, distance: float) -> None:
    if distance < gaps[0, point]:
        slots[1, point], gaps[1, point] = slots[0, point], gaps[0, point]
        slots[0, point], gaps[0, point] = slot, distance
    else:
        slots[1, point], gaps[1, point] = slot, distance


@compiled()
def _install(distances: Floats, medoids: Ints, slot: int, slots: Ints, gaps: Floats) -> None:
    """Update each point's two nearest medoids, after this slot got a new one."""
    row = distances[medoids[slot]]
    for point in range(len(row)):
        if slots[0, point] == slot or slots[1, point] == slot:
            gaps[0, point] = gaps[1, point] = _FAR
            for other in range(len(medoids)):
                distance = distances[medoids[other], point]
                if distance < gaps[1, point]:
                    _offer(slots, gaps, point, other, distance)
        elif row[point] < gaps[1, point]:
            _offer(slots, gaps, point, slot, row[point])


@compiled()
def _removal_losses(slots: Ints, gaps: Floats, losses: Floats) -> None:
    losses[:] = 0
    for point in range(slots.shape[1]):
        losses[slots[0, point]] += gaps[1, point] - gaps[0, point]


@compiled(fastmath=True)
def _swap_changes(row: Floats, slots: Ints, gaps: Floats, changes: Floats) -> float:
    """What taking in this candidate saves whichever medoid leaves. The rest goes on `changes`."""
    saved, near, second, owner = 0.0, gaps[0], gaps[1], slots[0]
    for start in range(0, len(row), _RUN):
        # Few points have the candidate among their two nearest, so whole runs can be skipped.
        if start + _RUN <= len(row):
            touched = 0
            for offset in range(_RUN):
                touched += row[np.uint64(start + offset)] < second[np.uint64(start + offset)]
            if not touched:
                continue
        for point in range(np.uint64(start), np.uint64(min(start + _RUN, len(row)))):
            if row[point] < second[point]:
                saved += max(near[point] - row[point], 0)
                changes[owner[point]] += max(row[point], near[point]) - second[point]
    return saved


@compiled()
def _swap_until_stable(
    distances: Floats, medoids: Ints, slots: Ints, gaps: Floats, scratch: Floats
) -> None:
    losses, changes, points = scratch[0], scratch[1], len(distances)
    for slot in range(len(medoids)):
        row = distances[medoids[slot]]
        for point in range(points):
            if row[point] < gaps[1, point]:
                _offer(slots, gaps, point, slot, row[point])
    _removal_losses(slots, gaps, losses)
    last_swap = 0
    for turn in range(MOST_PASSES * points):
        if turn > last_swap + points:
            break
        candidate = turn % points
        if gaps[0, candidate] == 0:
            continue
        for slot in range(len(medoids)):
            changes[slot] = losses[slot]
        saved = _swap_changes(distances[candidate], slots, gaps, changes)
        leaving = 0
        for slot in range(len(medoids)):
            if changes[slot] < changes[leaving]:
                leaving = slot
        if saved - changes[leaving] > _LEAST_GAIN:
            medoids[leaving], last_swap = candidate, turn
            _install(distances, medoids, leaving, slots, gaps)
            _removal_losses(slots, gaps, losses)
