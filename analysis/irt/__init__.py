"""Item response theory: one fitter, and the adaptive tests that its items allow."""

from analysis.irt.bank import ItemBank
from analysis.irt.fitting import IrtFit, fit_irt

__all__ = ["IrtFit", "ItemBank", "fit_irt"]
