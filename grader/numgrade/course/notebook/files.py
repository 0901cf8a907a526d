"""Which files a notebook refers to, and which of them students get."""

import re
from fnmatch import fnmatch
from pathlib import PurePosixPath

from numgrade.course.notebook.structure import SourceNotebook


def mentions(text: str, path: str) -> bool:
    """Whether code or narrative names the file, or a folder that it lies in."""
    return _names_file(text, path) or _names_folder(text, path)


def imports(text: str, path: str) -> bool:
    """Whether the file is a module that `text` imports or runs, or lies in a package that it imports."""
    file = PurePosixPath(path)
    words = "|".join(map(re.escape, (*file.parts[:-1], file.stem)))
    statement = r"(?:^|[;:`]|>>>)[ \t]*(?:import|from|%run)\b|import_module\("
    return file.suffix == ".py" and bool(re.search(rf"(?m)(?:{statement})[^\n#]*\b(?:{words})\b", text))


def is_listed(listed: tuple[str, ...], path: str) -> bool:
    return any(PurePosixPath(path).is_relative_to(one) or path == PurePosixPath(one).name for one in listed)


def is_handed_out(notebook: SourceNotebook, path: str) -> bool:
    """otter gives out only what is listed or named. nbgrader gives out all but what only hidden tests name."""
    if is_listed(notebook.listed_files, path):
        return True
    if is_listed(notebook.secret_files, path):
        return False
    public = "\n".join(cell.released for cell in notebook.cells)
    # Students need the data that the solution reads. A module that only the solution imports is part of it.
    if not path.endswith(".py"):
        public += "\n".join(cell.solved for cell in notebook.cells)
    tests = "\n".join(test.cell.text for test in notebook.tests)
    for names in (_names_file, _names_folder):
        if names(public, path) or names(tests, path):
            return names(public, path)
    return notebook.gives_all_files


def _names_file(text: str, path: str) -> bool:
    file = PurePosixPath(path)
    if re.search(rf"(?<![\w.-]){re.escape(file.name)}(?!\w)", text):
        return True
    if file.suffix == ".py":
        return imports(text, path)
    # Such as f"prices_{year}.csv", or "*.csv".
    patterns = re.findall(r"""([\w-]*(?:\{\w*\}|\*|%[sd])[\w-]*\.\w+)["']""", text)
    globs = (re.sub(r"\{\w*\}|%[sd]", "*", pattern) for pattern in patterns)
    return _in_a_path(text, file.stem) or any(fnmatch(file.name, glob) for glob in globs)


def _names_folder(text: str, path: str) -> bool:
    return any(_in_a_path(text, folder) for folder in PurePosixPath(path).parts[:-1])


def _in_a_path(text: str, word: str) -> bool:
    return bool(re.search(rf"""["'/(]{re.escape(word)}["'/]""", text))
