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
from nbformat.v4.rwbase import rejoin_lines
from nbgrader.utils import compute_checksum, is_grade, is_solution, is_task

from numgrade.model.errors import Unreadable
from numgrade.model.messages import Catalog, say
from numgrade.nbgrader.cells import exercise_of, grade_id_of
from numgrade.source.notebooks import NotebookCell, read_notebook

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
    # A file stores long texts as lists of lines.
    return rejoin_lines(new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}))


def fill_in_answers(notebook: NotebookNode, answers: Mapping[str, str]) -> None:
    """An untouched answer cell gets 0 for "No response", so it must show an answer that was found elsewhere."""
    for cell in notebook.cells:
        answer = answers.get(grade_id_of(cell), "")
        # What the untouched cell itself says is the course's placeholder, whatever its words.
        if answer.strip() not in cell.source and cell.metadata.nbgrader.get("checksum") == compute_checksum(
            cell
        ):
            cell.source = answer


def read_cells(file: Path) -> Sequence[NotebookCell]:
    """Empty for a file that cannot be read. Intake names the cause."""
    try:
        return read_notebook(file.read_bytes())
    except (OSError, Unreadable):
        return ()


def _plain_copy(cell: NotebookCell, keep_outputs: bool) -> NotebookNode:
    """Without metadata, and with its outputs or attachments only if they are valid."""
    plain = _NEW_CELL.get(cell.kind, new_raw_cell)(cell.text)
    key, saved = ("outputs", cell.outputs) if cell.kind == "code" else ("attachments", cell.attachments)
    if saved and (keep_outputs or key == "attachments"):
        with suppress(nbformat.ValidationError):
            nbformat.v4.nbbase.validate({**plain, key: saved}, f"{plain.cell_type}_cell")
            plain[key] = nbformat.from_dict(saved)
    return plain


def _stands_for(cell: NotebookCell, original: NotebookNode) -> bool:
    if cell.kind != original.cell_type:
        return False
    if exercise_of(original):
        # A test cell that the student wrote in stays theirs, and a fresh one is added.
        return cell.text.split() == original.source.split()
    return cell.grade_id == grade_id_of(original)
