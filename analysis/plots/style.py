"""The one visual style."""

from collections.abc import Callable, Iterable
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec
from zlib import crc32

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from analysis.tables import printable

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colour-blind-safe palette, and four of Paul Tol's muted colours.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PINK, BLACK, GREY = "#56B4E9", "#CC79A7", "#222222", "#8C8C8C"
INDIGO, WINE, OLIVE, TEAL = "#332288", "#882255", "#999933", "#44AA99"
PALETTE = (BLUE, ORANGE, GREEN, RED, SKY, PINK, INDIGO, WINE, OLIVE, TEAL)
WIDTH = 8.0

# There are more methods than safe colours, so the marker and the dashes differ too.
_METHODS = {
    "random": (BLACK, "o", "-"),
    "random-coin": (GREY, "o", ":"),
    "subtask": (GREY, "s", "--"),
    "difficulty": (ORANGE, "^", "--"),
    "diversity": (PINK, "v", "--"),
    "anchor-points": (GREEN, "D", "--"),
    "tinybenchmarks": (SKY, "P", "--"),
    "tinybenchmarks-pirt": (SKY, "X", ":"),
    "tinybenchmarks-gpirt": (SKY, "*", "-."),
    "ridge": (OLIVE, "<", ":"),
    "aipw": (TEAL, ">", ":"),
    "mrmr": (WINE, "p", ":"),
    "focus": (BLUE, "s", "-"),
    "horizon": (RED, "D", "-"),
    "fisher": (INDIGO, "x", "-."),
    "adaptive": (INDIGO, "*", ":"),
    "uniform": (BLACK, "o", "-"),
    "inverse-rank": (BLUE, "s", "-"),
    "epsilon-greedy": (ORANGE, "^", "--"),
    "boltzmann": (PINK, "v", "--"),
    "ucb": (GREEN, "D", "--"),
    "thompson": (SKY, "P", "--"),
    "successive-halving": (OLIVE, "<", ":"),
    "successive-rejects": (TEAL, ">", ":"),
    "confusion": (WINE, "p", ":"),
    "contenders": (RED, "D", "-"),
    "oracle": (GREY, "*", "-."),
}

_RC: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "font.size": 10,
    "grid.color": "#E8E8E8",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


class Chart(Figure):
    """A figure that saves in our style, and shows in Jupyter without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(_RC):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def styled(draw: Callable[Arguments, Chart]) -> Callable[Arguments, Chart]:
    """Draw in our style without changing the user's matplotlib settings."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        with mpl.rc_context(_RC):
            return draw(*args, **kwargs)

    return in_style


def panels(
    count: int = 1, *, columns: int = 3, height: float = 3.8, **shared: Any
) -> tuple[Chart, list[Axes]]:
    """A chart of `count` panels, each row `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    chart = Chart(figsize=(WIDTH, height * rows), layout="constrained")
    grid = list(chart.subplots(rows, columns, squeeze=False, **shared).flat)
    for position in range(count, len(grid)):
        grid[position].remove()
        grid[position - columns].xaxis.set_tick_params(labelbottom=True)
    return chart, grid[:count]


def method_style(method: str) -> dict[str, Any]:
    """Keywords for `Axes.plot` that give a selector or policy the same look everywhere."""
    fallback = (PALETTE[crc32(method.encode()) % len(PALETTE)], "h", "-")
    colour, marker, dashes = _METHODS.get(method, fallback)
    return {"color": colour, "marker": marker, "linestyle": dashes, "label": literal(method)}


def literal(name: object, most: int = 44) -> str:
    """A user's name as matplotlib should show it: not as math, not hidden, not endless."""
    text = printable(str(name))
    if len(text) > most:
        text = f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"
    # A legend drops a label that starts with an underscore; a zero-width space keeps it.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def size_axis(axes: Axes, sizes: Iterable[int], label: str = "Items in the subset") -> None:
    """A logarithmic x axis with a tick at each size."""
    ticks = sorted(set(sizes))
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)


def legend_beside(chart: Chart, title: str | None = None) -> None:
    """One legend for all panels, outside them, with each label once."""
    entries: dict[str, Any] = {}
    for axes in chart.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        chart.legend(entries.values(), entries.keys(), loc="outside right upper", title=title)
