"""Redirecting the paths that the student's code opens."""

import builtins
import io
import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np

# From a path, and whether the file is to be written, to the path that is used in its place.
Redirect = Callable[[str, bool], str]

# What pandas, numpy and the standard library open files with, and the place of the path among the arguments.
_OPENERS = ((builtins, "open", 0), (io, "open", 0), (os, "stat", 0), (np.lib.npyio.DataSource, "open", 1))
_stat = os.stat


@contextmanager
def redirecting(redirect: Redirect) -> Iterator[None]:
    """Inside it, each path that is opened goes through `redirect` first."""
    originals = [getattr(owner, name) for owner, name, _ in _OPENERS]
    for (owner, name, at), original in zip(_OPENERS, originals):
        setattr(owner, name, _redirected(original, at, redirect))
    try:
        yield
    finally:
        for (owner, name, _), original in zip(_OPENERS, originals):
            setattr(owner, name, original)


def _redirected(opener: Callable, at: int, redirect: Redirect) -> Callable:
    @wraps(opener)
    def open_elsewhere(*args: Any, **kwargs: Any) -> Any:
        if len(args) > at and isinstance(args[at], str | Path):
            mode = args[at + 1] if args[at + 1 :] else kwargs.get("mode", "r")
            args = (*args[:at], redirect(str(args[at]), "r" not in mode), *args[at + 1 :])
        return opener(*args, **kwargs)

    return open_elsewhere


def by_name(files: Collection[str]) -> Redirect:
    """A path that leads nowhere, such as /content/x.csv, is read as the one of `files` that ends most like it."""
    endings = {file: _parts(file) for file in files}

    def redirect(path: str, writes: bool) -> str:
        parts = _parts(path)
        alike = {
            file: len(os.path.commonprefix([parts, its]))
            for file, its in endings.items()
            if its[0] == parts[0]
        }
        best = [file for file in alike if alike[file] == max(alike.values())]
        return best[0] if len(best) == 1 and not writes and not _exists(path) else path

    return redirect


@contextmanager
def replaced(files: Mapping[str, bytes]) -> Iterator[None]:
    """Inside it, any file with one of these names has that content, and what is written is thrown away after."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given = {_parts(name)[0]: Path(folder, Path(name).name) for name in files}
        for name, content in files.items():
            given[_parts(name)[0]].write_bytes(content)
        written: dict[Path, Path] = {}

        def redirect(path: str, writes: bool) -> str:
            if path.startswith(folder):
                return path
            whole = Path(path).absolute()
            if writes:
                written.setdefault(whole, Path(folder, f"{len(written)} {whole.name}"))
            return str(written.get(whole) or given.get(_parts(path)[0]) or path)

        with redirecting(redirect):
            yield


def _parts(path: str) -> list[str]:
    """The path's parts, last first. They are in lower case, as Windows and macOS compare names."""
    return path.replace("\\", "/").lower().split("/")[::-1]


def _exists(path: str) -> bool:
    try:
        return bool(_stat(path))
    except (OSError, ValueError):
        return False
