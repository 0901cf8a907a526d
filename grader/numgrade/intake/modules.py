"""The student's own modules that a file imports, directly or through one another."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import PathFinder

from numgrade.intake.contents import File
from numgrade.intake.names import CODE, Kind, split_name, without_copy_marks
from numgrade.intake.sources import Source

# Patterns, not a syntax tree: most files are never parsed here, and one module too many does no harm.
_IMPORT = re.compile(
    r"\bfrom[ \t]+(?P<package>[\w.]++)[ \t]*import\b[ \t]*(?P<names>\([^()]*+|[^\n#;]*+)"
    r"|\bimport[ \t]+(?P<modules>[\w., \t]++)"
    r"|(?:__import__|import_module)\(['\"](?P<quoted>[^'\"\n]++)"
)


class Modules:
    """The importable files of one upload."""

    def __init__(self, files: Sequence[File], read: Callable[[File], Source]) -> None:
        self._read = read
        self._by_name: dict[str, list[tuple[str, File]]] = {}
        scripts_first = sorted(files, key=lambda file: (file.age, file.kind is Kind.NOTEBOOK, len(file.path)))
        for file in scripts_first:
            if file.kind in CODE:
                stem = split_name(file.path)[0]
                for path in dict.fromkeys((stem, without_copy_marks(stem))):
                    name = path.removesuffix("/__init__").rpartition("/")[2]
                    self._by_name.setdefault(name, []).append((f"/{path}.py", file))

    def imported_by(self, main: Source) -> dict[str, Source]:
        """By the path that each must have beside `main`. Raises if one of them cannot be read."""
        found: dict[str, Source] = {}
        pending = [("", main)]
        while pending:
            importer, source = pending.pop()
            for module in _imports(source.code, importer):
                for path in (f"{module}/__init__.py", f"{module}.py"):
                    if path not in found and (own := self._find(path, module, main)):
                        found[path] = own
                        pending.append((path, own))
        return found

    def _find(self, path: str, module: str, main: Source) -> Source | None:
        folder = f"/{main.path}".rpartition("/")[0]
        if path in main.made:
            return main.made_module(path)
        files = [
            (where, file)
            for where, file in self._by_name.get(module.rpartition("/")[2], [])
            if where.endswith(f"/{path}") and file.path != main.path
        ]
        beside = [file for where, file in files if where == f"{folder}/{path}" and file.kind is Kind.SCRIPT]
        if beside:
            return self._read(beside[0])
        # Students reach other folders through sys.path, but such a file must not hide a library.
        if files and not _is_library(module.partition("/")[0]):
            return self._read(min(files, key=lambda pair: not pair[0].startswith(f"{folder}/"))[1])
        return None


def _imports(code: str, importer: str) -> Iterator[str]:
    """Each module that `code` may import, as a path without an ending. `importer` is the code's own path."""
    for found in _IMPORT.finditer(code) if "import" in code else ():
        if package := found["package"]:
            dots = len(package) - len(package.lstrip("."))
            base = (importer.split("/")[:-dots] if dots else []) + package[dots:].split(".")
            wanted = [base, *([*base, name] for name in re.findall(r"\w+", found["names"]))]
        else:
            names = (
                [found["quoted"]] if found["quoted"] else re.findall(r"(?:^|,)\s*([\w.]+)", found["modules"])
            )
            wanted = [name.split(".") for name in names]
        for parts in wanted:
            parts = [part for part in parts if part][:20]
            yield from ("/".join(parts[:end]) for end in range(1, len(parts) + 1))


def _is_library(name: str) -> bool:
    folders = [folder for folder in sys.path if folder.endswith("-packages")]
    return name in sys.stdlib_module_names or PathFinder.find_spec(name, folders) is not None
