"""Telling solved files from stubs, and copies of one version from different versions."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from numgrade.intake.definitions import Definition, definitions, graded_code, imported_names, statements_of
from numgrade.intake.sources import Source
from numgrade.model.work import Work
from numgrade.runtime.statements import Statement


@dataclass(frozen=True, eq=False)
class Version:
    """A file that may be the work on an exercise. It is parsed only when a question needs that."""

    source: Source
    modules: dict[str, Source]

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_of(self.source)

    @cached_property
    def definitions(self) -> list[Definition]:
        return list(definitions(self.statements))

    @cached_property
    def written_here(self) -> set[str]:
        return {definition.name for definition in self.definitions if not definition.is_stub}

    @cached_property
    def solved(self) -> set[str]:
        """The functions that are more than stubs, here or in a module that they are taken from."""
        theirs = {name for module in self.modules.values() for name in Version(module, {}).written_here}
        taken = imported_names(self.statements)
        stubs = {definition.name for definition in self.definitions}
        return self.written_here | (theirs - stubs if "*" in taken else theirs & taken)

    @property
    def work(self) -> Work:
        modules = {path: module.code for path, module in sorted(self.modules.items())}
        return Work(self.source.path, self.source.cells, modules)


def distinct_versions(candidates: list[Version], functions: Collection[str]) -> list[Version]:
    """One file for each different solution. Of copies, the earliest in `candidates` stands for all."""
    graded = set(functions)
    solved = [version for version in candidates if version.solved & graded]
    # A file that only imports the functions from another candidate is a trial of that one.
    written = [version.written_here & graded for version in solved]
    solved = [
        version
        for version, own in zip(solved, written)
        if own or not any(version.solved & graded <= other for other in written)
    ]
    imported = {module.path for version in solved for module in version.modules.values()}
    mains = [version for version in solved if version.source.path not in imported] or solved
    distinct: list[Version] = []
    for version in sorted(mains, key=lambda version: -len(version.solved & graded)):
        if not any(_is_copy(version, kept, version.solved & graded) for kept in distinct[:10]):
            distinct.append(version)
    return distinct


def _is_copy(version: Version, other: Version, functions: set[str]) -> bool:
    """Whether `other` holds the same code for `functions`. It may have solved more."""
    shared = version.modules.keys() & other.modules.keys()
    return graded_code(version.statements, functions) == graded_code(other.statements, functions) and all(
        version.modules[path].code == other.modules[path].code for path in shared
    )
