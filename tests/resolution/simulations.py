"""Seeded simulations of the promised error rates. Each returns (events, repetitions).

The tests judge them, and benchmarks/resolution.py prints them from longer runs.
"""

import numpy as np

from analysis import Scores, power
from analysis.resolution import anytime, rank, resolve, significance
from analysis.resolution.board import Family, Sample
from analysis.resolution.evidence import Evidence, Rules
from analysis.resolution.paired import differences, from_counts
from analysis.resolution.sizing import Standard
from analysis.units import Units

# The sizes of swebench-verified's twelve repositories.
UNEQUAL_GROUPS = np.repeat(np.arange(12), [231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1])
BATCH = 100


def scores_of(values, **more):
    values = np.array(values, dtype=float)
    more.setdefault("models", [f"m{i:03d}" for i in range(len(values))])
    return Scores(values, items=range(values.shape[1]), **more)


def answers(draw, ability, items, kind):
    """Scores that share item difficulty: 0/1, ratings from 1 to 5, or skewed penalties."""
    latent = ability + draw.normal(size=items) + draw.normal(size=(len(ability), items))
    if kind == "ratings":
        return np.clip(np.round(3 + latent), 1, 5)
    return (latent > 0).astype(float) if kind == "0/1" else -np.floor(np.exp(-latent))


def familywise_errors(boards, kind, models=30, items=200, verdict="p_adjusted", top=None):
    """Boards of equal models on which any pair is significant, or earns this verdict."""
    draw, errors = np.random.default_rng(1), 0
    for _ in range(boards):
        scores = scores_of(answers(draw, np.zeros((models, 1)), items, kind))
        found = resolve(scores, pairs="all", top=top).table[verdict]
        errors += (found <= 0.05).any() if verdict == "p_adjusted" else found.any()
    return errors, boards


def rank_coverage(boards, kind, spread, models=20, items=300):
    """Boards on which every interval holds its model's true rank."""
    draw, covered = np.random.default_rng(2), 0
    for _ in range(boards):
        values = answers(draw, np.linspace(spread, 0, models)[:, None], items, kind)
        table = rank(scores_of(values)).table.sort_values("model")
        truth = np.arange(1, models + 1)
        covered += ((table["rank_low"] <= truth) & (truth <= table["rank_high"])).all()
    return covered, boards


def grouped_errors(batches, kind, group_sd, column, by_group=False):
    """Pairs of equal models, each with its own luck in each group, that `column` tells apart."""
    draw, errors = np.random.default_rng(3), 0
    pairs = np.arange(BATCH)
    for _ in range(batches):
        luck = draw.normal(0, group_sd, (2 * BATCH, 12))[:, UNEQUAL_GROUPS]
        values = answers(draw, luck, len(UNEQUAL_GROUPS), kind)
        sample = Sample(values, UNEQUAL_GROUPS, by_group, Units.of(values), np.ptp(values))
        family = Family(pairs, pairs + BATCH, pairs)
        evidence = Evidence(sample, family, Rules(Standard(), "exact", "holm"))
        errors += ((evidence.for_items() | evidence.for_groups())[column] <= 0.05).sum()
    return errors, batches * BATCH


def running_counts(runs, items, win, loss):
    """The state of each run after each of its items, with the looks in the first axis."""
    outcome = np.random.default_rng(4).random((items, runs))
    return (outcome < win).cumsum(axis=0), (outcome > 1 - loss).cumsum(axis=0)


def errors_when_peeking(runs, items=1000, valid=True):
    """Runs of equal 0/1 models that are ever significant, with a look after every item."""
    wins, losses = running_counts(runs, items, 0.15, 0.15)
    paired = from_counts(wins, losses, items)
    p = np.exp(-anytime.log_e_values(paired)) if valid else significance.p_values(paired)
    return (p <= 0.05).any(axis=0).sum(), runs


def graded_errors_when_peeking(items=300):
    """The same for scores in [0, 1] with equal means, where one model is far more erratic."""
    draw, pairs = np.random.default_rng(5), np.arange(BATCH)
    values = np.vstack([draw.beta(0.1, 0.4, (BATCH, items)), draw.beta(4, 16, (BATCH, items))])
    looks = (differences(values[:, :n], pairs, pairs + BATCH) for n in range(1, items + 1))
    return np.any([anytime.log_e_values(look) >= np.log(20) for look in looks], axis=0).sum(), BATCH


def sequence_misses(runs, items=500, win=0.3, loss=0.1):
    """Runs in which the confidence sequence ever leaves out the true gap."""
    missed = np.zeros(runs, dtype=bool)
    for n, counts in enumerate(zip(*running_counts(runs, items, win, loss), strict=True), 1):
        low, high = anytime.confidence_sequences(from_counts(*counts, n), 0.05)
        missed |= (win - loss < low) | (high < win - loss)
    return missed.sum(), runs


def power_at_n_exact(runs, p_a, p_b, rho):
    """Runs of `n_exact` items in which the default test finds the gap."""
    n = int(power(p_a=p_a, p_b=p_b, rho=rho).n_exact)
    both = p_a * p_b + rho * np.sqrt(p_a * (1 - p_a) * p_b * (1 - p_b))
    chances = [p_a - both, p_b - both, 1 - p_a - p_b + 2 * both]
    wins, losses, _ = np.random.default_rng(6).multinomial(n, chances, runs).T
    return (significance.p_values(from_counts(wins, losses, n)) <= 0.05).sum(), runs
