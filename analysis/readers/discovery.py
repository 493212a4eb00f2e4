"""What kind of file this is, told from its content, and which files a folder holds."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import GenericAlias
from typing import Any, cast

from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.files import (
    MOST_LINE_BYTES,
    Decoded,
    decode,
    open_archive,
    opened,
    plain_name,
    read_typed,
    shown,
    stream_lines,
)
from analysis.readers.tabular.sources import PARQUET, STARTS_AS_JSON, ZIP, parquet_file
from analysis.readers.tabular.vocabulary import SYNONYMS, key

# Any other kind is the name of a module in `harnesses`.
TABLE, SUMMARY, UNRELATED = "table", "summary", "unrelated"

_LOG_SUFFIXES = {".json", ".jsonl", ".ndjson", ".eval"}
_DATA_SUFFIXES = _LOG_SUFFIXES | {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".score"}
_INSPECT_START = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval"')
_HELM_SCORES = "per_instance_stats.json"
_HELM_COMPANIONS = re.compile(r"(run_spec|stats|scenario.*|instances|display_.*)\.json")
_SCORE_KEYS = frozenset(map(key, (*SYNONYMS["score"], *SYNONYMS["model"], *SYNONYMS["item"])))
_LIGHTEVAL_COLUMNS = (("doc", "metric"), ("example", "full_prompt"), ("example", "hashes"))
_SUMMARY_KEYS = {"config", "configs", "config_general", "versions"}


@dataclass(frozen=True)
class Found:
    """`first` is a JSON file's first record, and `is_list` says that the records are one array."""

    path: Path
    kind: str
    first: dict[str, Any] = field(default_factory=dict)
    is_list: bool = False

    def records(self, shape: type[Decoded]) -> list[Decoded]:
        if self.is_list:
            return read_typed(self.path, cast("type[list[Decoded]]", GenericAlias(list, shape)))
        return list(stream_lines(self.path, shape))


def identify(path: Path) -> Found:
    with opened(path) as stream:
        start = stream.read(256).removeprefix(BOM_UTF8)
    if not start:
        raise InputError(f"{shown(path)}: the file is empty.")
    suffix = plain_name(path).suffix.lower()
    if start.startswith(ZIP) or suffix == ".eval":
        with open_archive(path) as archive:
            has_header = bool({"header.json", "_journal/start.json"}.intersection(archive.members))
        return Found(path, "inspect_ai" if has_header or suffix == ".eval" else TABLE)
    if start.startswith(PARQUET):
        with parquet_file(path, shown(path)) as file:
            names = set(file.schema_arrow.names)
        is_log = any(names.issuperset(columns) for columns in _LIGHTEVAL_COLUMNS)
        return Found(path, "lighteval" if is_log else TABLE)
    # These two can be large, and need not be parsed twice.
    if _INSPECT_START.match(start):
        return Found(path, "inspect_ai", {"eval": None})
    if path.name == _HELM_SCORES:
        return Found(path, "helm")
    if STARTS_AS_JSON.match(start):
        first, is_list = _first_record(path)
        return Found(path, _json_kind(first, is_list), _trimmed(first), is_list)
    if suffix in _LOG_SUFFIXES and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{shown(path)}: not JSON; it starts {str(start[:24])[1:]}.")
    return Found(path, TABLE)


def _first_record(path: Path) -> tuple[dict[str, Any], bool]:
    with opened(path) as stream:
        lines = iter(lambda: stream.readline(MOST_LINE_BYTES), b"")
        line = next(filter(None, (line.removeprefix(BOM_UTF8).strip() for line in lines)), b"")
    if line.startswith(b"["):
        records = read_typed(path, list[Any])
        return records[0] if records and isinstance(records[0], dict) else {}, True
    if plain_name(path).suffix.lower() in (".jsonl", ".ndjson") or line.endswith(b"}"):
        return decode(line.partition(b"\r")[0], dict[str, Any], f"{shown(path)}, line 1"), False
    return read_typed(path, dict[str, Any]), False


def _trimmed(first: dict[str, Any]) -> dict[str, Any]:
    """The record's keys, and the few values whose form a reader needs to see."""
    needed = ("metrics", "filtered_resps", "arguments")
    return {name: value if name in needed else None for name, value in first.items()}


def _json_kind(first: dict[str, Any], is_list: bool) -> str:
    names = set(first)
    if "doc_id" in names and names & {"resps", "filtered_resps"}:
        return "lm_eval"
    if {"instance_id", "stats"} <= names:
        return "helm"
    if {"evaluation_name", "sample_id", "evaluation"} <= names:
        return "every_eval"
    if not is_list:
        if isinstance(first.get("eval"), dict) and names & {"status", "version", "plan"}:
            return "inspect_ai"
        if isinstance(first.get("resolved_ids", first.get("resolved")), list):
            return "swebench"
        if names and all(isinstance(v, dict) and "resolved" in v for v in first.values()):
            # The harness also leaves such a file for each single instance, beside its logs.
            return "swebench" if len(names) > 1 else UNRELATED
        if "evaluation_results" in names or ("results" in names and names & _SUMMARY_KEYS):
            return SUMMARY
    is_row = len(_SCORE_KEYS.intersection(map(key, names))) > 1 or "responses" in names
    return TABLE if is_row else UNRELATED


def search(folder: Path) -> tuple[list[Found], list[str]]:
    """The logs in a folder, at any depth, or its tables if it has no logs; and notes."""
    found = [identify(path) for path in _candidates(folder)]
    logs = [one for one in found if one.kind not in (TABLE, SUMMARY, UNRELATED)]
    summaries = [one.path for one in found if one.kind == SUMMARY]
    # Beside a harness's summary, a table is more likely a side product than the scores.
    used = logs or [one for one in found if one.kind == TABLE and not summaries]
    if not used:
        raise nothing_to_read(folder, bool(summaries))
    read = {one.path for one in used}
    skipped = [one.path.name for one in found if one.path not in read and one.kind != SUMMARY]
    notes = [f"Skipped {counted(len(skipped), 'unrelated file')}: {listed(skipped)}."]
    notes = notes if skipped else []
    with_samples = {one.path.parent for one in logs}
    if any(one.kind == "lm_eval" for one in logs) and (
        bare := [shown(path) for path in summaries if path.parent not in with_samples]
    ):
        notes.append(f"Skipped results that have no per-item samples: {listed(bare)}.")
    return used, notes


def nothing_to_read(path: Path, has_summary: bool) -> InputError:
    if has_summary:
        return InputError(
            f"{shown(path)}: this holds a harness's totals, but no per-item scores. Pass the "
            "folder that has the samples; lm-eval writes them with --log_samples, and lighteval "
            "with --save-details."
        )
    return InputError(f"{shown(path)}: found no table of scores and no harness log that we know.")


def _candidates(folder: Path) -> Iterator[Path]:
    """Files that may hold scores. Links are followed, but nothing is visited twice."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}.")

    visited: set[str] = set()
    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(root)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        is_helm = _HELM_SCORES in names
        for path in (Path(root, name) for name in sorted(names)):
            hidden = path.name.startswith((".", "~$"))
            if hidden or (is_helm and _HELM_COMPANIONS.fullmatch(path.name)):
                continue
            if plain_name(path).suffix.lower() in _DATA_SUFFIXES and path.is_file():
                yield path
