"""The files that may be the work on an exercise, ranked, and with copies left out. Code is only parsed.

A file named for an exercise belongs to that exercise alone. Other files are placed by what they define.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from numgrade.course.model import Exercise
from numgrade.intake.alignment import lined_up
from numgrade.intake.definitions import Definition, definitions, plain_form
from numgrade.intake.documents import Document
from numgrade.intake.handed_out import handed_out
from numgrade.intake.modules import Modules
from numgrade.intake.names import named_for
from numgrade.intake.written import given_answers
from numgrade.model.work import Work
from numgrade.source.slicer import needed_for

MOST_VERSIONS = 5
RESEMBLES = 0.5  # A file with so much of a notebook's release is a copy of it.
_DRAFT = re.compile(
    r"(?<![a-z])(?:old|older|backup|bak|draft|scratch|te?mp|tests?|debug|playground)(?![a-z])"
    r"|[旧舊]|草稿|备份|備份|(?<!\.py)(?<!\.ipynb)\.txt$",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A file that may be the work on an exercise. It is parsed lazily, since a lone file needs no parsing."""

    exercise: Exercise
    document: Document
    modules: dict[str, Document]  # The student's own that it imports, by the path that each must have.

    @property
    def path(self) -> str:
        return self.document.file.path

    @property
    def attempt(self) -> tuple[int, bool]:
        """Lower is later. A checkpoint outside its folder counts as an earlier attempt."""
        return self.document.file.age, "-checkpoint." in self.document.file.name

    @cached_property
    def definitions(self) -> list[Definition]:
        return list(definitions(self.document.statements, self.exercise))

    @cached_property
    def solved_here(self) -> set[str]:
        return {definition.name for definition in self.definitions if not definition.is_stub}

    @cached_property
    def solved(self) -> set[str]:
        """The exercise's names that are more than stubs, here or in a module that they are taken from."""
        modules = [Candidate(self.exercise, module, {}) for module in self.modules.values()]
        theirs = {name for module in modules for name in module.solved_here}
        imports = [s for s in self.document.statements if isinstance(s.node, ast.ImportFrom)]
        taken = {name for statement in imports for name in statement.binds}
        stubs = {definition.name for definition in self.definitions}
        return self.solved_here | (theirs - stubs if "*" in taken else theirs & taken)

    @property
    def is_unfinished(self) -> bool:
        stubs = {definition.name for definition in self.definitions if definition.is_stub}
        return any(n in stubs or n not in self.document.code for n in set(self.exercise.names) - self.solved)

    def graded_code(self, names: Collection[str]) -> list[str]:
        """What gives `names` their values, without comments, docstrings, layout or trials."""
        statements = self.document.statements
        return list(dict.fromkeys(plain_form(statements[i]) for i in needed_for([*names, "*"], statements)))

    def as_work(self) -> Work:
        """Its code, as it is run."""
        return Work(self.path, self.document.cells)


class NotebookCandidate(Candidate):
    """For an exercise that is a notebook. It solves the answer cells that the student has touched."""

    @cached_property
    def solved_here(self) -> set[str]:
        cells = self.document.notebook
        return handed_out(self.exercise).aligned(cells).changed_answers() if cells else {""}

    @cached_property
    def solved(self) -> set[str]:
        return self.solved_here

    @cached_property
    def resemblance(self) -> float:
        return handed_out(self.exercise).resemblance(self.document.text)

    @property
    def is_unfinished(self) -> bool:
        return not self.solved.issuperset(self.exercise.answers)

    def graded_code(self, names: Collection[str]) -> list[str]:
        return _whole_code(self.document)

    def as_work(self) -> Work:
        return lined_up(super().as_work(), handed_out(self.exercise).release, self.document.notebook)


def candidates_in(document: Document, exercise: Exercise, modules: Modules) -> Iterator[Candidate]:
    """The file and those that it writes, but for the course's own modules, whose copies never count."""
    supplied = handed_out(exercise).supplied
    made = () if exercise.notebook else map(document.made_module, document.made)
    kind = NotebookCandidate if exercise.notebook else Candidate
    for each in (document, *made):
        if (each.cells or each.notebook) and each.file.name not in supplied:
            imported = modules.imported_by(each)
            yield kind(exercise, each, {p: own for p, own in imported.items() if p not in supplied})


def ranked(
    exercise: Exercise, documents: Sequence[Document], modules: Modules, helpers: set[str]
) -> list[Candidate]:
    """The latest attempt's first. Within an attempt, those named for the exercise come first."""
    named = [d for d in documents if exercise.name in d.named_for]
    others = [
        d
        for d in documents
        if not d.named_for and (exercise.name in d.mentions or exercise.written or exercise.notebook)
    ]
    found = [
        candidate
        for document in named + others
        if not document.file.set_aside
        for candidate in candidates_in(document, exercise, modules)
        if document.named_for or _holds_work(candidate, helpers)
    ]
    return sorted(_closest(found), key=lambda candidate: candidate.attempt)


def _closest(found: list[Candidate]) -> list[Candidate]:
    """Of copies of a notebook exercise, those most like its release, and without their exports as scripts."""
    copies = [c for c in found if isinstance(c, NotebookCandidate)] if len(found) > 1 else []
    best = max((copy.resemblance for copy in copies), default=0)
    if best < RESEMBLES:
        return found
    closest = [copy for copy in copies if copy.document.named_for or copy.resemblance > 0.8 * best]
    with_notebook = {copy.attempt for copy in closest if copy.document.notebook}
    return [copy for copy in closest if copy.document.notebook or copy.attempt not in with_notebook]


def versions(candidates: list[Candidate]) -> list[Candidate]:
    """A candidate for each different solution in the latest attempt, the fullest first. If none, its first file."""
    latest = [candidate for candidate in candidates if candidate.attempt == candidates[0].attempt]
    solved = [candidate for candidate in latest if candidate.solved] if len(latest) > 1 else []
    if any(named_for(c.path, [c.exercise.name]) and not _DRAFT.search(c.path) for c in solved):
        solved = [c for c in solved if c.document.named_for or not _DRAFT.search(c.path)]
    # A file that only imports the functions from another candidate is a trial of that one.
    solved = [c for c in solved if c.solved_here or not any(c.solved <= o.solved_here for o in solved)]
    imported = {module.file.path for candidate in solved for module in candidate.modules.values()}
    mains = [candidate for candidate in solved if candidate.path not in imported] or solved
    distinct: list[Candidate] = []
    for candidate in sorted(mains, key=lambda candidate: -len(candidate.solved)):
        if len(distinct) < MOST_VERSIONS and not any(_is_copy(candidate, kept) for kept in distinct):
            distinct.append(candidate)
    return distinct or latest[:1]


def _holds_work(candidate: Candidate, helpers: set[str]) -> bool:
    """Whether a file named for no exercise is work on this one. For `helpers`, the parameters must agree too."""
    exercise = candidate.exercise
    if isinstance(candidate, NotebookCandidate):
        return candidate.resemblance >= RESEMBLES
    if any(given_answers(exercise, part, candidate.document) for part in exercise.written):
        return True
    # A variable's name is too common to tell, unless the exercise asks for nothing else.
    distinctive = {*exercise.functions, *exercise.classes} or set(exercise.variables)
    names = "|".join(distinctive)
    # Without a definition of its own, a file counts only where it gathers the functions from several modules.
    gathers = len(candidate.modules) > 1
    defining = rf"(?:def|class)\s+(?:{names})\b|(?:{names})\s*(?:[,:][^=\n]{{0,200}})?="
    if not (gathers or re.search(defining, candidate.document.code)):
        return False
    return bool((candidate.solved if gathers else candidate.solved_here) & distinctive - helpers) or any(
        found.name in distinctive and found.is_for(exercise, helpers) for found in candidate.definitions
    )


def _is_copy(candidate: Candidate, other: Candidate) -> bool:
    """Whether `other` holds the same code for all that `candidate` solves. It may have solved more."""
    has_prose = candidate.exercise.notebook and candidate.exercise.written
    if has_prose and candidate.document.prose.split() != other.document.prose.split():
        return False
    if candidate.exercise.variables:  # Any statement at all may change what a variable ends up holding.
        mine, theirs = (_whole_code(each.document) for each in (candidate, other))
    else:
        mine, theirs = (each.graded_code(candidate.solved) for each in (candidate, other))
    shared = candidate.modules.keys() & other.modules.keys()
    return mine == theirs and all(candidate.modules[p].code == other.modules[p].code for p in shared)


def _whole_code(document: Document) -> list[str]:
    return list(filter(None, map(plain_form, document.statements)))
