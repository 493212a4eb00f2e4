import pytest
from boards import rasch

import analysis

TASKS = ["sums"] * 60 + ["words"] * 60


@pytest.fixture(scope="package")
def everyone():
    return rasch(48, 120, items=[*range(60)] * 2, tasks=TASKS, groups=TASKS)


@pytest.fixture(scope="package")
def known(everyone):
    return everyone.take(range(40))


@pytest.fixture(scope="package")
def new(everyone):
    return everyone.take(range(40, 48))


@pytest.fixture(scope="package")
def subset(known):
    return analysis.select(known, size=30, trials=10, jobs=1, cache=False)
