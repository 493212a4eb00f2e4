"""Running one notebook with papermill, in a kernel that nothing of the user's can take over."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from analysis.errors import InputError, Unsupported
from analysis.locations import cache_dir, download_dir
from analysis.report.page import OUTPUT_VARIABLE
from analysis.report.plan import Step


class NotebookFailed(RuntimeError):
    """A notebook stopped for a reason other than bad input."""


def execute(step: Step, output: Path) -> NotebookNode:
    """The executed notebook. Its tables and figures are written under `output`."""
    name = step.notebook.name
    changed = {k: v for k, v in step.parameters.items() if v != step.notebook.defaults[k]}
    try:
        with _kernel(output) as manager:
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
            raise InputError(f"{name}: {error.evalue}") from error
        place = f"{name} failed in cell {error.exec_count}"
        raise NotebookFailed(f"{place}: {error.ename}: {error.evalue}") from error
    except DeadKernelError as error:
        raise NotebookFailed(f"{name} failed: its kernel died. Is memory short?") from error
    except KeyboardInterrupt as error:
        raise NotebookFailed(f"{name} was interrupted. Finished trials are kept.") from error
    return _without_progress(executed)


@contextmanager
def _kernel(output: Path) -> Iterator[KernelManager]:
    # No kernel folders: a user's own "python3" kernel would replace our interpreter. An empty
    # working folder and IPython profile: their analysis.py or start-up files would be run.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with TemporaryDirectory(prefix="mdad-", ignore_cleanup_errors=True) as empty:
        variables = {
            "IPYTHONDIR": str(Path(empty, ".ipython")),
            "MDAD_CACHE_DIR": str(cache_dir()),
            "MDAD_DATA_DIR": str(download_dir()),
            OUTPUT_VARIABLE: str(output),
        }
        try:
            manager.start_kernel(
                cwd=empty,
                env=os.environ | variables,
                extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
            )
            yield manager
        finally:
            if manager.has_kernel:
                manager.shutdown_kernel(now=True)


def _without_progress(notebook: NotebookNode) -> NotebookNode:
    """Progress bars and warnings have gone to the terminal, and do not belong in the record."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
    return notebook
