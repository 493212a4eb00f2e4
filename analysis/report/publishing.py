"""Putting a finished report in place, without touching anything that is not ours."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from analysis.errors import InputError
from analysis.prose import listed
from analysis.report.record import FILENAME, files_of_report


@contextmanager
def staging_area(out: Path) -> Iterator[Path]:
    """A hidden folder in `out`, so that publishing is only renaming. A failure leaves no trace."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and --out must be a folder.")
    existed = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    staging = Path(mkdtemp(prefix=".mdad-", dir=out))
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                out.rmdir()


def hashes_of(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _hash(path) for path in files}


def require_room(out: Path, names: Iterable[str]) -> None:
    """Refuse if any of these files exists and no earlier report wrote it."""
    earlier = files_of_report(out)
    ours = {*earlier, FILENAME} if earlier else set()
    taken = [name for name in names if name not in ours and (out / name).exists()]
    taken += [name for name in ("notebooks", "tables", "figures") if (out / name).is_file()]
    if taken:
        raise InputError(
            f"{out} holds {listed(taken)}, which no report wrote and this one would replace. "
            "Move that away, or choose another --out."
        )


def publish(staging: Path, out: Path) -> list[Path]:
    """Replace the earlier report. Returns new names of its files that were edited, and so kept."""
    fresh = [path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()]
    require_room(out, fresh)
    kept = []
    for name, digest in files_of_report(out).items():
        path = out / name
        if not (path.is_file() and path.resolve().is_relative_to(out.resolve())):
            continue
        if _hash(path) == digest:
            path.unlink()
        elif name in fresh:
            kept.append(path.rename(_free_name(path)))
    for name in fresh:
        (out / name).parent.mkdir(exist_ok=True)
        shutil.move(staging / name, out / name)
    return kept


def _hash(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return next(name for name in names if not name.exists())
