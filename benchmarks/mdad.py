"""One MDAD with its interval (50 trials, 50 targets, 1,000 resamples) against a plain version.

The baseline resamples each bucket's pairs in a Python loop, as the MDAD paper's code does.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np

import analysis
from benchmarks.measure import cpu_seconds

RESAMPLES = 1000


def baseline(points):
    buckets = defaultdict(list)
    for _, trial in points.groupby("trial"):
        for (full_a, micro_a), (full_b, micro_b) in combinations(
            zip(trial["full"], trial["micro"], strict=True), 2
        ):
            agrees = (full_a - full_b) * (micro_a - micro_b) > 0
            buckets[int(abs(full_a - full_b) / 0.5)].append(float(agrees))
    rng, draws = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        shares = {b: np.mean(rng.choice(hits, len(hits))) for b, hits in buckets.items()}
        draws.append(min((b / 2 for b, share in shares.items() if share >= 0.8), default=np.inf))
    return np.percentile(draws, [2.5, 97.5])


def main():
    scores = analysis.simulate(420, 448, rng=1)
    points = analysis.study(scores, methods="random", sizes=50, cache=False).estimates()
    indexed = points.set_index(["trial", "model"])
    full, micro = indexed["full"] / 100, indexed["micro"] / 100
    ours = cpu_seconds(lambda: analysis.check(full, micro, n_resamples=RESAMPLES), repeats=10)
    theirs = cpu_seconds(lambda: baseline(points))
    print(f"baseline {theirs:.2f} s, check {1000 * ours:.1f} ms: {theirs / ours:.0f} times")


if __name__ == "__main__":
    main()
