"""Item response theory: one fitter, and the adaptive tests that its items allow."""

from analysis.irt.adaptive import ATLAS_GRID, Grid
from analysis.irt.bank import ItemBank
from analysis.irt.fitting import IrtFit, fit_irt
from analysis.irt.lengths import count_items, judge_adaptive
from analysis.irt.replaying import replay_adaptive
from analysis.irt.session import AdaptiveSession

__all__ = [
    "ATLAS_GRID",
    "AdaptiveSession",
    "Grid",
    "IrtFit",
    "ItemBank",
    "count_items",
    "fit_irt",
    "judge_adaptive",
    "replay_adaptive",
]
