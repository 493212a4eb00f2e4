"""How a notebook shows its results, and hands them to the report."""

import os
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from IPython.display import display

from analysis.errors import Unsupported
from analysis.locations import OUTPUT_VARIABLE
from analysis.plots.style import GREY, Chart
from analysis.results import Result
from analysis.scores import SIMULATED, Scores
from analysis.tables import as_csv, as_html

if TYPE_CHECKING:
    from ipywidgets import Widget

_BOX = "border-left:4px solid {};background:rgba(128,128,128,.09);padding:.6em 1em;margin:.8em 0"


class Page:
    """One notebook's output. All text is shown as text, never as HTML, Markdown or math."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._simulated = False
        self._said: set[str] = set()

    def data(self, scores: Scores) -> None:
        """Say what the page is about, whose data it is and what was set aside."""
        origin = scores.origin
        licence = origin.licence and f"Licence: {origin.licence}."
        self.about(f"{scores!r}. {origin.credit} {licence}", simulated=origin.simulated)
        self.notes(*scores.caveats)

    def about(self, text: str, *, simulated: bool = False) -> None:
        """`data`, for input that is not `Scores`."""
        self._simulated |= simulated
        if simulated and SIMULATED not in self._said:
            self._said.add(SIMULATED)
            _show(_boxed(SIMULATED, "#E69F00"), SIMULATED, simulated=True)
        _show(f"<p>{escape(text)}</p>", text, about=text)

    def say(self, text: str) -> None:
        _show(f"<p>{escape(text)}</p>", text)

    def notes(self, *notes: str) -> None:
        """List the caveats that the page has not given yet."""
        fresh = [note for note in dict.fromkeys(notes) if note not in self._said]
        self._said.update(fresh)
        if fresh:
            items = "".join(f"<li>{escape(note)}</li>" for note in fresh)
            _show(f'<ul class="mdad-notes">{items}</ul>', "\n".join(fresh), notes=fresh)

    def table(self, name: str, content: Result | pd.DataFrame, *, rows: int = 20) -> None:
        """Show the first `rows` (or none), and save all of them as `tables/<page>-<name>.csv`."""
        whole = content.table if isinstance(content, Result) else content
        shown = content.readable() if isinstance(content, Result) else content
        if self._simulated:
            whole = whole.assign(data="simulated")
        html = as_html(shown, rows) if rows and len(shown) else ""
        if path := self._destination("tables", f"{name}.csv"):
            path.write_text(as_csv(whole), encoding="utf-8", newline="")
        _show(html, f"Table: {name}", table=f"{self._name}-{name}")
        if rows and isinstance(content, Result):
            self.notes(*content.notes)

    def figure(self, name: str, chart: Chart, caption: str, *, key: bool = False) -> None:
        """Show a chart and save it as PNG and PDF. A `key` figure goes on the front page too."""
        if self._simulated:
            chart.text(1, 0, "simulated data ", ha="right", va="bottom", color=GREY, size=8)
        image = chart._repr_png_()
        if path := self._destination("figures", f"{name}.png"):
            path.write_bytes(image)
            chart.set_layout_engine("none")
            chart.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
        html = _figure_html(image, caption)
        _show(html, caption, figure=f"{self._name}-{name}", caption=caption, key=key)

    def sliders(
        self, name: str, draw: Callable[..., Chart], caption: str, **controls: "Widget"
    ) -> None:
        """A chart that is redrawn as the controls move. A report shows its first state."""

        def current() -> Chart:
            return draw(**{key: control.value for key, control in controls.items()})

        if os.environ.get(OUTPUT_VARIABLE):
            self.figure(name, current(), caption)
            return
        from ipywidgets import Image, VBox

        image = Image(value=current()._repr_png_(), layout={"max_width": "52em"})
        for control in controls.values():
            control.observe(lambda _: setattr(image, "value", current()._repr_png_()), "value")
        # Viewers that cannot run widgets fall back on the picture.
        live = VBox([*controls.values(), image])._repr_mimebundle_()
        display(live | {"text/html": _figure_html(bytes(image.value), caption)}, raw=True)

    def finding(self, text: str) -> None:
        """The page's answer, which leads the report's front page."""
        _show(_boxed(text, "#0072B2"), text, finding=text)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """If the data cannot support this block, say why and carry on."""
        try:
            yield
        except Unsupported as reason:
            self.say(f"Not available for this data. {reason}")

    @contextmanager
    def required(self) -> Iterator[None]:
        """If the data cannot support this block, say why and end the notebook without failing."""
        try:
            yield
        except Unsupported as reason:
            self.finding(f"Not available for this data. {reason}")
            warnings.filterwarnings("ignore", "To exit: use")
            # papermill takes this as a clean stop, and JupyterLab's "Run All" halts on it.
            raise SystemExit(0) from None

    def _destination(self, kind: str, filename: str) -> Path | None:
        if not (root := os.environ.get(OUTPUT_VARIABLE)):
            return None
        folder = Path(root, kind)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self._name}-{filename}"


def _figure_html(png: bytes, caption: str) -> str:
    return (
        f'<figure><img alt="{escape(caption)}" style="width:100%;max-width:52em" '
        f'src="data:image/png;base64,{b64encode(png).decode()}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _boxed(text: str, colour: str) -> str:
    return f'<p class="mdad-box" style="{_BOX.format(colour)}">{escape(text)}</p>'


def _show(html: str, text: str, **for_report: object) -> None:
    wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/html": wrapped, "text/plain": text}, raw=True, metadata={"mdad": for_report})
