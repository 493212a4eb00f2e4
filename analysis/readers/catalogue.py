"""Public data sets by name, downloaded once and checked against their hashes."""

import hashlib
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from uuid import uuid4

from analysis.errors import InputError, require_choice
from analysis.locations import DATA, download_dir
from analysis.progress import progress_bar
from analysis.readers.files import reading
from analysis.scores import Scores

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Entry:
    """One file of `data/catalogue.toml`, which describes the fields."""

    file: str
    url: str
    blob: str
    credit: str
    licence: str
    rows: str | None = None
    holds: str | None = None
    model_prefix: str = ""
    group_by_repository: bool = False


@cache
def catalogue() -> dict[str, Entry]:
    entries = {}
    for source in tomllib.loads((DATA / "catalogue.toml").read_text(encoding="utf-8"))["source"]:
        for name, fields in source["sets"].items():
            url = source["url"] + fields.pop("path", fields["file"])
            shared = {key: value for key, value in source.items() if key not in ("sets", "url")}
            entries[name] = Entry(url=url, **shared, **fields)
    return entries


def catalogue_path(name: str) -> Path:
    """The local copy of a public file, which is downloaded if need be."""
    require_choice("public data set", name, catalogue())
    entry = catalogue()[name]
    path = download_dir() / entry.file
    if not path.exists():
        _download(name, entry, path)
    elif _blob_id(path) != entry.blob:
        raise InputError(
            f"{path}: this is not the published {name} file, as its hash differs. Delete it to "
            "download it again, or pass its path to read it as your own data."
        )
    return path


def credited(scores: Scores, name: str) -> Scores:
    """A public set's scores with their credit, and what only the catalogue knows about them."""
    entry = catalogue()[name]
    groups = list(map(repository, scores.items)) if entry.group_by_repository else scores.groups
    shadowed = f"This is the public set {name}. For your own file or folder, write ./{name}."
    return replace(
        scores,
        models=[model.removeprefix(entry.model_prefix) for model in scores.models],
        groups=groups,
        origin=replace(scores.origin, name=name, credit=entry.credit, licence=entry.licence),
        notes=(shadowed,) if Path(name).exists() else (),
    )


def repository(instance: str) -> str:
    """The repository in a SWE-bench id, `<owner>__<repository>-<number>`."""
    return instance.rpartition("-")[0] or instance


def _blob_id(path: Path) -> str:
    """The file's id in git."""
    with reading(path), path.open("rb") as file:
        prefix = f"blob {path.stat().st_size}\0".encode()
        return hashlib.file_digest(file, lambda: hashlib.sha1(prefix)).hexdigest()


def _download(name: str, entry: Entry, path: Path) -> None:
    from pooch import HTTPDownloader

    partial = path.with_name(f".{uuid4().hex}.part")
    by_hand = f"Fetch {entry.url} and save it as {path}, or set MDAD_DATA_DIR to another folder."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
    except OSError as error:
        raise InputError(f"Cannot store {name} ({error.strerror}). {by_hand}") from None
    try:
        with progress_bar(f"Downloading {name}", None, unit="B") as bar:
            # pooch asks whether the bar is true, which tqdm answers only once it has a total.
            bar.total = 1
            download = HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
            download(entry.url, partial, None)
        if _blob_id(partial) != entry.blob:
            raise InputError(f"The download of {name} does not match its hash. {by_hand}")
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot download {name} ({type(error).__name__}). {by_hand}") from None
    finally:
        partial.unlink(missing_ok=True)
