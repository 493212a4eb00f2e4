"""The progress bar."""

import os
import sys
from typing import Any

from tqdm import tqdm


def progress_bar(label: str, total: float | None, unit: str = "it") -> "tqdm[Any]":
    """A bar on stderr that appears only once the work has taken a second."""
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        leave=False,
        mininterval=0.2 if sys.stderr.isatty() else 2,
        disable=os.environ.get("MDAD_PROGRESS") == "0",
    )
