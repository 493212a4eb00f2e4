"""Where the notebooks, the bundled data and the two caches live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries notebooks/ and data/ inside the package; a checkout has them beside it.
_BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
NOTEBOOKS = _BUNDLE / "notebooks"
DATA = _BUNDLE / "data"
# Names the folder that receives tables and figures while a report is rendered.
OUTPUT_VARIABLE = "MDAD_REPORT_DIR"


def download_dir() -> Path:
    """Public data sets. May be read-only."""
    return _configured("MDAD_DATA_DIR", "data")


def cache_dir() -> Path:
    """Finished trials. Safe to delete."""
    return _configured("MDAD_CACHE_DIR", "results")


def _configured(variable: str, default: str) -> Path:
    chosen = os.environ.get(variable) or user_cache_path("mdad") / default
    return Path(chosen).expanduser().absolute()
