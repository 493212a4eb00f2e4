import os
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_info

import analysis
from analysis import cache, parallel
from analysis.locations import cache_dir
from analysis.parallel import Runner, Work
from analysis.reliability import trials
from analysis.selection.sampling import RANDOM

SCORES = analysis.simulate(45, 120)
OPTIONS = {"methods": ["random", "horizon"], "sizes": [10, 25], "trials": 12, "n_resamples": 50}


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_WORKERS_SECONDS", 0)
    monkeypatch.setattr(parallel, "BATCH_SECONDS", 0)


def test_workers_give_the_serial_table(eager_workers):
    serial = analysis.study(SCORES, jobs=1, cache=False, **OPTIONS).table
    assert analysis.study(SCORES, jobs=2, cache=False, **OPTIONS).table.equals(serial)


def test_workers_are_other_processes_with_one_thread_each(eager_workers):
    def where(trial):
        return np.array([os.getpid(), max(pool["num_threads"] for pool in threadpool_info())])

    (outcomes,) = Runner(jobs=2).run([Work(where)], 6)
    processes, threads = np.array(outcomes[1:]).T
    assert os.getpid() not in processes
    assert set(threads) == {1}


def test_an_interrupted_study_resumes(monkeypatch):
    whole = analysis.study(SCORES, cache=False, **OPTIONS).table
    real, calls = trials._estimates, []

    def stop_once(*arguments):
        calls.append(arguments)
        if len(calls) == 15:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(parallel, "BATCH_SECONDS", 0)
    monkeypatch.setattr(trials, "_estimates", stop_once)
    with pytest.raises(KeyboardInterrupt):
        analysis.study(SCORES, jobs=1, **OPTIONS)
    assert analysis.study(SCORES, jobs=1, **OPTIONS).table.equals(whole)
    assert len(calls) == 24 + 1


def test_the_cache_is_keyed_on_data_parameters_and_code(monkeypatch):
    def folders_after(scores=SCORES, **changes):
        analysis.study(scores, **OPTIONS | {"methods": "random"} | changes)
        return len(list(cache_dir().iterdir()))

    assert [folders_after(), folders_after(threshold=0.7)] == [1, 1]
    assert folders_after(rng=1) == 2
    assert folders_after(split="frontier") == 3
    assert folders_after(analysis.simulate(45, 120, rng=1)) == 4
    assert folders_after(methods={"random": RANDOM}, rng=2) == 4
    monkeypatch.setattr(cache, "code_digest", lambda: "other code")
    assert folders_after() == 5


def test_a_damaged_or_unwritable_cache_costs_only_time(monkeypatch, tmp_path):
    whole = analysis.study(SCORES, **OPTIONS).table
    for number, path in enumerate(cache_dir().rglob("*.npy")):
        path.write_bytes(path.read_bytes()[: 20 * number])
    assert analysis.study(SCORES, **OPTIONS).table.equals(whole)
    (tmp_path / "file").touch()
    monkeypatch.setenv("MDAD_CACHE_DIR", str(tmp_path / "file"))
    assert analysis.study(SCORES, **OPTIONS).table.equals(whole)


def test_a_cluster_survives_a_killed_worker(eager_workers, tmp_path):
    home, marker = os.getpid(), tmp_path / "killed"

    class Fatal:
        """`random`, except that the first worker to run it dies."""

        def fit(self, sources, *, rng):
            if os.getpid() != home and not marker.exists():
                marker.touch()
                os._exit(1)
            time.sleep(0.02)
            return RANDOM.fit(sources, rng=rng)

    run = partial(
        analysis.study, SCORES, **OPTIONS | {"methods": [Fatal(), "horizon"]}, cache=False
    )
    serial = run(jobs=1).table
    layout = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address="127.0.0.1:0", **layout) as cluster:
        pd.testing.assert_frame_equal(run(scheduler=cluster.scheduler_address).table, serial)
    assert marker.exists()
