"""The student's own modules that a file imports, directly or through one another."""

import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder

from numgrade.intake.documents import Document
from numgrade.intake.names import CODE, Kind, split_name, without_copy_marks

# Patterns, not a syntax tree: most files are never parsed here, and one module too many does no harm.
_IMPORT = re.compile(
    r"\bfrom[ \t]+(?P<package>[\w.]++)[ \t]*import\b[ \t]*(?P<names>\([^()]*+|[^\n#;]*+)"
    r"|\bimport[ \t]+(?P<modules>[\w., \t]++)"
    r"|(?:__import__|import_module)\(['\"](?P<quoted>[^'\"\n]++)"
)


class Modules:
    """The importable files of one upload."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._by_name: dict[str, list[tuple[str, Document]]] = {}
        for document in sorted(documents, key=lambda d: (d.file.age, d.file.kind is Kind.NOTEBOOK)):
            if document.file.kind in CODE and not document.file.set_aside:
                stem = split_name(document.file.path)[0]
                for path in dict.fromkeys((stem, without_copy_marks(stem))):
                    name = path.removesuffix("/__init__").rpartition("/")[2]
                    self._by_name.setdefault(name, []).append((f"/{path}.py", document))

    def imported_by(self, main: Document) -> dict[str, Document]:
        """By the path that each must have beside `main`."""
        found: dict[str, Document] = {}
        pending = [("", main)]
        while pending:
            importer, document = pending.pop()
            for module in _imports(document.code, importer):
                for path in (f"{module}/__init__.py", f"{module}.py"):
                    if path not in found and (own := self._find(path, module, main)):
                        found[path] = own
                        pending.append((path, own))
        return found

    def _find(self, path: str, module: str, main: Document) -> Document | None:
        folder = f"/{main.file.folder}"
        if path in main.made:
            return main.made_module(path)
        found = [
            (where, document)
            for where, document in self._by_name.get(module.rpartition("/")[2], [])
            if where.endswith(f"/{path}") and document.file.path != main.file.path
        ]
        beside = [d for where, d in found if where == folder + path and d.file.kind is Kind.SCRIPT]
        # Students reach other folders through sys.path, but such a file must not hide a library.
        if beside or not found or _is_library(module.partition("/")[0]):
            return beside[0] if beside else None
        return min(found, key=lambda pair: not pair[0].startswith(folder))[1]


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
