"""Where a handout enters the self-check. It runs on any Python 3, to say in one line what is lacking."""

from __future__ import annotations

import importlib.util
import json
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from numgrade.model.messages import say
from numgrade.selfcheck.error import SelfCheckError

_PACKAGES = ("numpy", "scipy", "pytest", "hypothesis")
_OLDEST = {"hypothesis": (6, 139), "pytest": (7, 0)}


def pytest_configure(config: Any) -> None:
    """A handout's `conftest.py` imports this."""
    import pytest

    if lacking := _lacking(Path(__file__).parents[2], "python -m pip"):
        raise pytest.UsageError(lacking)
    # pytest would rewrite all of Hypothesis's asserts, which takes longer than the checks do.
    finders = list(sys.meta_path)
    sys.meta_path[:] = [finder for finder in finders if not type(finder).__module__.startswith("_pytest")]
    try:
        plugin = importlib.import_module("numgrade.selfcheck.plugin")
    finally:
        sys.meta_path[:] = finders + [finder for finder in sys.meta_path if finder not in finders]
    plugin.pytest_configure(config)


def check_notebook(archive: str, name: str, namespace: dict[str, Any], strict: bool = False) -> None:
    _notebook_module(archive, _PACKAGES).check(name, namespace, strict, archive)


def prepare_notebook(archive: str, namespace: dict[str, Any]) -> None:
    """For a notebook whose own test cells call probes."""
    module = _notebook_module(archive, ("numpy", "scipy"))
    module.serve_probes(module.read_bundle(Path(archive), Path(_first_bundle(Path(archive))).stem), namespace)


def _notebook_module(archive: str, packages: tuple[str, ...]) -> Any:
    if lacking := _lacking(Path(archive), "%pip", packages):
        raise SelfCheckError(lacking)
    # The modules in memory may have come from another exercise's zip, or from an earlier upload.
    package, stamp = sys.modules["numgrade"], (Path(archive).resolve(), Path(archive).stat().st_mtime)
    if getattr(package, "loaded_from", None) != stamp:
        for module in [module for module in sys.modules if module.partition(".")[0] == "numgrade"]:
            del sys.modules[module]
        importlib.import_module("numgrade").loaded_from = stamp  # type: ignore[attr-defined]
    return importlib.import_module("numgrade.selfcheck.notebook")


def _first_bundle(archive: Path) -> str:
    with zipfile.ZipFile(archive) as opened:
        return next(member for member in opened.namelist() if member.startswith("exercises/"))


def _lacking(archive: Path, pip: str, packages: tuple[str, ...] = _PACKAGES) -> str:
    """What the student must install first, as a sentence in their language, or ""."""
    if sys.version_info < (3, 11):  # noqa: UP036
        version = sys.version.split()[0]
        problem = say(
            "The self-check needs Python 3.11 or later, not %(version)s. Install that.", version=version
        )
    elif absent := [name for name in packages if not importlib.util.find_spec(name)]:
        command = f"{pip} install {' '.join(absent)}"
        problem = say("The self-check needs more packages. Run this first: %(command)s", command=command)
    elif old := [name for name in _OLDEST if name in packages and _version(name) < _OLDEST[name]]:
        command = f"{pip} install --upgrade {' '.join(old)}"
        problem = say(
            "The self-check needs newer packages. Run this, and restart Python: %(command)s", command=command
        )
    else:
        return ""
    catalog = json.loads(zipfile.Path(archive, _first_bundle(archive)).read_bytes())["catalog"]
    return problem.render(catalog if "中".encode(sys.stdout.encoding or "ascii", "ignore") else {})


def _version(package: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", metadata.version(package))[:2]))
