"""Reading an otter master notebook, old or new."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numgrade.course.notebook.otter_blocks import OtterQuestion, find_questions
from numgrade.course.notebook.otter_markup import (
    is_points,
    read_test,
    released_text,
    settings_in,
    shared_points,
    solved_text,
)
from numgrade.course.notebook.structure import (
    CellMistake,
    Role,
    ScoredTests,
    SourceCell,
    SourceNotebook,
    as_markdown,
)
from numgrade.course.settings import Written
from numgrade.source.notebooks import NotebookCell

TEXT_STUB = "_Type your answer here, replacing this text._"
_NOT_CARRIED_OVER = {
    "plugins": "Its plugins do not run.",
    "requirements": "Its requirements are not installed: grading uses the packages beside numgrade.",
    "environment": "Its conda environment is not built: grading uses the packages beside numgrade.",
    "score_threshold": "score_threshold is not applied: the score is the sum of the points.",
    "points_possible": "points_possible is not applied: the score is the sum of the points.",
    "solutions_pdf": "No PDF of the solutions is made.",
    "template_pdf": "No PDF template is made: written answers are marked with numgrade mark.",
}


def read_otter(saved: Sequence[NotebookCell], files: Path) -> SourceNotebook:
    """`files` is the folder of the files that go with it."""
    master = find_questions(saved)
    settings = _with_config_file(master.settings, files, saved[0])
    is_doctest = _table(settings, "tests").get("ok_format", True)
    cells: list[SourceCell] = []
    written: dict[str, Written] = {}
    notes = [
        note for key, note in _NOT_CARRIED_OVER.items() if (settings | _table(settings, "generate")).get(key)
    ]
    names: list[str] = []
    for part in master.parts:
        if isinstance(part, NotebookCell):
            cells.append(_given(part))
            continue
        if (name := name_of(part.settings.get("name", ""))) in ("", *names):
            raise CellMistake(
                part.start.number, "this question needs a name of its own. Add a line such as name: q1."
            )
        names.append(name)
        tests = _tests(part, name, is_doctest)
        points = _manual_points(part, tests)
        cells += _question(part, name, is_written=points > 0)
        cells += tests
        if points:
            written[name] = Written(_text(part, "QUESTION") or name, points, _text(part, "SOLUTION"))
        elif not tests:
            notes.append(f"{name} has no tests and no points to mark by hand, so it earns nothing.")
        elif part.settings.get("manual"):
            notes.append(f"{name} is manual, but its tests take all its points, so nobody marks it.")
    if instructions := str(_table(settings, "export_cell").get("instructions") or ""):
        cells.append(SourceCell(NotebookCell(len(saved), "markdown", instructions), Role.GIVEN, instructions))
    seed = _table(settings, "seed")
    if variable := seed.get("variable"):
        line, value = re.compile(rf"(?m)^([ \t]*{re.escape(variable)})\s*=(?!=).*"), seed.get("student_value")
        cells = [replace(cell, released=line.sub(rf"\1 = {value}", cell.released)) for cell in cells]
    listed = _paths(settings, "files", "student_files") + _paths(_table(settings, "generate"), "files")
    secret = _paths(settings, "autograder_files", "config_file")
    return SourceNotebook(
        "otter", tuple(cells), written, _seeding(settings), False, listed, secret, tuple(notes)
    )


def name_of(question: object) -> str:
    """A question's name, in the characters that nbgrader allows in the id of a cell."""
    return re.sub(r"[^\w-]", "_", str(question), flags=re.ASCII)


def check_cell_name(question: str) -> str:
    return f"check-{name_of(question)}"


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    """Most of otter's tables may also be just true or false."""
    return settings[key] if isinstance(settings.get(key), dict) else {}


def _paths(settings: dict[str, Any], *keys: str) -> tuple[str, ...]:
    values = [settings[key] for key in keys if settings.get(key)]
    return tuple(str(path) for value in values for path in (value if isinstance(value, list) else [value]))


def _with_config_file(settings: dict[str, Any], files: Path, cell: NotebookCell) -> dict[str, Any]:
    for name in _paths(settings, "config_file"):
        file = next(filter(Path.is_file, (files / name, files / Path(name).name)), None)
        if not file:
            raise CellMistake(
                cell.number, f"its config_file {name} is not there. Put that file into {files}."
            )
        return settings_in(file.read_text("utf-8-sig", "replace"), cell) | settings
    return settings


def _seeding(settings: dict[str, Any]) -> str:
    seed, generate = _table(settings, "seed"), _table(settings, "generate")
    value = seed.get("autograder_value", generate.get("seed", None if seed else settings.get("seed")))
    if type(value) is not int:
        return ""
    if variable := seed.get("variable") or generate.get("seed_variable"):
        return f"{variable} = {value}"
    return f"__import__('numpy').random.seed({value})\n__import__('random').seed({value})"


def _given(cell: NotebookCell) -> SourceCell:
    """A cell outside any SOLUTION or TESTS block. Unlike otter, we release no solution or hidden test in it."""
    if cell.kind == "code" and re.match(r"(?i)#+\s*hidden(?:\s+test)?\W*\n|.*BEGIN TEST CONFIG", cell.text):
        raise CellMistake(cell.number, "this test belongs to no question. Move it among a question's tests.")
    released, solved = released_text(cell), solved_text(cell)
    if released == solved:
        return SourceCell(cell, Role.GIVEN, released)
    return SourceCell(cell, Role.ANSWER, released, solved, f"cell-{cell.number}")


def _question(question: OtterQuestion, name: str, is_written: bool) -> Iterator[SourceCell]:
    """Its cells, but for the tests. Its answers are named q1, q1-2 and so on."""
    has_prompt, count = any(block == "PROMPT" for block, _ in question.cells), 0
    for block, cell in question.cells:
        if block == "TESTS":
            continue
        if block == "QUESTION":
            yield replace(_given(cell), part=name if is_written else "")
            continue
        released, solved = released_text(cell), solved_text(cell)
        if block == "SOLUTION" and cell.kind != "code":
            if has_prompt or not question.settings.get("manual"):
                continue
            cell, released, has_prompt = replace(cell, kind="markdown", attachments={}), TEXT_STUB, True
        count += 1
        label = name if count == 1 else f"{name}-{count}"
        yield SourceCell(cell, Role.ANSWER, released, solved, label, part=name if is_written else "")
    if is_written and not count:
        yield SourceCell(
            replace(question.start, kind="markdown", id=""), Role.ANSWER, TEXT_STUB, name=name, part=name
        )


def _text(question: OtterQuestion, wanted: str) -> str:
    cells = (cell for block, cell in question.cells if block == wanted)
    return "\n\n".join(as_markdown(solved_text(cell), cell.kind) for cell in cells).strip()


def _tests(question: OtterQuestion, name: str, is_doctest: bool) -> list[SourceCell]:
    """The one cell in which all of a question's tests stand, if it has any."""
    saved = [
        cell
        for block, cell in question.cells
        if block == "TESTS" and cell.kind == "code" and cell.text.strip()
    ]
    if not saved:
        return []
    tests = [read_test(cell, is_doctest) for cell in saved]
    try:
        points = shared_points(question.settings.get("points"), tests)
    except ValueError:
        problem = f"the points of {name} do not fit those of its tests. Give it a number, at least their sum."
        raise CellMistake(question.start.number, problem) from None
    if question.settings.get("all_or_nothing"):
        checks = [ScoredTests(name, name, sum(points), tuple(one.test for one in tests))]
    else:
        titles = [f"{name} - {number}" for number in range(1, len(tests) + 1)]
        checks = [ScoredTests(title, title, p, (one.test,)) for title, p, one in zip(titles, points, tests)]
    shown = [one.shown for one in tests if one.shown]
    heading = (
        f"# The tests of {name}. They print nothing if they pass."
        if shown
        else f"# The tests of {name} are hidden."
    )
    released = "\n\n".join([heading + "\nimport doctest" * bool(shown and is_doctest), *shown])
    cell = replace(saved[0], id="")
    return [SourceCell(cell, Role.TEST, released, name=check_cell_name(name), checks=tuple(checks))]


def _manual_points(question: OtterQuestion, tests: Sequence[SourceCell]) -> float:
    """What its tests leave of a manual question's points."""
    if not question.settings.get("manual"):
        return 0
    points = question.settings.get("points")
    if not is_points(points := 1 if points is None else points):
        if tests:
            return 0
        raise CellMistake(question.start.number, "this manual question needs a number, as in points: 2.")
    return round(max(0, points - sum(check.points for cell in tests for check in cell.checks)), 6)
