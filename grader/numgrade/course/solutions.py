"""An exercise's known right and wrong solutions, which test its checks and name its near misses."""

import ast
import re
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from numgrade.course.model import Exercise
from numgrade.model.errors import CourseError
from numgrade.model.findings import CODES
from numgrade.source.statements import Statement, split_statements

_DECLARATIONS = {"FINDING", "NEAR_MISS"}


@dataclass(frozen=True)
class Solution:
    file: Path
    source: str  # Whole: the file's own code, and what it keeps of the reference.
    finding: str | None = None  # The code that a wrong solution must get.
    near_miss: str | None = None
    answers: tuple[tuple[str, str], ...] = ()  # For a notebook: the cells that it replaces, by name.

    @property
    def is_wrong(self) -> bool:
        return self.file.parent.match("solutions/wrong")

    @property
    def name(self) -> str:
        return self.file.stem


def known_solutions(exercise: Exercise) -> list[Solution]:
    files = [
        file for kind in ("right", "wrong") for file in sorted(exercise.folder.glob(f"solutions/{kind}/*.py"))
    ]
    if exercise.notebook:
        return [_in_sections(file, exercise.answers) for file in files]
    reference = _statements(exercise.reference)
    return [_solution(file, reference, wrong=file.parent.name == "wrong") for file in files]


def _in_sections(file: Path, names: tuple[str, ...]) -> Solution:
    """Each section begins with a line `# %% NAME`, and takes the place of that answer cell."""
    source = file.read_text("utf-8-sig", "replace")
    head, *sections = re.split(r"(?m)^# %% *(.*?) *\n", source)
    answers = dict(zip(sections[::2], sections[1::2]))
    if not answers or answers.keys() - set(names):
        cure = f"Begin each with a line # %% NAME, for one of: {', '.join(names)}."
        raise CourseError.at(file, 1, f"its sections do not name the notebook's answers. {cure}")
    declared = {name: _text(file, s) for s in split_statements(head) for name in s.binds & _DECLARATIONS}
    return Solution(file, source, declared.get("FINDING"), answers=tuple(answers.items()))


def _solution(file: Path, reference: list[Statement], wrong: bool) -> Solution:
    statements = _statements(file)
    declared = {name: _text(file, s) for s in statements for name in s.binds & _DECLARATIONS}
    if wrong and declared.get("FINDING") not in CODES:
        raise CourseError.at(
            file, 1, f'a wrong solution must set FINDING = "code", one of: {", ".join(CODES)}.'
        )
    if declared and not wrong:
        raise CourseError.at(
            file, 1, f"it sets {min(declared)}. Move it to solutions/wrong/, or remove that."
        )
    own = [statement for statement in statements if not statement.binds & _DECLARATIONS]
    replaced = {name for statement in own if not _is_import(statement) for name in statement.binds}
    imports = dict.fromkeys(s.text for s in reference + own if _is_import(s))
    rest = [s.text for s in _laid_over(reference, own, replaced) if not _is_import(s)]
    source = "\n\n\n".join(["\n".join(imports), *rest]).lstrip() + "\n"
    return Solution(file, source, declared.get("FINDING"), declared.get("NEAR_MISS"))


def _laid_over(reference: list[Statement], own: list[Statement], replaced: set[str]) -> list[Statement]:
    """The solution's code comes last, but for the reference's variables that may be computed from it."""
    first = next((i for i, s in enumerate(reference) if s.binds & replaced), len(reference))
    kept = [s for s in reference[first:] if not s.binds & replaced]
    cut = next((i for i, s in enumerate(kept) if _computes(s)), len(kept))
    return reference[:first] + kept[:cut] + own + kept[cut:]


def _computes(statement: Statement) -> bool:
    node = statement.node
    if node is None or isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    return any(isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) for n in ast.walk(node))


def _statements(file: Path) -> list[Statement]:
    """All but the docstring."""
    if not file.is_file():
        raise CourseError(f"{file} does not exist. Create it; numgrade new shows a working example.")
    try:
        statements = split_statements(decode_source(file.read_bytes()))
    except (SyntaxError, UnicodeDecodeError):
        raise CourseError.at(file, 1, "this is not UTF-8. Save the file as UTF-8.") from None
    for statement in statements:
        if statement.node is None:
            raise CourseError.at(file, statement.error_line, f"SyntaxError: {statement.error}. Correct it.")
    return [
        s for s in statements if not (isinstance(s.node, ast.Expr) and isinstance(s.node.value, ast.Constant))
    ]


def _text(file: Path, statement: Statement) -> str:
    value = getattr(statement.node, "value", None)
    if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
        raise CourseError.at(file, statement.line, "this is not a plain string. Write the text in quotes.")
    return value.value


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Import | ast.ImportFrom)
