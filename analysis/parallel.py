"""Independent trials, run here, on all cores or on a Dask cluster, with equal results."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from analysis.arrays import Floats
from analysis.cache import TrialStore
from analysis.errors import InputError, require_count
from analysis.progress import progress_bar

MOST_TRIALS = 100_000
# Starting workers takes a few seconds, so work shorter than this stays in the process.
WORTH_WORKERS_SECONDS = 4.0
BATCH_SECONDS = 1.0


class Work(NamedTuple):
    """`run(trial)` returns one array, and depends on nothing but the trial's number and `key`.

    `key` holds the data's digest, the parameters and the seed, in values with a faithful `repr`.
    With no key, nothing is kept on disk.
    """

    run: Callable[[int], Floats]
    key: object = None


class _Task(NamedTuple):
    work: int
    trials: Sequence[int]


_Finished = tuple[_Task, list[Floats]]


@dataclass(frozen=True)
class Runner:
    """Where trials run: on `jobs` cores (default: all) or at a dask.distributed `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None
    cache: bool = True

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1):
            require_count("jobs", self.jobs, most=1024)

    def run(self, works: Sequence[Work], trials: int, label: str = "trials") -> list[list[Floats]]:
        """The outcome of every trial of every work. Those found on disk are not run again."""
        require_count("trials", trials, most=MOST_TRIALS)
        stores = [TrialStore(w.key) if self.cache and w.key is not None else None for w in works]
        done = [
            {t: kept for t in range(trials) if store and (kept := store.get(t)) is not None}
            for store in stores
        ]
        pending = [[t for t in range(trials) if t not in outcomes] for outcomes in done]
        with progress_bar(label, sum(map(len, pending)), "trial") as bar:
            for task, outcomes in self._execute(works, pending):
                for trial, outcome in zip(task.trials, outcomes, strict=True):
                    done[task.work][trial] = outcome
                    if store := stores[task.work]:
                        store.put(trial, outcome)
                bar.update(len(outcomes))
        return [[outcomes[trial] for trial in range(trials)] for outcomes in done]

    def _execute(self, works: Sequence[Work], pending: list[list[int]]) -> Iterator[_Finished]:
        # The first trial of each work runs here: it fails early, compiles once and gives a pace.
        paces = [0.0] * len(works)
        for index, trials in enumerate(pending):
            if trials:
                start = time.perf_counter()
                first = _run_batch(works[index].run, _Task(index, trials[:1]))
                paces[index] = time.perf_counter() - start
                yield first
        tasks = _batches([trials[1:] for trials in pending], paces)
        start = time.perf_counter()
        while tasks and self._stays_here(time.perf_counter() - start, tasks, paces):
            task = tasks.pop(0)
            began = time.perf_counter()
            finished = _run_batch(works[task.work].run, task)
            paces[task.work] = (time.perf_counter() - began) / len(task.trials)
            yield finished
        if tasks:
            tasks.sort(key=lambda task: -paces[task.work] * len(task.trials))
            yield from self._on_workers(works, tasks)

    def _stays_here(self, elapsed: float, tasks: list[_Task], paces: list[float]) -> bool:
        if self.scheduler:
            return False
        remaining = sum(paces[task.work] * len(task.trials) for task in tasks)
        return self.jobs == 1 or remaining < WORTH_WORKERS_SECONDS or elapsed < BATCH_SECONDS / 2

    def _on_workers(self, works: Sequence[Work], tasks: list[_Task]) -> Iterator[_Finished]:
        from joblib import Parallel, delayed

        with _backend(self.scheduler):
            parallel = Parallel(self.jobs or -1, batch_size=1, return_as="generator_unordered")
            yield from parallel(delayed(_run_batch)(works[task.work].run, task) for task in tasks)


def _batches(pending: list[list[int]], paces: list[float]) -> list[_Task]:
    tasks = []
    for index, (trials, pace) in enumerate(zip(pending, paces, strict=True)):
        size = max(1, int(BATCH_SECONDS / max(pace, 1e-3)))
        tasks += [_Task(index, trials[at : at + size]) for at in range(0, len(trials), size)]
    return tasks


def _run_batch(run: Callable[[int], Floats], task: _Task) -> _Finished:
    # One thread everywhere: no oversubscription, and sums round alike in every kind of run.
    with threadpool_limits(1):
        return task, [run(trial) for trial in task.trials]


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    from joblib import parallel_config

    if scheduler is None:
        with parallel_config("loky", inner_max_num_threads=1):
            yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise InputError('A scheduler needs the Dask extra: pip install ".[dask]".') from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client, parallel_config("dask"):
        yield
