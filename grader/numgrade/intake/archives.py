"""The entries of a zip or tar archive. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, Any

from numgrade.intake.entries import Entry, readable_name
from numgrade.model.errors import Unreadable
from numgrade.model.limits import MIB
from numgrade.model.messages import Message, say

_DECOMPRESS: dict[str, Callable[..., Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800

# The path of an entry, split, and the entry; None for a folder.
_Member = tuple[list[str], Entry | None]


def list_archive(entry: Entry, limit_mib: int) -> list[Entry]:
    content = io.BytesIO(entry.read(limit_mib))
    suffix = re.findall(r"[a-z]+2?|$", entry.name.rpartition(".")[2].lower())[0]
    is_tar = suffix == "tar" or suffix in _DECOMPRESS
    return _list_tar(content, suffix, limit_mib) if is_tar else list_zip(content)


def list_zip(stream: IO[bytes]) -> list[Entry]:
    with _unpacking():
        archive = zipfile.ZipFile(stream)
        return _tree([_zip_member(archive, info) for info in archive.infolist()])


def too_large(limit_mib: int) -> Message:
    return say("it unpacks to more than %(limit)s MiB", limit=limit_mib)


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    name = info.filename
    # macOS writes UTF-8 without saying so, and zipfile then takes it for code page 437.
    unmarked = not info.flag_bits & _UTF8_NAME and name == info.orig_filename
    raw = name.encode("cp437" if unmarked else "utf-8")
    if b"/" not in raw:
        raw = _with_slashes(raw)
    if raw.endswith(b"/"):
        return _split(raw), None
    if stat.S_ISLNK(info.external_attr >> 16):
        return _split(raw), Entry("")
    return _split(raw), Entry("", info.file_size, partial(_open_zipped, archive, info))


def _with_slashes(path: bytes) -> bytes:
    """PowerShell writes backslashes. In Big5, GBK and Shift JIS that byte also ends many characters."""
    if path.decode(errors="replace").encode() == path:
        return path.replace(b"\\", b"/")
    return re.sub(rb"([\x81-\xfe].)|\\", lambda found: found[1] or b"/", path)


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable(say("it is protected by a password"))
    # zipfile bounds what it inflates for the usual method alone.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(say("it is compressed by an unusual method"))
    with _unpacking(), archive.open(info) as stream:
        return io.BytesIO(stream.read(info.file_size + 1))


def _list_tar(content: IO[bytes], suffix: str, limit_mib: int) -> list[Entry]:
    with _unpacking():
        plain = (_DECOMPRESS[suffix](content) if suffix in _DECOMPRESS else content).read(limit_mib * MIB + 1)
    if len(plain) > limit_mib * MIB:
        raise Unreadable(too_large(limit_mib))
    with _unpacking():
        archive = tarfile.TarFile(fileobj=io.BytesIO(plain), encoding="utf-8")
        return _tree([_tar_member(archive, info) for info in archive])


def _tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> _Member:
    parts = _split(info.name.encode(errors="surrogateescape"))
    if info.isfile():
        return parts, Entry("", info.size, partial(_open_tarred, archive, info))
    return parts, None if info.isdir() else Entry("")


def _open_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    with _unpacking():
        stream = archive.extractfile(info)
        return io.BytesIO(stream.read() if stream else b"")


def _split(path: bytes) -> list[str]:
    return [part for part in readable_name(path).split("/") if part not in ("", ".", "..")]


def _tree(members: list[_Member], depth: int = 0) -> list[Entry]:
    files = []
    folders: dict[str, list[_Member]] = {}
    for parts, entry in members:
        if entry and len(parts) == depth + 1:
            files.append(replace(entry, name=parts[depth]))
        elif len(parts) > depth:
            folders.setdefault(parts[depth], []).append((parts, entry))
    files += [Entry(name, children=partial(_tree, inside, depth + 1)) for name, inside in folders.items()]
    return sorted(files, key=lambda entry: entry.name)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except Exception:  # On damaged input, the archive modules raise a dozen unrelated kinds.
        raise Unreadable(say("the archive is damaged or cut off")) from None
