"""A sound notebook from whatever a student handed in, to carry the scores and to be read in the feedback.

The grade does not depend on it: that comes from the files as they were handed in. Cells keep their
places, since findings name them by number, and so what has to be put back goes at the end.
"""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.utils import compute_checksum, is_grade, is_solution, is_task

from numgrade.model.messages import Catalog, say
from numgrade.nbgrader.cells import exercise_of

_NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell}
_PUT_BACK = say("This cell was not in the notebook that was handed in. The answer may be in another cell.")


def repaired(file: Path, marked: Sequence[NotebookNode], catalog: Catalog) -> NotebookNode:
    """`marked` are the notebook's test, answer and task cells, as they were released."""
    theirs = read_cells(file)
    # No kernel runs, so whoever grades by hand reads the outputs that the student saved.
    by_hand = any(is_task(cell) or (is_grade(cell) and is_solution(cell)) for cell in marked)
    cells = [_plain_copy(cell, keep_outputs=by_hand) for cell in theirs]
    for original in copy.deepcopy(marked):
        free = [i for i in range(len(theirs)) if not cells[i].metadata]
        places = [i for i in free if _stands_for(theirs[i], original)]
        # Of an answer that was duplicated, the copy that was written in counts.
        places = [i for i in places if cells[i].source != original.source] or places
        if places and not original.metadata.nbgrader.locked:
            cells[places[-1]].metadata = original.metadata
        elif places:
            cells[places[-1]] = original
        elif is_grade(original) or is_task(original):
            if is_solution(original):
                # Put back untouched, it would get nbgrader's 0 for "No response".
                comment = "# " if original.cell_type == "code" else ""
                original.source = comment + _PUT_BACK.render(catalog)
            cells.append(original)
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})


def fill_in_answers(notebook: NotebookNode, answers: Mapping[str, str]) -> None:
    """An untouched answer cell gets 0 for "No response", so it must show an answer that was found elsewhere."""
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader", {})
        answer = answers.get(marks.get("grade_id", ""), "")
        # What the untouched cell itself says is the course's placeholder, whatever its words.
        if answer.strip() not in cell.source and marks.get("checksum") == compute_checksum(cell):
            cell.source = answer


def read_cells(file: Path) -> list[NotebookNode]:
    try:
        notebook = nbformat.reader.reads(file.read_text(encoding="utf-8-sig"))
        return [cell for cell in nbformat.convert(notebook, 4).cells if isinstance(cell, NotebookNode)]
    except Exception:
        # nbformat fails in many ways on a broken file. Intake reads it by itself, and names the cause.
        return []


def _plain_copy(cell: NotebookNode, keep_outputs: bool) -> NotebookNode:
    plain = _NEW_CELL.get(str(cell.get("cell_type")), new_raw_cell)(str(cell.get("source", "")))
    key = "outputs" if plain.cell_type == "code" else "attachments"
    if key in cell and (keep_outputs or key == "attachments"):
        with suppress(nbformat.ValidationError):
            nbformat.v4.nbbase.validate({**plain, key: cell[key]}, f"{plain.cell_type}_cell")
            plain[key] = cell[key]
    return plain


def _stands_for(cell: NotebookNode, original: NotebookNode) -> bool:
    if cell.get("cell_type") != original.cell_type:
        return False
    if exercise_of(original):
        # A test cell that the student wrote in stays theirs, and a fresh one is added.
        return str(cell.get("source")).split() == original.source.split()
    return grade_id_of(cell) == original.metadata.nbgrader.grade_id


def grade_id_of(cell: NotebookNode) -> str:
    """Empty where a student's cell has none."""
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            return name
    return ""
