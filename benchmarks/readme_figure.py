"""Draws the README's figure. Run `python -m benchmarks.readme_figure`."""

from pathlib import Path

import analysis
from analysis.plots.mdad import plot_mdad

if __name__ == "__main__":
    methods = ["random", "tinybenchmarks", "anchor-points", "horizon", "focus"]
    sizes = [10, 25, 50, 100, 250]
    study = analysis.study(analysis.load("gpqa"), methods=methods, sizes=sizes, trials=200)
    chart = plot_mdad(study)
    chart.set_size_inches(8, 3.2)
    chart.savefig(Path(__file__).parent.parent / "docs" / "gpqa-mdad.png")
    print(study.overview().to_string(index=False))
