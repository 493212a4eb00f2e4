"""When a report may be stopped."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

_STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


def interruptible() -> AbstractContextManager[None]:
    """Every request to stop acts as Ctrl-C does, so that kernels and staged files are cleared."""
    return _handled_by(signal.default_int_handler)


def uninterrupted() -> AbstractContextManager[None]:
    """For the moment in which one report replaces another."""
    return _handled_by(signal.SIG_IGN)


@contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    # A hang-up that is being ignored, as under nohup, stays ignored.
    stops = [s for s in _STOPS if s.name != "SIGHUP" or signal.getsignal(s) != signal.SIG_IGN]
    before = {stop: signal.signal(stop, handler) for stop in stops}
    try:
        yield
    finally:
        for stop, previous in before.items():
            signal.signal(stop, previous)
