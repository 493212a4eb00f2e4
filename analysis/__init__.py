"""Which language-model rankings hold, from per-item results.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.allocation import next_ratings as next_ratings
    from analysis.allocation import replay as replay
    from analysis.balancing import balance as balance
    from analysis.contamination import detect_contamination as detect_contamination
    from analysis.errors import InputError as InputError
    from analysis.errors import Unsupported as Unsupported
    from analysis.irt import fit_irt as fit_irt
    from analysis.missing import complete as complete
    from analysis.readers import load as load
    from analysis.readers import summarise as summarise
    from analysis.readers.benchmark_table import load_benchmarks as load_benchmarks
    from analysis.readers.campaign import load_campaign as load_campaign
    from analysis.readers.campaign import load_items as load_items
    from analysis.reliability import check as check
    from analysis.reliability import compute_exact as compute_exact
    from analysis.reliability import study as study
    from analysis.reliability import sweep as sweep
    from analysis.resolution import power as power
    from analysis.resolution import rank as rank
    from analysis.resolution import resolve as resolve
    from analysis.scores import Scores as Scores
    from analysis.simulation import simulate as simulate
    from analysis.subscales import audit_subscales as audit_subscales
    from analysis.subscales import explain_difficulty as explain_difficulty
    from analysis.subscales import find_biased_items as find_biased_items
    from analysis.subsets import Subset as Subset
    from analysis.subsets import select as select

_HOMES = {
    "InputError": "errors",
    "Scores": "scores",
    "Subset": "subsets",
    "Unsupported": "errors",
    "audit_subscales": "subscales",
    "balance": "balancing",
    "check": "reliability",
    "complete": "missing",
    "compute_exact": "reliability",
    "detect_contamination": "contamination",
    "explain_difficulty": "subscales",
    "find_biased_items": "subscales",
    "fit_irt": "irt",
    "load": "readers",
    "load_benchmarks": "readers.benchmark_table",
    "load_campaign": "readers.campaign",
    "load_items": "readers.campaign",
    "next_ratings": "allocation",
    "power": "resolution",
    "rank": "resolution",
    "replay": "allocation",
    "resolve": "resolution",
    "select": "subsets",
    "simulate": "simulation",
    "study": "reliability",
    "summarise": "readers",
    "sweep": "reliability",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'analysis' has no attribute {name!r}")
        return getattr(import_module(f"analysis.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
