"""What confined code may read: Python, its packages and the system's libraries, less everything secret."""

import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_SYSTEM = (
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime /usr/share/zoneinfo "
    "/usr/share/fonts /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu /sys/fs/cgroup"
)
_OFFERED = ("numpy", "scipy", "pandas", "sklearn", "matplotlib")


def package_folders() -> set[Path]:
    specs = filter(None, map(importlib.util.find_spec, _OFFERED))
    folders = {Path(spec.origin).parents[1] for spec in specs if spec.origin}
    folders |= set(map(Path, [sysconfig.get_path("stdlib"), *site.getsitepackages()]))
    return {folder.resolve() for folder in folders if folder.exists()}


def package_data(prefix: Path, packages: set[Path]) -> list[Path]:
    """Some packages install data under share/, in a folder of their name. nbgrader's holds students' work."""
    named = [
        path for path in prefix.glob("share/*") if any((folder / path.name).is_dir() for folder in packages)
    ]
    return [path for path in named if path.name not in ("nbgrader", "jupyter")]


def readable_paths(hidden: Iterable[Path]) -> Iterator[Path]:
    secrets = _secrets(hidden)
    for root in _roots():
        yield from _without(root, secrets)


def secret_paths(hidden: Iterable[Path], scratch: Path) -> list[Path]:
    """The secrets that exist, less what a child needs: a course may hold the virtual environment."""
    secrets, needed = _secrets(hidden), {*_roots(), scratch}
    histories = {folder / ".git" for secret in secrets for folder in secret.parents}
    return [part for path in sorted(secrets | histories) if path.exists() for part in _without(path, needed)]


@cache
def _roots() -> set[Path]:
    candidates = [*map(Path, _SYSTEM.split()), Path(sys.base_prefix, "lib"), *package_folders()]
    candidates += package_data(Path(sys.prefix), package_folders())
    return {path.resolve() for path in candidates if path.exists()}


def _secrets(hidden: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in (*hidden, *_copies_of_numgrade())}


@cache
def _copies_of_numgrade() -> list[Path]:
    """Any copy carries references, also one that another Python has installed."""
    patterns = ("numgrade", "*-packages/numgrade", "python*/*-packages/numgrade")
    others = [copy for root in _roots() for pattern in patterns for copy in root.glob(pattern)]
    return [Path(__file__).parents[1], *others]


def _without(path: Path, holes: set[Path]) -> Iterator[Path]:
    """Paths that cover `path` but for the `holes`. A rule covers a whole folder, so one with a hole is split up."""
    if path in holes:
        return
    inside = {hole for hole in holes if hole.is_relative_to(path)}
    if not inside:
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():  # A link's target is judged on its own merits.
            yield from _without(entry, inside)
