"""The packages that the autograder installs: what grading needs, in the versions that the instructor has."""

import ast
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from numgrade.source.statements import split_statements

# IPython reads the magics in a notebook. The libraries from numpy on are those that students are offered.
FOR_GRADING = """
babel cloudpickle hypothesis ipython jinja2 msgspec psutil py-landlock pyseccomp pytest
numpy scipy pandas scikit-learn matplotlib
"""
_LINUX = {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux", "extra": ""}
_ONLY_ON_LINUX = {"py-landlock": "0.1.1", "pyseccomp": "0.1.2"}  # For an instructor who works elsewhere.


def pinned(course_files: Iterable[Path], cells: Iterable[str] = ()) -> list[str]:
    """With whatever else the course's files and notebook cells import, and all that those packages need in turn."""
    providers = metadata.packages_distributions()
    imported = {name for module in _imported(course_files, cells) for name in providers.get(module, ())}
    pending = [Requirement(name) for name in (*FOR_GRADING.split(), *imported)]
    # numgrade travels in the zip, and stands in for otter.
    pins = {"numgrade": "", "otter-grader": ""}
    while pending:
        requirement = pending.pop()
        if (name := canonicalize_name(requirement.name)) in pins:
            continue
        try:
            installed = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            version = f"=={_ONLY_ON_LINUX[name]}" if name in _ONLY_ON_LINUX else requirement.specifier
            pins[name] = f"{name}{version}"
            continue
        pins[name] = f"{name}=={Version(installed.version).public}"
        needed = map(Requirement, installed.requires or ())
        pending += [other for other in needed if not other.marker or other.marker.evaluate(_LINUX)]
    return sorted(filter(None, pins.values()))


def _imported(files: Iterable[Path], cells: Iterable[str]) -> Iterator[str]:
    scripts = [file for file in files if file.suffix == ".py"]
    own = {name for file in scripts for name in (file.stem, file.parent.name)}
    for source in (*(file.read_text("utf-8-sig", "replace") for file in scripts), *cells):
        # A statement at a time, since a supplied file may be broken on purpose.
        for node in (node for statement in split_statements(source) for node in statement.nodes):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
            yield from {module.partition(".")[0] for module in modules} - own
