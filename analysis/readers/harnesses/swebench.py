"""SWE-bench: harness reports, and the leaderboard's `results.json`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.catalogue import repository
from analysis.readers.discovery import Found
from analysis.readers.files import plain_name, read_typed, shown
from analysis.readers.harnesses.runs import Column, Measure, Run
from analysis.readers.options import Options
from analysis.readers.tabular.auxiliary import read_names

_ERRORS = {"error_ids", "infra_failure_ids", "no_logs", "install_fail", "reset_failed"}
_ERRORS |= {"test_errored", "test_timeout"}
_GENERIC_NAMES = {"report", "results", "per_instance_details"}


@dataclass(frozen=True)
class _Report:
    """`whole` says that `mentioned` is the full list of instances."""

    path: Path
    model: str
    mentioned: set[str]
    resolved: set[str]
    errored: set[str]
    whole: bool


def read(files: Sequence[Found], options: Options) -> Iterator[Run]:
    options.use("ids_file", "item_count")
    reports = [_report(found.path) for found in files]
    # A leaderboard entry can hold both forms, of which the details list every instance.
    detailed = {r.model for r in reports if r.path.name.startswith("per_instance_details")}
    reports = [report for report in reports if report.whole or report.model not in detailed]
    listing = _instances(reports, options)
    for report in reports:
        items = listing or sorted(report.mentioned)
        # Some reports give only the solved instances, so the rest may have been attempted.
        absent = len(set(items) - report.mentioned) if report.mentioned > report.resolved else 0
        unsolved = "As in SWE-bench, an instance that errored or has no patch counts as unsolved."
        unlisted = f"{report.model} does not list {counted(absent, 'instance')}, counted unsolved."
        resolved = Column(np.array([item in report.resolved for item in items], dtype=float))
        yield Run(
            "swe-bench",
            report.path,
            report.model,
            "swe-bench",
            items,
            {Measure("resolved"): resolved},
            groups=list(map(repository, items)),
            errored=report.errored - report.resolved,
            notes=[unsolved, *([unlisted] if absent else [])],
        )


def _report(path: Path) -> _Report:
    content = read_typed(path, dict[str, Any])
    stem, folder = plain_name(path).stem, path.absolute().parent
    if stem in _GENERIC_NAMES:
        model = (folder.parent if folder.name == "results" else folder).name
    else:
        model = stem
    if all(isinstance(entry, dict) for entry in content.values()):
        solved = {item for item, entry in content.items() if entry.get("resolved") is True}
        return _Report(path, model, set(content), solved, set(), whole=True)
    ids = {name: set(map(str, v)) for name, v in content.items() if isinstance(v, list)}
    return _Report(
        path,
        model,
        mentioned=set().union(*ids.values()),
        resolved=ids.get("resolved_ids") or ids.get("resolved", set()),
        errored=set().union(*(ids.get(name, ()) for name in _ERRORS)),
        whole={"submitted_ids", "incomplete_ids"} <= set(ids),
    )


def _instances(reports: list[_Report], options: Options) -> list[str] | None:
    """The benchmark's instances, or None if every report lists its own."""
    mentioned = sorted(set().union(*(report.mentioned for report in reports)))
    if options.ids_file:
        listing = list(dict.fromkeys(read_names(options.ids_file)))
        if strays := sorted(set(mentioned) - set(listing)):
            raise InputError(f"{options.ids_file}: it lacks {listed(strays)}, which reports name.")
        return listing
    if options.item_count:
        if (spare := options.item_count - len(mentioned)) < 0:
            raise InputError(
                f"--item-count is {options.item_count:,}, but the reports name "
                f"{len(mentioned):,} instances."
            )
        return [*mentioned, *(f"unlisted-{number + 1}" for number in range(spare))]
    if partial := [report for report in reports if not report.whole]:
        raise InputError(
            f"{shown(partial[0].path)}: this SWE-bench report does not hold the full item list, so "
            "its score has no denominator. Pass --item-count (300 for Lite, 500 for Verified) or "
            "--ids-file with one instance id on each line."
        )
    return None
