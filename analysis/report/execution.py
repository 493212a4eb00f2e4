"""Running notebooks with papermill, in kernels that nothing of the user's can take over."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import papermill
from jupyter_client.client import KernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from analysis.errors import InputError, Unsupported
from analysis.locations import OUTPUT_VARIABLE, cache_dir, download_dir
from analysis.report.plan import Step
from analysis.report.signals import uninterrupted

# A second notebook fills the cores while the first imports or draws; more would only cost memory.
AT_ONCE = 2
# papermill would log a dead kernel, which is reported here in one message or was killed on purpose.
logging.getLogger("papermill").addHandler(logging.NullHandler())


class NotebookFailed(RuntimeError):
    """A notebook stopped for a reason other than bad input."""


def execute(steps: Sequence[Step], output: Path, tell: Callable[[str], None]) -> list[NotebookNode]:
    """The executed notebooks, whose tables and figures are written under `output`.

    They run in threads, so that this one is free to end their kernels on a failure or a signal.
    """
    kernels, futures = _Kernels(output), dict[str, Future[NotebookNode]]()
    sharing = [step for step in steps if step.shares_trials]
    serial = any(step.parameters.get("jobs") == 1 for step in steps)

    def run(number: int, step: Step) -> NotebookNode:
        if step in sharing[1:]:
            futures[sharing[0].name].result()
        with kernels.started(step.name) as manager:
            tell(f"[{number}/{len(steps)}] {step.name}")
            return _run_notebook(step, manager)

    pool = ThreadPoolExecutor(1 if serial else AT_ONCE)
    try:
        # The first that computes shared trials goes early, and those that reuse them go last.
        queue = sorted(steps, key=lambda step: (step in sharing[1:]) - (step in sharing[:1]))
        for number, step in enumerate(queue, 1):
            futures[step.name] = pool.submit(run, number, step)
        for future in wait(futures.values(), return_when=FIRST_EXCEPTION).done:
            future.result()
        return [futures[step.name].result() for step in steps]
    except KeyboardInterrupt as error:
        running = " and ".join(kernels.running.copy()) or "The report"
        raise NotebookFailed(f"Interrupted: {running}. Finished trials are kept.") from error
    finally:
        with uninterrupted():
            kernels.end()
            pool.shutdown(cancel_futures=True)


def _run_notebook(step: Step, manager: KernelManager) -> NotebookNode:
    changed = {k: v for k, v in step.parameters.items() if v != step.notebook.defaults[k]}
    try:
        executed: NotebookNode = papermill.execute_notebook(
            step.notebook.content,
            None,
            parameters=changed,
            kernel_name="python3",
            progress_bar=False,
            stderr_file=sys.stderr,
            km=manager,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in (InputError.__name__, Unsupported.__name__):
            raise InputError(f"{step.name}: {error.evalue}") from error
        place = f"{step.name} failed in cell {error.exec_count}"
        raise NotebookFailed(f"{place}: {error.ename}: {error.evalue}") from error
    except (DeadKernelError, RuntimeError) as error:
        raise NotebookFailed(f"{step.name} failed: its kernel died. Is memory short?") from error
    # Progress bars and warnings have gone to the terminal, and do not belong in the record.
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
    return executed


class _Manager(KernelManager):
    """Closes the clients that papermill leaves open on a manager that is not its own."""

    _clients: tuple[KernelClient, ...] = ()

    def client(self, **options: Any) -> Any:
        self._clients += (super().client(**options),)
        return self._clients[-1]

    def close(self) -> None:
        self.shutdown_kernel(now=True)
        for client in self._clients:
            client.stop_channels()


class _Kernels:
    """The kernels of one report."""

    def __init__(self, output: Path) -> None:
        self.running: dict[str, _Manager] = {}
        self._output, self._lock, self._ended = output, Lock(), False

    @contextmanager
    def started(self, name: str) -> Iterator[KernelManager]:
        # No kernel folders: a user's own "python3" kernel would replace our interpreter. An empty
        # working folder and IPython profile: their analysis.py or start-up files would be run.
        # An asynchronous client: a blocking one waits for ever on a kernel that has died.
        manager = _Manager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )
        with TemporaryDirectory(prefix="mdad-", ignore_cleanup_errors=True) as empty:
            with self._lock:
                if self._ended:
                    raise NotebookFailed(f"{name} was not started.")
                manager.start_kernel(
                    cwd=empty,
                    env=self._environment(Path(empty)),
                    extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
                )
                self.running[name] = manager
            try:
                yield manager
            finally:
                with self._lock:
                    self.running.pop(name).close()

    def end(self) -> None:
        """Kill those that run, with their workers, and start no more."""
        with self._lock:
            self._ended = True
            for manager in self.running.values():
                with suppress(OSError, RuntimeError):
                    manager.signal_kernel(getattr(signal, "SIGKILL", signal.SIGTERM))

    def _environment(self, empty: Path) -> dict[str, str]:
        return os.environ | {
            "IPYTHONDIR": str(empty / ".ipython"),
            "MDAD_CACHE_DIR": str(cache_dir()),
            "MDAD_DATA_DIR": str(download_dir()),
            OUTPUT_VARIABLE: str(self._output),
        }
