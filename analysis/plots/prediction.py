"""New models' estimated scores."""

from typing import TYPE_CHECKING

from analysis.plots.style import BLACK, BLUE, Chart, legend_beside, literal, panels, styled

if TYPE_CHECKING:
    import pandas as pd

    from analysis.subsets.prediction import Prediction

MOST_MODELS = 40


@styled
def plot_prediction(prediction: "Prediction", truth: "pd.DataFrame | None" = None) -> Chart:
    """The best models' estimates and intervals, beside any `truth` (columns model and full)."""
    table = prediction.table.head(MOST_MODELS)
    chart, (axes,) = panels(height=1.1 + 0.25 * len(table))
    places, level = range(len(table)), f"{prediction.confidence_level:.0%} interval"
    axes.hlines(places, table["score_low"], table["score_high"], color=BLUE, label=level)
    axes.plot(table["score"], places, "o", color=BLUE, label="estimate")
    if truth is not None:
        full = table["model"].map(truth.set_index("model")["full"])
        axes.plot(full, places, "x", color=BLACK, ms=6, label="true score")
    axes.set_yticks(places, map(literal, table["model"]))
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.set_xlabel(f"Score on the full benchmark ({prediction.units.name})")
    legend_beside(chart)
    return chart
