"""Segment scores in the layout of mt-metrics-eval. MQM files with a header are plain tables."""

from collections import Counter
from pathlib import Path

import numpy as np

from analysis.errors import InputError
from analysis.readers.files import read_text, shown
from analysis.readers.tabular.sheet import Sheet, text_column

SUFFIX = ".seg.score"


def read_segment_scores(path: Path) -> Sheet:
    """Lines of `system score`, where the k-th line of a system is segment k."""
    name, seen = shown(path), Counter[str]()
    rows, lines = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if fields := line.split():
            if len(fields) != 2:
                raise InputError(f"{name}, line {number}: expected a system and a score.")
            seen[fields[0]] += 1
            rows.append((fields[0], seen[fields[0]], fields[1]))
            lines.append(number)
    if len(set(seen.values())) > 1:
        (longest, most), *_, (shortest, least) = seen.most_common()
        raise InputError(
            f"{name}: {longest} has {most:,} segments and {shortest} {least:,}, so they cannot be "
            "paired. The file may be cut short."
        )
    header, cells = ["system", "seg_id", "score"], [[row[c] for row in rows] for c in range(3)]
    if documents := _documents(path, max(seen.values(), default=0)):
        header.append("group")
        cells.append([documents[segment - 1] for _, segment, _ in rows])
    return Sheet(name, header, list(map(text_column, cells)), np.array(lines), "line")


def _documents(path: Path, segments: int) -> list[str]:
    """Each segment's document, from `documents/<language pair>.docs` of the same test set."""
    folder = path.absolute().parent
    places = [
        folder.parent / "documents" / f"{path.name.partition('.')[0]}.docs",
        folder.parent.parent / "documents" / f"{folder.name}.docs",
    ]
    for place in filter(Path.is_file, places):
        documents = [line.split()[-1] for line in read_text(place).split("\n") if line.strip()]
        if len(documents) == segments:
            return documents
    return []
