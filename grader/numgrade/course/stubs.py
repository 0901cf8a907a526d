"""An exercise's one stub, as a module and as a notebook."""

import ast

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from numgrade.course.experiments import render_experiment
from numgrade.course.model import Exercise
from numgrade.course.texts import fill, statement

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def render_module(exercise: Exercise, lang: str) -> str:
    return fill("handout/module.py.j2", exercise, lang, stub=_stub(exercise, lang))


def render_notebook(exercise: Exercise, lang: str) -> NotebookNode:
    """The cells have fixed ids. Those of the code cells are stub-1, stub-2 and so on, check and experiment."""

    def text(template: str, **values: object) -> str:
        return fill(f"handout/{template}", exercise, lang, **values).strip()

    opening = text("statement_cell.md.j2", statement=statement(exercise, lang))
    cells = [new_markdown_cell(opening, id="statement")]
    for number, part in enumerate(_one_function_each(_stub(exercise, lang)), 1):
        cells.append(new_code_cell(part, id=f"stub-{number}"))
    cells.append(new_markdown_cell(text("check_cell.md.j2"), id="how-to-check"))
    cells.append(new_code_cell(text("check_cell.py.j2", strict=False), id="check"))
    if experiment := render_experiment(exercise, lang):
        cells.append(new_markdown_cell(text("experiment_cell.md.j2"), id="how-to-experiment"))
        cells.append(new_code_cell(text("experiment_cell.py.j2", experiment=experiment), id="experiment"))
    cells.append(new_markdown_cell(text("rules.md.j2"), id="rules"))
    return new_notebook(cells=cells, metadata={"kernelspec": _KERNEL, "language_info": {"name": "python"}})


def _stub(exercise: Exercise, lang: str) -> str:
    return fill(f"exercises/{exercise.name}/stub.py.j2", exercise, lang).strip()


def _one_function_each(stub: str) -> list[str]:
    """`stub` cut after each function, so that the imports stay with the first."""
    lines = stub.split("\n")
    ends = [node.end_lineno for node in ast.parse(stub).body if isinstance(node, ast.FunctionDef)]
    cuts = [0, *ends[:-1], len(lines)]
    return ["\n".join(lines[start:stop]).strip() for start, stop in zip(cuts, cuts[1:])]
