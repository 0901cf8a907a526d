"""What confined code may read: Python, its packages and the system's libraries, less everything secret."""

import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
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


def readable_paths(hidden: Iterable[Path]) -> Iterator[Path]:
    candidates = [*map(Path, _SYSTEM.split()), Path(sys.base_prefix, "lib"), *package_folders()]
    roots = {path.resolve() for path in candidates if path.exists()}
    # Any copy of numgrade carries references, also one that another Python has installed.
    copies = [
        copy
        for root in roots
        for pattern in ("numgrade", "*-packages/numgrade", "python*/*-packages/numgrade")
        for copy in root.glob(pattern)
    ]
    secrets = {path.resolve() for path in (*hidden, *copies, Path(__file__).parents[1])}
    for root in roots:
        yield from _without(root, secrets)


def _without(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a secret is allowed entry by entry."""
    if path in secrets:
        return
    inside = {secret for secret in secrets if secret.is_relative_to(path)}
    if not inside:
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():  # A link's target is allowed on its own merits, or not at all.
            yield from _without(entry, inside)
