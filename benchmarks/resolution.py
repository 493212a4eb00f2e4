"""`resolve` beside two peers, at scale, and against its promised error rates.

Needs the reference data, and benchmarks/requirements-resolution.txt for the peers.
"""

import time

import numpy as np
import pandas as pd

import analysis
from benchmarks.measure import cpu_seconds, in_fresh_process
from tests.resolution import simulations as simulate


def against_peers():
    import evalci
    import evalstats

    scores = analysis.load("swebench-verified").take(np.arange(40))
    models, items = np.indices(scores.shape).reshape(2, -1)
    long = pd.DataFrame(
        {"model": np.array(scores.models)[models], "item_id": items, "score": scores.values.ravel()}
    )
    found = {}
    works = {
        "mdad": lambda: analysis.resolve(scores, pairs="all").table,
        "mdad, from evalci's long frame": lambda: analysis.resolve(
            analysis.load(long), pairs="all"
        ),
        "evalci (McNemar, Holm)": lambda: evalci.multi_compare(long, method="mcnemar"),
        "evalstats (Tango, mid-p McNemar, Holm)": lambda: evalstats.all_pairwise(
            np.array(scores), list(scores.models), "tango", correction="holm", simultaneous_ci=False
        ),
    }
    print("All 780 pairs of swebench-verified's first 40 systems")
    seconds = {}
    for name, work in works.items():
        repeats = 1 if name.startswith("evalci") else 5
        seconds[name] = cpu_seconds(lambda n=name, w=work: found.update({n: w()}), repeats)
        print(f"  {name:42}{seconds[name]:9.4f} s {seconds[name] / seconds['mdad']:9,.1f} ×")

    theirs, mid_p = list(found.values())[-1], analysis.resolve(scores, pairs="all", test="mid-p")
    rows = [(row, theirs.get(row.model_a, row.model_b)) for row in mid_p.table.itertuples()]
    limits = max(abs(row.gap_high / 100 - peer.ci_high) for row, peer in rows)
    adjusted = max(abs(row.p_adjusted - peer.p_value) for row, peer in rows)
    print(f"  Largest difference from evalstats: {limits:.0e} in a limit, {adjusted:.0e} in p")


def all_pairs_at_scale(kind):
    ability = np.linspace(-1, 1, 1000)[:, None]
    values = simulate.answers(np.random.default_rng(0), ability, 12_000, kind)
    scores = simulate.scores_of(values, groups=np.arange(12_000) % 14)
    del values
    start = time.process_time()
    pairs = len(analysis.resolve(scores, pairs="all").table)
    return pairs, time.process_time() - start


def at_scale():
    print("1,000 simulated models × 12,000 items in 14 groups")
    for kind in ("0/1", "ratings"):
        (pairs, seconds), megabytes = in_fresh_process(all_pairs_at_scale, kind)
        print(f"  {kind:10}{pairs:,} pairs in {seconds:.1f} s, peak {megabytes:,.0f} MB")


def error_rates():
    print("Simulated rates")
    for kind in ("0/1", "ratings"):
        report(f"family-wise error, {kind}", simulate.familywise_errors(2000, kind))
        for sd in (0, 0.3, 1):
            outcome = simulate.grouped_errors(200, kind, sd, "p_clustered")
            report(f"clustered test, {kind}, group sd {sd}", outcome)
        outcome = simulate.grouped_errors(200, kind, 0, "p_value", by_group=True)
        report(f"mean of groups, {kind}", outcome)
        report(f"joint rank coverage, {kind}", simulate.rank_coverage(2000, kind, 0.01))
    uncorrected = simulate.familywise_errors(1000, "0/1", verdict="resolved_unadjusted")
    report("any resolved pair without the correction", uncorrected)
    report("item-level test, group sd 0.3", simulate.grouped_errors(200, "0/1", 0.3, "p_value"))
    report("anytime test, 1,000 looks", simulate.errors_when_peeking(10_000))
    report("exact test, 1,000 looks", simulate.errors_when_peeking(2000, valid=False))
    report("confidence sequence ever misses", simulate.sequence_misses(10_000))
    for rates in ((0.65, 0.6, 0.3), (0.6, 0.5, 0), (0.6, 0.5, 0.6), (0.95, 0.9, 0.5)):
        report(f"power at n_exact, {rates}", simulate.power_at_n_exact(100_000, *rates))


def report(name, outcome):
    events, runs = outcome
    print(f"  {name:46}{events / runs:7.1%} of {runs:,}")


if __name__ == "__main__":
    against_peers()
    at_scale()
    error_rates()
