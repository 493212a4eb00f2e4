"""Timing and memory, shared by the benchmarks. Run one with `python -m benchmarks.NAME`."""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from threadpoolctl import threadpool_limits

import analysis


def reference_data():
    """The folder that holds public/, scores/ and methods/; see docs/testing.md."""
    if "MDAD_DATA_DIR" not in os.environ:
        sys.exit("This needs the reference data: set MDAD_DATA_DIR as docs/testing.md describes.")
    return Path(os.environ["MDAD_DATA_DIR"]).parent


@cache
def load(name):
    """A reference set or a catalogue set, as a complete matrix."""
    converted = reference_data() / "scores" / f"{name}.parquet"
    return analysis.complete(analysis.load(converted if converted.exists() else name))


def show(title, table):
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def cpu_seconds(work, repeats=3):
    """The least processor time of several single-threaded runs; other load barely changes it."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def in_fresh_process(function, *args):
    """A module-level function's result, and the peak resident megabytes of its own process."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, *args).result()


def _with_peak(function, *args):
    result = function(*args)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, peak / (1e6 if sys.platform == "darwin" else 1e3)
