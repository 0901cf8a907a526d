"""Which files go with a notebook, and which of them students get."""

import re
from fnmatch import fnmatch
from pathlib import PurePosixPath

from numgrade.course.notebook.structure import SourceNotebook


def mentions(text: str, path: str) -> bool:
    """Whether code or narrative names the file, the module in it or a folder that it lies in."""
    file = PurePosixPath(path)
    words = "|".join(map(re.escape, (*file.parts[:-1], file.stem)))
    if re.search(rf"""(?<![\w.-]){re.escape(file.name)}(?!\w)|["'/(](?:{words})["'/]""", text):
        return True
    if file.suffix == ".py":
        return bool(re.search(rf"\b(?:import|from|run)\b[^\n]*\b(?:{words})\b", text))
    # Such as f"prices_{year}.csv", or "*.csv".
    patterns = re.findall(r"""([\w-]*(?:\{\w*\}|\*|%[sd])[\w-]*\.\w+)["']""", text)
    return any(fnmatch(file.name, re.sub(r"\{\w*\}|%[sd]", "*", pattern)) for pattern in patterns)


def is_listed(listed: tuple[str, ...], path: str) -> bool:
    return any(PurePosixPath(path).is_relative_to(one) or path == PurePosixPath(one).name for one in listed)


def is_handed_out(notebook: SourceNotebook, path: str) -> bool:
    """otter gives out only what it is told to. nbgrader gives out all, but what only hidden tests use is kept."""
    if is_listed(notebook.listed_files, path):
        return True
    if is_listed(notebook.secret_files, path):
        return False
    if any(mentions(f"{cell.released}\n{cell.solved}", path) for cell in notebook.cells):
        return True
    tests = (test.cell.text for check in notebook.checks for test in check.tests)
    return notebook.gives_all_files and not any(mentions(text, path) for text in tests)
