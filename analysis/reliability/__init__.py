"""How reliably a subset ranks models: agreement, MDAD, Kendall tau and estimation error."""

from analysis.reliability.checking import check
from analysis.reliability.exact import compute_exact
from analysis.reliability.studies import study
from analysis.reliability.sweeps import sweep

__all__ = ["check", "compute_exact", "study", "sweep"]
