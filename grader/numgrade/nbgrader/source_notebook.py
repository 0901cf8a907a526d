"""The instructor's copy of a notebook: the handout's, marked up for nbgrader. It holds nothing secret."""

import re
from collections.abc import Callable

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from traitlets.config import Config

from numgrade.course.model import Exercise
from numgrade.course.notebook.otter_master import TEXT_STUB
from numgrade.course.stubs import render_notebook
from numgrade.course.texts import fill, rules_text
from numgrade.nbgrader.cells import grade_id, written_id

_PLACEHOLDER = re.compile(r"^( +)raise NotImplementedError\b.*$", re.M)
_STUB = re.compile(
    rf"(?m)^( *)(?:# YOUR CODE HERE\n *raise NotImplementedError\(\)|YOUR ANSWER HERE|{re.escape(TEXT_STUB)})$"
)


def source_notebook(exercise: Exercise, lang: str, points: float, config: Config) -> NotebookNode:
    """`config` is the nbgrader course's, which may have its own marks for solutions and hidden tests."""
    solutions, hidden = ClearSolutions(config=config), ClearHiddenTests(config=config)

    def as_region(text: str, indent: str = "") -> str:
        begin, end = solutions.begin_solution_delimeter, solutions.end_solution_delimeter
        return f"{indent}### {begin}\n{text}\n{indent}### {end}"

    notebook = render_notebook(exercise, lang)
    if exercise.notebook:
        points = 0  # Its own test cells have them.
        if not exercise.has_selfcheck:
            notebook.cells.insert(0, new_code_cell(id="check"))
    for cell in notebook.cells:
        if cell.id == "check":
            marks = {"begin": hidden.begin_test_delimeter, "end": hidden.end_test_delimeter}
            cell.source = fill("nbgrader/test_cell.py.j2", exercise, lang, **marks).strip()
            cell.metadata.nbgrader = _metadata(
                grade_id(exercise.name), grade=True, locked=True, points=points
            )
        elif exercise.notebook:
            _mark_answer(cell, as_region)
        elif cell.id == "rules":  # nbgrader releases the notebook without the handout's other pages.
            cell.source = rules_text(exercise, lang).strip()
        elif part := cell.metadata.get("numgrade", {}).get("written"):
            marker, placeholder = cell.source.split("\n", 1)
            cell.source = f"{marker}\n{as_region(placeholder)}"
            worth = exercise.written[part].points
            cell.metadata.nbgrader = _metadata(
                written_id(exercise, part), grade=True, solution=True, points=worth
            )
        # nbgrader would blank a solution cell that has no marked region, signature and all. A region in a
        # cell of variables would lose their names, so that stays an ordinary cell.
        elif cell.id.startswith("stub-") and _PLACEHOLDER.search(cell.source):
            cell.source = _PLACEHOLDER.sub(lambda line: as_region(line[0], line[1]), cell.source)
            cell.metadata.nbgrader = _metadata(f"{exercise.name}-{cell.id}", solution=True)
    return notebook


def _mark_answer(cell: NotebookNode, as_region: Callable[..., str]) -> None:
    """nbgrader would blank an answer cell that has no marked region, with all that is given in it."""
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("solution"):
        cell.source, regions = _STUB.subn(lambda stub: as_region(stub[0], stub[1]), cell.source)
        if not regions and marks["grade"]:
            cell.source += f"\n{as_region('')}"
        elif not regions:
            del cell.metadata["nbgrader"]


def _metadata(name: str, **fields: object) -> dict[str, object]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"schema_version": 3, "grade_id": name, **plain, **fields}
