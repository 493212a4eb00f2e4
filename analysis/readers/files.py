"""Files as bytes, text and JSON. Whatever goes wrong, the error names the file."""

import gzip
import json
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from analysis.errors import InputError

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

Decoded = TypeVar("Decoded")
PathText = str | PathLike[str]

# Limits on what is held in memory at once, in bytes after decompression.
MOST_FILE_BYTES = 2 * 10**9
MOST_MEMBER_BYTES = 10**9
MOST_LINE_BYTES = 256 * 10**6

_BUFFER = 2**17
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, ZstdError)


def shown(path: Path) -> str:
    """A path for messages: relative where it lies under the working folder."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def plain_name(path: Path) -> Path:
    """The file's name without `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the ways in which a file can be unreadable into one error."""
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{shown(path)}: the file is cut short or corrupt ({error}).") from None
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror or error}.") from None


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, decompressed if it is gzip."""
    with reading(path), path.open("rb", buffering=_BUFFER) as raw:
        stream = cast("Any", raw)
        yield gzip.GzipFile(fileobj=raw) if stream.peek(2)[:2] == b"\x1f\x8b" else stream


def read_bytes(path: Path) -> bytes:
    with opened(path) as stream:
        blocks: list[bytes] = []
        step = min(max(path.stat().st_size, 2**24), MOST_FILE_BYTES)
        while sum(map(len, blocks)) <= MOST_FILE_BYTES >= path.stat().st_size:
            if not (block := stream.read(step)):
                return b"".join(blocks)
            blocks.append(block)
    raise InputError(f"{shown(path)}: larger than {_size(MOST_FILE_BYTES)}, the limit.")


def read_utf8(path: Path) -> bytes:
    return as_utf8(read_bytes(path), shown(path))


def as_utf8(data: bytes, name: str) -> bytes:
    """UTF-8, UTF-16 or Windows-1252 as plain UTF-8."""
    if data.isascii():
        return data
    from charset_normalizer import from_bytes

    # Left to rank the code pages itself, the library misreads short UTF-8 files.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False)
    if (match := min(matches, key=lambda one: one.encoding == "cp1252", default=None)) is None:
        raise InputError(f"{name}: not text in a known encoding. Save it as UTF-8.")
    return str(match).encode()


def read_text(path: PathText) -> str:
    return read_utf8(Path(path)).decode()


def read_json(path: PathText) -> Any:
    """The one JSON value that a file holds."""
    return decode(read_utf8(Path(path)), object, shown(Path(path)))


def read_typed(path: Path, shape: type[Decoded]) -> Decoded:
    """A program's JSON file, of which only the fields in `shape` are built."""
    return decode(read_bytes(path).removeprefix(BOM_UTF8), shape, shown(path))


def decode(data: bytes, shape: type[Decoded], where: str) -> Decoded:
    """JSON as `shape`. Numbers may be quoted, and bare NaN is allowed, as Python writes it."""
    try:
        try:
            return cast("Decoded", _decoder(cast("Any", shape)).decode(data))
        except msgspec.DecodeError:
            return msgspec.convert(json.loads(data), shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: unexpected content. {error}.") from None
    except RecursionError:
        raise InputError(f"{where}: the JSON is nested too deeply.") from None
    except ValueError as error:
        cause = f"the JSON is cut short or corrupt ({error})" if data.strip() else "it is empty"
        raise InputError(f"{where}: {cause}.") from None


def stream_lines(path: Path, shape: type[Decoded]) -> Iterator[Decoded]:
    """A JSON Lines file, one line in memory at a time."""
    fast, name = _decoder(cast("Any", shape)).decode, shown(path)
    with opened(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MOST_LINE_BYTES), b""), 1):
            try:
                yield fast(line)
            except (ValueError, RecursionError):
                if len(line) == MOST_LINE_BYTES:
                    limit = _size(MOST_LINE_BYTES)
                    raise InputError(f"{name}, line {number}: over {limit}, the limit.") from None
                if line := line.removeprefix(BOM_UTF8).strip():
                    yield decode(line, shape, f"{name}, line {number}")


class Archive:
    """A zip file whose members are read only below a size limit."""

    def __init__(self, contents: zipfile.ZipFile, name: str) -> None:
        self._contents, self._name = contents, name
        self.members = dict.fromkeys(contents.namelist())

    def require_small(self, member: str) -> None:
        # The reader never yields more than the size that the archive declares.
        if (size := self._contents.getinfo(member).file_size) > MOST_MEMBER_BYTES:
            raise InputError(
                f"{self._name}: the archive member {member} unpacks to {_size(size)}, which is too "
                f"large; the limit is {_size(MOST_MEMBER_BYTES)}."
            )

    def read(self, member: str, shape: type[Decoded]) -> Decoded:
        if member not in self.members:
            raise InputError(f"{self._name}: the archive lacks {member}.")
        self.require_small(member)
        with self._contents.open(member) as stream:
            data = stream.read(self._contents.getinfo(member).file_size)
        return decode(data, shape, f"{self._name}, {member}")


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with reading(path), zipfile.ZipFile(path) as contents:
            yield Archive(contents, shown(path))
    except (RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"{shown(path)}: the archive cannot be opened ({error}).") from None


@cache
def _decoder(shape: Any) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(shape, strict=False)


def _size(size: int) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
