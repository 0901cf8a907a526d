"""`nbgrader autograde` on one notebook per student: as it comes, and with numgrade's configuration."""

from pathlib import Path

import nbformat
from classes import filled_in, source_of, write
from measuring import Cost, measure


def stock(folder: Path, students: int) -> Cost:
    """The same submissions, under one trivial test."""
    solution = "def ridge_qr(A, b, lam):\n    ### BEGIN SOLUTION\n    return b\n    ### END SOLUTION"
    cells = [
        _cell(solution, grade_id="work", grade=False, solution=True, locked=False),
        _cell(
            "assert callable(ridge_qr)", grade_id="test", grade=True, solution=False, locked=True, points=1
        ),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    write(folder / "source" / "hw" / "ridge_qr.ipynb", nbformat.writes(notebook))
    return _autograde(folder, students)


def ours(folder: Path, students: int) -> Cost:
    folder.mkdir()
    measure("numgrade", "nbgrader", folder, "--assignment", "hw", "-e", "ridge_qr")
    return _autograde(folder, students)


def _cell(source: str, **nbgrader: object) -> nbformat.NotebookNode:
    return nbformat.v4.new_code_cell(
        source, metadata={"nbgrader": {"schema_version": 3, "task": False, **nbgrader}}
    )


def _autograde(folder: Path, students: int) -> Cost:
    measure("nbgrader", "generate_assignment", "hw", cwd=folder)
    released = nbformat.read(folder / "release" / "hw" / "ridge_qr.ipynb", as_version=4)
    for student in range(students):
        text = filled_in(released, source_of("ridge_qr", student))
        write(folder / "submitted" / f"s{student:04}" / "hw" / "ridge_qr.ipynb", text)
    return measure("nbgrader", "autograde", "hw", cwd=folder)
