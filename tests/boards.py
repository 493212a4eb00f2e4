"""Small leaderboards for tests."""

import numpy as np
from scipy.special import expit

from analysis import Scores
from analysis.selection import selector_named

HOSTILE_NAMES = ["<script>alert(1)</script>", "$x_1$", "_a", "=1+1", r"$\bad{$", "a|b *c*"]


def rasch(models, items, /, seed=0, spread=0.8, **fields):
    rng = np.random.default_rng(seed)
    chance = expit(rng.normal(0, spread, (models, 1)) - rng.normal(0, 1, items))
    return board(rng.random((models, items)) < chance, **fields)


def board(values, **fields):
    models, items = np.shape(values)
    names = {"models": [f"m{i}" for i in range(models)], "items": [f"q{i}" for i in range(items)]}
    return Scores(np.asarray(values, dtype=float), **(names | fields))


def fitted(method, sources, seed=0):
    return selector_named(method).fit(sources, rng=np.random.default_rng(seed))


AWKWARD = {
    "five sources": rasch(5, 90),
    "all right": board(np.ones((6, 30))),
    "one rating": board(np.full((6, 30), 3.0)),
    "duplicates": board(np.tile(rasch(20, 4).values, 10)),
    "penalties": board(-np.random.default_rng(0).exponential(3, (8, 40)).round()),
    "two items": rasch(9, 2),
}
