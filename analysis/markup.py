"""Tables and sentences as Markdown or LaTeX, in which users' names stay text."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

from analysis.tables import as_text, numeric_columns, printable, spelt

_MARKDOWN = str.maketrans(
    {sign: f"\\{sign}" for sign in "\\`*_[]|#"}
    # Not every dialect lets a backslash escape these.
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "~": "&#126;"}
)
_LIST_MARKER = re.compile(r"^(\s*\d*)([-+.)])(?=\s)")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # Straight after a row's end, a bracket or a star would be read as its argument.
    | {sign: f"{{{sign}}}" for sign in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "χ": r"$\chi$",
        "²": r"\textsuperscript{2}",
    }
)
_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")
_LIGATURE = re.compile(r"-(?=-)")


def render(content: pd.DataFrame | list[str], dialect: str) -> str:
    """A table, or sentences as paragraphs, in "markdown", in "latex" or as a terminal's "table"."""
    writers: dict[str, tuple[Callable[[pd.DataFrame], str], Callable[[str], str]]] = {
        "table": (as_text, printable),
        "markdown": (as_markdown, markdown_text),
        "latex": (as_latex, latex_text),
    }
    of_table, of_text = writers[dialect]
    if isinstance(content, pd.DataFrame):
        return of_table(content)
    return "\n\n".join(map(of_text, content))


def markdown_text(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", printable(text).translate(_MARKDOWN))


def latex_text(text: str) -> str:
    escaped = _LIGATURE.sub("-{}", printable(text).translate(_LATEX))
    return _MINUS.sub("$-$", escaped)


def as_markdown(table: pd.DataFrame) -> str:
    """A pipe table."""
    header, *rows = _lines(table, markdown_text, " | ")
    rule = " | ".join("--:" if numeric else ":--" for numeric in numeric_columns(spelt(table)))
    return "\n".join(f"| {line} |" for line in (header, rule, *rows))


def as_latex(table: pd.DataFrame) -> str:
    """A tabular, for a document that loads booktabs."""
    header, *rows = (rf"{line} \\" for line in _lines(table, latex_text, " & "))
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(spelt(table)))
    opening = (rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule")
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{tabular}"])


def _lines(table: pd.DataFrame, escape: Callable[[str], str], separator: str) -> Iterable[str]:
    cells = spelt(table)
    return (separator.join(map(escape, row)) for row in (cells.columns, *cells.to_numpy()))
