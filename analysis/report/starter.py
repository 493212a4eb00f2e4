"""A folder of one's own: the notebooks, the sample files and a commented settings file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from analysis.locations import DATA, NOTEBOOKS
from analysis.report.notebooks import DEFAULT, Notebook, notebooks_in

CONFIG = "report.yaml"
_HEADER = f"""\
# Settings for: mdad report --config {CONFIG} --notebooks notebooks --out report
# Remove the # before a setting to change it. Each goes to every notebook that has it.
# Paths are relative to this file.

# only: [{", ".join(DEFAULT)}]  # which notebooks to run
"""


def copy_starter(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file's path, and whether it was written: one that exists is left alone."""
    files = {Path("notebooks", p.name): p.read_bytes() for p in sorted(NOTEBOOKS.glob("*.ipynb"))}
    files[Path(CONFIG)] = _config(notebooks_in(NOTEBOOKS)).encode()
    samples = sorted(path for path in (DATA / "samples").rglob("*") if path.is_file())
    files |= {path.relative_to(DATA): path.read_bytes() for path in samples}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(content)
        except FileExistsError:
            yield folder / name, False
        else:
            yield folder / name, True


def _config(available: dict[str, Notebook]) -> str:
    lines, seen = [_HEADER], set[str]()
    for notebook in sorted(available.values(), key=lambda n: n.name not in DEFAULT):
        comments = dict(re.findall(r"(?m)^(\w+) = .*?  # (.*)$", notebook.parameters_source))
        fresh = {name: value for name, value in notebook.defaults.items() if name not in seen}
        seen.update(fresh)
        settings = [f"# {n}: {json.dumps(v)}  # {comments.get(n, '')}" for n, v in fresh.items()]
        lines += [f"## First used in {notebook.name}", *settings, ""] if fresh else []
    return "\n".join(lines)
