"""otter's marks within a cell: solutions and ignored lines, and test cells with their points."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numgrade.course.notebook.structure import CellMistake
from numgrade.model.work import Cell, NotebookTest
from numgrade.source.notebooks import NotebookCell

_UNRELEASED = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT")
# A marked line keeps its indent, and what it assigns to.
_SOLUTION_LINE = re.compile(r"(\s*)((?:[\w.]+(?:\[[^=]*\])?(?:,\s*)?)++\s*=(?!=))?.*# ?SOLUTION")
_TEST_CONFIG = re.compile(
    r"(?is)[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*", re.M
)


@dataclass(frozen=True)
class OtterTest:
    test: NotebookTest
    points: float | None
    shown: str  # The code that runs it on a student's machine. Empty if it is hidden.


def settings_in(text: str, cell: NotebookCell) -> dict[str, Any]:
    import yaml  # Slow to import, and only otter's notebooks need it.

    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise CellMistake(cell.number, "its settings are not YAML. Write one `key: value` on each line.")
    return settings


def solved_text(cell: NotebookCell) -> str:
    """The cell with its solution, and without ignored lines or # SEED lines, which no student has."""
    lines = _without_blocks(cell.text.split("\n"), "IGNORE", cell)
    return "\n".join(line for line in lines if not line.rstrip().endswith(("# IGNORE", "# SEED")))


def released_text(cell: NotebookCell) -> str:
    text = solved_text(cell)
    if cell.kind != "code" and "# BEGIN SOLUTION" not in text:
        return text
    lines = _without_blocks(text.split("\n"), "SOLUTION", cell, stub="...")
    return "\n".join(_blanked(line) for line in lines if not line.rstrip().endswith(_UNRELEASED))


def _without_blocks(lines: Sequence[str], word: str, cell: NotebookCell, stub: str = "") -> Iterator[str]:
    inside = False
    for line in lines:
        begins = re.match(rf"(\s*)#+\s*BEGIN {word}( NO PROMPT)?", line)
        ends = re.search(rf"#\s*END {word}\W*$", line)
        if (begins and inside) or (ends and not inside):
            raise CellMistake(cell.number, f"{line.strip()} is out of place. Pair each BEGIN with an END.")
        if begins and stub and not begins[2]:
            yield begins[1] + stub
        elif not (begins or inside):
            yield line
        inside = bool(begins or inside) and not ends
    if inside:
        raise CellMistake(cell.number, f"# BEGIN {word} has no end. Add the line # END {word}.")


def _blanked(line: str) -> str:
    found = _SOLUTION_LINE.match(line) if "SOLUTION" in line else None
    return line if not found else f"{found[1]}{found[2]} ..." if found[2] else f"{found[1]}..."


def read_test(cell: NotebookCell, is_doctest: bool) -> OtterTest:
    source = cell.text.strip()
    config = _TEST_CONFIG.match(source)
    settings = settings_in(config[1], cell) if config else {}
    is_hidden = settings.get("hidden", bool(re.match(r"(?i)#.*\bhidden\b", source)))
    try:
        statements = ast.parse(source[config.end() :] if config else source).body
    except SyntaxError as error:
        raise CellMistake(cell.number, f"this test is not valid Python ({error.msg}). Correct it.") from None
    if is_doctest:
        text = _doctest(statements, cell.printed)
        quoted = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
        shown = f'doctest.run_docstring_examples("""\n{quoted}\n""", globals())'
    elif statements and isinstance(function := statements[0], ast.FunctionDef):
        text = ast.unparse(function)
        arguments = ("globals()" if each.arg == "env" else each.arg for each in function.args.args)
        shown = f"{text}\n\n{function.name}({', '.join(arguments)})"
    else:
        raise CellMistake(
            cell.number, "with ok_format: false, a test must begin with a function. Define one."
        )
    hidden = frozenset(range(1, text.count("\n") + 2) if is_hidden else ())
    message = str(settings.get("failure_message") or "")
    test = NotebookTest("doctest" if is_doctest else "function", Cell(text, text), hidden, message)
    return OtterTest(test, settings.get("points"), "" if is_hidden else shown)


def _doctest(statements: list[ast.stmt], output: str) -> str:
    examples = [">>> " + ast.unparse(statement).replace("\n", "\n... ") for statement in statements]
    return "\n".join([*examples, *(line if line.strip() else "<BLANKLINE>" for line in output.splitlines())])


def shared_points(total: Any, tests: Sequence[OtterTest]) -> list[float]:
    """Each test's own points come first, and the others share what is left. Raises ValueError if that fails."""
    if isinstance(total, dict):
        total = total.get("each", 1) * len(tests)
    own = [test.points for test in tests]
    if isinstance(total, list):
        own, total = total, None
    if len(own) != len(tests) or not all(p is None or is_points(p) for p in (total, *own)):
        raise ValueError
    given = sum(filter(None, own))
    if total is None:
        total = given or 1
    if given > total + 1e-9:
        raise ValueError
    return [max(total - given, 0) / own.count(None) if points is None else points for points in own]


def is_points(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < float("inf")
