"""The selectors' speed against plain Anchor Points, and their growth in time and memory.

python -m benchmarks.selector_speed trial      (needs requirements-irt.txt)
python -m benchmarks.selector_speed scaling [METHOD ...]
"""

import sys
import time
from dataclasses import replace

import numpy as np

import analysis
from analysis.selection import METHODS, selector_named
from analysis.selection.protocol import AdaptiveChoice, signal
from benchmarks.measure import cpu_seconds, in_fresh_process

PUBLISHED = ["random", "subtask", "difficulty", "diversity", "anchor-points", "tinybenchmarks"]
SIZES = [10, 25, 50, 100, 250, 500, 1000]
TARGETS = 50
SHAPES = [(400, 12_000), (4_000, 12_000), (400, 120_000)]


def split(models, items, *, confidences):
    """Simulated sources, and the scores of the targets."""
    scores = analysis.simulate(models, items)
    if not confidences:
        scores = replace(scores, confidences=None)
    order = np.random.default_rng(0).permutation(models)
    return scores.take(order[TARGETS:]), scores.values[order[:TARGETS]]


def trial(method, sources, targets, sizes=SIZES):
    selector = selector_named(method)
    getattr(selector, "require", len)(sources)
    fitted = selector.fit(sources, rng=np.random.default_rng(0))
    for size in sizes:
        choice = fitted.subset(size)
        if isinstance(choice, AdaptiveChoice):
            choice.administer(lambda items: targets[np.arange(len(targets)), items], len(targets))
        else:
            choice.estimate(targets[:, choice.items])


def plain_anchor_points(values, sizes=SIZES):
    import kmedoids

    return [
        kmedoids.fasterpam(
            1 - np.corrcoef(values, rowvar=False), size, init="random", random_state=0, n_cpu=1
        )
        for size in sizes
    ]


def published_trial(confidences):
    sources, targets = split(350, 6016, confidences=confidences)
    return {m: cpu_seconds(lambda m=m: trial(m, sources, targets)) for m in PUBLISHED}


def against_baseline(confidences):
    times, peak = in_fresh_process(published_trial, confidences)
    sources, _ = split(350, 6016, confidences=confidences)
    # A constant item has no correlation, which the plain way cannot take.
    sources = sources.take(items=np.ptp(signal(sources), axis=0) > 0)
    theirs = []
    baseline = cpu_seconds(lambda: theirs.append(plain_anchor_points(signal(sources))), repeats=2)
    print(f"\n300 sources × 6,016 items, {'confidences' if confidences else '0/1 scores'}")
    for method, seconds in times.items():
        print(f"  {method:16}{seconds:7.2f} s")
    total = sum(times.values())
    print(f"  all six {total:.2f} s, baseline {baseline:.2f} s, ratio {total / baseline:.2f}")
    print(f"  peak memory {peak:.0f} MB")
    ours = selector_named("anchor-points").fit(sources, rng=np.random.default_rng(0))
    losses = [ours.distances[ours.subset(size).items].min(axis=0).sum() for size in SIZES]
    ratios = [loss / peer.loss for loss, peer in zip(losses, theirs[0], strict=True)]
    print("  our k-medoids loss over the package's:", *(f"{ratio:.4f}" for ratio in ratios))


def timed_trial(method, models, items):
    sources, targets = split(models, items, confidences=False)
    few = np.arange(0, items, items // 200)
    trial(method, sources.take(range(40), few), targets[:, few], [10])
    start = time.process_time()
    try:
        return f"{cpu_seconds(lambda: trial(method, sources, targets), repeats=1):.1f} s"
    except analysis.Unsupported:
        return f"refused in {time.process_time() - start:.1f} s"


def scaling(methods):
    """Every model but the targets is a source, which is more than a study takes by default."""
    print("method", *(f"{models:,} × {items:,}" for models, items in SHAPES), sep=" | ")
    for method in methods or [name for name, entry in METHODS.items() if not entry.variant]:
        runs = [in_fresh_process(timed_trial, method, *shape) for shape in SHAPES]
        print(method, *(f"{said}, {mb / 1000:.1f} GB" for said, mb in runs), sep=" | ", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["scaling"]:
        scaling(sys.argv[2:])
    else:
        against_baseline(confidences=True)
        against_baseline(confidences=False)
