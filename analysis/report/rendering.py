"""`render`: from a request to a finished report."""

from collections.abc import Callable
from pathlib import Path

import nbformat

from analysis.errors import InputError
from analysis.readers import load
from analysis.report.execution import execute
from analysis.report.html import Chapter, index_html, page_html
from analysis.report.notebooks import Notebook
from analysis.report.plan import Request, Step, plan
from analysis.report.publishing import hashes_of, publish, require_room, staging_area
from analysis.report.record import FILENAME, record_of
from analysis.report.signals import interruptible, uninterrupted
from analysis.scores import Scores


def render(
    request: Request, available: dict[str, Notebook], out: Path, tell: Callable[[str], None]
) -> list[Chapter]:
    """Run the notebooks and write the report to `out`. On any failure `out` stays as it was."""
    steps = plan(request, available)
    names = [step.name for step in steps]
    pages = [path for name in names for path in (f"{name}.html", f"notebooks/{name}.ipynb")]
    require_room(out, ["index.html", FILENAME, *pages])
    scores = _data(request, steps)
    with interruptible(), staging_area(out.absolute()) as staging:
        chapters = list(map(Chapter, names, execute(steps, staging, tell)))
        subject = "" if scores is None else scores.origin.name
        _write_pages(staging, chapters, subject, [n for n in available if n not in names])
        record = record_of(request, steps, scores, hashes_of(staging))
        (staging / FILENAME).write_text(record.as_json(), encoding="utf-8")
        with uninterrupted():
            edited = publish(staging, out)
    for path in edited:
        tell(f"A file of the earlier report had been edited, and is kept as {path}.")
    return chapters


def _data(request: Request, steps: list[Step]) -> Scores | None:
    """Loaded here first, so that bad data is refused before any kernel starts."""
    given = (step.parameters for step in steps)
    parameters = next((own for own in given if own.get("data") is not None), None)
    if parameters is None:
        return None
    if not isinstance(reading := parameters.get("reading", {}), dict):
        raise InputError(f"reading must map option names to values, not {reading!r}.")
    scores = load(parameters["data"], **reading)
    if request.digest not in (None, scores.digest):
        raise InputError(
            f"{scores.origin.name} has changed since the run that is being repeated. To use the "
            "same settings on the data as it is now, name the data on the command line too."
        )
    return scores


def _write_pages(folder: Path, chapters: list[Chapter], subject: str, others: list[str]) -> None:
    for kind in ("notebooks", "tables", "figures"):
        (folder / kind).mkdir(exist_ok=True)
    for chapter in chapters:
        nbformat.write(chapter.notebook, folder / "notebooks" / f"{chapter.name}.ipynb")
        (folder / f"{chapter.name}.html").write_text(page_html(chapter, chapters), encoding="utf-8")
    (folder / "index.html").write_text(index_html(chapters, subject, others), encoding="utf-8")
