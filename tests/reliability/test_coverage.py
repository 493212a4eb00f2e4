"""Intervals cover the value for the population that the models were drawn from."""

import numpy as np
import pytest
from scipy.stats import norm

import analysis
from benchmarks.coverage import coverage, simulated_population


@pytest.mark.parametrize(
    ("models", "trials", "runs"), [(12, 50, 400), (12, 1000, 300), (400, 50, 200), (400, 1000, 100)]
)
def test_mdad_interval(models, trials, runs):
    covered = coverage(simulated_population(), size=50, models=models, trials=trials, runs=runs)
    assert 0.90 <= covered <= 0.995


@pytest.mark.parametrize(("models", "trials"), [(12, 50), (60, 10)])
def test_tau_and_error_intervals(models, trials):
    spread, bias, noise = 0.1, 0.03, 0.04
    error = np.hypot(bias, noise)
    truths = {
        "kendall_tau": 2 / np.pi * np.arcsin(spread / np.hypot(spread, error)),
        "estimation_error": 100 * error * 2 * norm.pdf(0),
    }
    rng, rows = np.random.default_rng(0), []
    for _ in range(500):
        full = np.clip(rng.normal(0.5, spread, models), 0, 1)
        micro = full + rng.normal(0, bias, models) + rng.normal(0, noise, (trials, models))
        rows.append(analysis.check(full, micro, n_resamples=200).table.iloc[0])
    for name, truth in truths.items():
        covered = np.mean([row[f"{name}_low"] <= truth <= row[f"{name}_high"] for row in rows])
        assert 0.90 <= covered <= 0.995, name
