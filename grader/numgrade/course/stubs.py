"""An exercise's one stub and its experiment, as a script with a README, and as a notebook."""

import ast
import json
import re
from typing import TYPE_CHECKING

from numgrade.course.model import Exercise
from numgrade.course.notebook.release import released_cells
from numgrade.course.texts import catalog_of, fill, own_catalog, statement
from numgrade.model.errors import CourseError
from numgrade.source.statements import bound_by, is_placeholder

if TYPE_CHECKING:
    from nbformat import NotebookNode

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

# Matplotlib's own font ends before this: the CJK blocks begin here.
_FIRST_CJK = "\u2e80"


def render_module(exercise: Exercise, lang: str) -> str:
    pieces = [
        _written("handout/written.py.j2", exercise, lang, piece) if piece in exercise.written else piece
        for piece in _pieces(exercise, lang)
    ]
    return fill("handout/module.py.j2", exercise, lang, stub="\n\n\n".join(pieces))


def readme_text(exercise: Exercise, lang: str, format: str) -> str:
    source = render_module(exercise, lang) + public_checks(exercise)
    # What students must install beyond what every self-check needs.
    packages = {"pandas": "pandas", "sklearn": "scikit-learn"}
    more = [name for module, name in packages.items() if re.search(rf"(?m)^(import|from) {module}\b", source)]
    return fill(
        "handout/README.md.j2",
        exercise,
        lang,
        statement=statement(exercise, lang),
        notebook=format == "notebook",
        has_experiment=(exercise.folder / "experiment.py.j2").exists(),
        more_packages=more,
    )


def public_checks(exercise: Exercise) -> str:
    file = exercise.folder / "public_checks.py"
    if file.exists():
        return file.read_text(encoding="utf-8-sig")
    if exercise.names:
        raise CourseError(f"{file} does not exist. Write the checks that students may run there.")
    return ""


def notebook_text(exercise: Exercise, lang: str) -> str:
    """The students' notebook as JSON. It is written by hand, since nbformat is slow to import."""
    if exercise.notebook:
        cells = released_cells(exercise.notebook, own_catalog(exercise, lang))
        if exercise.has_selfcheck:
            cells.insert(0, _code("check", fill("handout/probes_cell.py.j2", exercise, lang).strip()))
    else:
        cells = _stub_cells(exercise, lang)
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def _stub_cells(exercise: Exercise, lang: str) -> list[dict]:
    """A stub as cells with fixed ids: stub-1, stub-2 and so on, check, experiment, and written-PART."""

    def text(template: str, **values: object) -> str:
        return fill(f"handout/{template}", exercise, lang, **values).strip()

    cells = [_markdown("statement", text("statement_cell.md.j2", statement=statement(exercise, lang)))]
    number = 0
    for piece in _pieces(exercise, lang):
        if piece in exercise.written:
            question = _written("handout/question_cell.md.j2", exercise, lang, piece)
            answer = text("answer_cell.md.j2", part=piece)
            cells.append(_markdown(f"question-{piece}", question))
            cells.append(_markdown(f"written-{piece}", answer, numgrade={"written": piece}))
        else:
            number += 1
            cells.append(_code(f"stub-{number}", piece))
    cells.append(_markdown("how-to-check", text("check_cell.md.j2")))
    cells.append(_code("check", text("check_cell.py.j2", strict=False)))
    if experiment := render_experiment(exercise, lang):
        cells.append(_markdown("how-to-experiment", text("experiment_cell.md.j2")))
        cells.append(_code("experiment", text("experiment_cell.py.j2", experiment=experiment)))
    cells.append(_markdown("rules", text("rules_link.md.j2")))
    return cells


def render_notebook(exercise: Exercise, lang: str) -> "NotebookNode":
    import nbformat

    return nbformat.reads(notebook_text(exercise, lang), as_version=4)


def _markdown(id: str, source: str, **metadata: object) -> dict:
    return {"cell_type": "markdown", "id": id, "metadata": metadata, "source": source.splitlines(True)}


def _code(id: str, source: str) -> dict:
    return _markdown(id, source) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _written(template: str, exercise: Exercise, lang: str, part: str) -> str:
    asked = exercise.written[part]
    question = catalog_of(exercise, lang).get(asked.question, asked.question).strip()
    return fill(template, exercise, lang, part=part, question=question, points=asked.points).strip()


def _pieces(exercise: Exercise, lang: str) -> list[str]:
    """The stub, cut after each function, class and group of variables. Imports stay with the first.

    A written part is a piece that is just its name: where the stub assigns that name, or else at the end.
    """
    stub = fill(f"exercises/{exercise.name}/stub.py.j2", exercise, lang)
    lines, body = stub.split("\n"), ast.parse(stub).body
    pieces, start = [], 0
    for node, after in zip(body, [*body[1:], None]):
        end = node.end_lineno or node.lineno
        if part := next((name for name in bound_by(node) if name in exercise.written), None):
            pieces += ["\n".join(lines[start : node.lineno - 1]), part]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef) or (
            is_placeholder(node) and not (after and all(map(str.strip, lines[end : after.lineno])))
        ):
            pieces.append("\n".join(lines[start:end]))
        else:
            continue
        start = end
    pieces += ["\n".join(lines[start:]), *(part for part in exercise.written if part not in pieces)]
    return [piece.strip() for piece in pieces if piece.strip()]


def render_experiment(exercise: Exercise, lang: str) -> str | None:
    """Source that defines `experiment()` and runs nothing, or None if the exercise has no experiment.

    A label is shown in English where no font has its characters, and so never as empty boxes.
    """
    file = exercise.folder / "experiment.py.j2"
    if not file.exists():
        return None
    catalog = catalog_of(exercise, lang)
    characters: set[str] = set()

    def label(english: str) -> str:
        text = catalog.get(english, english)
        needed = {c for c in text if c >= _FIRST_CJK}
        characters.update(needed)
        return f"({_literal(text)} if has_font else {_literal(english)})" if needed else _literal(text)

    source = fill(f"exercises/{exercise.name}/{file.name}", exercise, lang, label=label).strip()
    try:
        definitions = {
            node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)
        }
    except SyntaxError as error:
        raise CourseError.at(file, error.lineno, f"{error.msg}. It must render to valid Python.") from None
    if "experiment" not in definitions:
        raise CourseError.at(file, 1, "no experiment is defined. Put the code inside `def experiment():`.")
    if not characters:
        return source
    # A label keeps the font of the moment when its axes were made, so the choice has to come first.
    choice = f"has_font = choose_font({_literal(''.join(sorted(characters)))})"
    source = _begin_with(choice, definitions["experiment"], source)
    return f"{source}\n\n\n{fill('handout/choose_font.py.j2', exercise, lang).strip()}"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _begin_with(line: str, function: ast.FunctionDef, source: str) -> str:
    first = function.body[0]
    at = first.lineno - 1 if ast.get_docstring(function) is None else first.end_lineno or first.lineno
    lines = source.split("\n")
    return "\n".join([*lines[:at], " " * first.col_offset + line, *lines[at:]])
