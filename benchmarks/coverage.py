"""How often the 95% interval covers the MDAD of the population that the models came from."""

from functools import cache

import numpy as np

import analysis
from analysis.reliability.agreement import Rankings, tally
from analysis.reliability.bootstrap import Weights
from analysis.reliability.intervals import Standard, estimate_mdad
from benchmarks.measure import reference_data

STANDARD = Standard(threshold=0.8, bucket_width=0.5, confidence_level=0.95, n_resamples=400)


@cache
def simulated_population():
    return analysis.simulate(models=4000, items=400, rng=11)


@cache
def population_mdad(population, size):
    return analysis.compute_exact(population, sizes=size, most_models=None).table["mdad"][0]


def coverage(population, size, models, trials, runs):
    """Each run draws a leaderboard, then random subsets and targets as a study does."""
    truth, rng = population_mdad(population, size), np.random.default_rng(5)
    targets = models if models < 15 else min(50, models // 3)
    covered = 0
    for run in range(runs):
        answers = population.values[rng.choice(len(population), models, replace=False)]
        turn = rng.random((trials, answers.shape[1]))
        subsets = turn <= np.partition(turn, size - 1)[:, size - 1, None]
        micro = subsets.astype(float) @ answers.T / size
        drawn = rng.random((trials, models)).argsort()[:, :targets]
        rankings = Rankings.of_grid(
            drawn, 100 * answers.mean(axis=1)[drawn], 100 * np.take_along_axis(micro, drawn, 1)
        )
        weights = Weights.draw(rankings, STANDARD.n_resamples, run)
        found, _ = estimate_mdad(rankings, tally(rankings, 0.5), STANDARD, weights)
        covered += found.low <= truth <= found.high
    return covered / runs


def main():
    populations = {
        "simulated": (simulated_population(), (12, 400)),
        "gpqa": (analysis.load("gpqa"), (12, 30)),
        "ifeval": (analysis.load(reference_data() / "scores/ifeval.parquet"), (12, 30)),
        "swebench-verified": (analysis.load("swebench-verified"), (12, 30)),
    }
    print("population          models  50 trials  1,000 trials")
    for name, (population, counts) in populations.items():
        for models in counts:
            shares = [coverage(population, 50, models, trials, 400) for trials in (50, 1000)]
            print(f"{name:20}{models:6}{shares[0]:11.1%}{shares[1]:14.1%}", flush=True)


if __name__ == "__main__":
    main()
