"""Executed notebooks as pages that work offline and run no script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

# The front page gives these answers first.
_LEADING = ("03-mdad", "05-resolution", "06-build-a-subset", "04-rank-correlation", "02-subsets")
_LABELS = {
    "parameters": "Default parameters",
    "injected-parameters": "Parameters of this run",
    "answer": "Answer",
}
_TEMPLATES = Environment(
    loader=PackageLoader("analysis.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals["code_style"] = Markup(HtmlFormatter().get_style_defs(".highlight"))


class _Prose(IPythonRenderer):
    """Markdown with its math as MathML, which browsers draw unaided."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return f'<div class="math">{convert(body, display="block")}</div>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


@dataclass(frozen=True)
class Chapter:
    """One executed notebook, and what it marked for the front page."""

    name: str
    notebook: NotebookNode

    @property
    def title(self) -> str:
        first = self.notebook.cells[0].source if self.notebook.cells else ""
        return str(first).partition("\n")[0][2:] if first.startswith("# ") else self.name

    @property
    def simulated(self) -> bool:
        return bool(self.marked("simulated"))

    def marked(self, kind: str) -> list[dict[str, Any]]:
        outputs = (out for cell in self.notebook.cells for out in cell.get("outputs", ()))
        marks = (output.get("metadata", {}).get("mdad", {}) for output in outputs)
        return [mark for mark in marks if mark.get(kind)]

    def blocks(self) -> Iterator[dict[str, Any]]:
        for cell in self.notebook.cells:
            if cell.cell_type == "markdown":
                prose = MarkdownWithMath(renderer=_Prose(escape=False, exclude_anchor_links=True))
                yield {"prose": Markup(prose.render(cell.source))}
            elif cell.cell_type == "code":
                yield {
                    "label": _label(cell.metadata.get("tags", ())),
                    "code": Markup(highlight(cell.source, PythonLexer(), HtmlFormatter())),
                    "outputs": [Markup(_output_html(output)) for output in cell.outputs],
                }
                if any(output.output_type == "error" for output in cell.outputs):
                    return


def page_html(chapter: Chapter, chapters: Sequence[Chapter]) -> str:
    return _TEMPLATES.get_template("page.html").render(chapter=chapter, chapters=chapters)


def index_html(chapters: Sequence[Chapter], subject: str, others: Sequence[str]) -> str:
    """`others` names the notebooks that were not run."""
    order = {name: place for place, name in enumerate(_LEADING)}
    answers = sorted(chapters, key=lambda chapter: order.get(chapter.name, len(order)))
    about = dict.fromkeys(mark["about"] for c in chapters for mark in c.marked("about"))
    notes = dict.fromkeys(
        n for c in chapters for mark in c.marked("notes")[:1] for n in mark["notes"]
    )
    return _TEMPLATES.get_template("index.html").render(
        chapters=chapters, answers=answers, subject=subject, about=about, notes=notes, others=others
    )


def _label(tags: Sequence[str]) -> str:
    return next((label for tag, label in _LABELS.items() if tag in tags), "Code")


def _output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    if "image/png" in data:
        return f'<img alt="Figure" src="data:image/png;base64,{escape(data["image/png"])}">'
    text = data.get("text/plain", output.get("text", ""))
    return f"<pre>{escape(text)}</pre>" if text else ""
