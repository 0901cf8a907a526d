"""An exercise's experiment, with plot labels that never show as empty boxes."""

import ast
import json

from numgrade.course.model import Exercise
from numgrade.course.texts import catalog_of, fill
from numgrade.model.errors import CourseError

# Matplotlib's own font ends before this: the CJK blocks begin here.
_FIRST_CJK = "\u2e80"


def render_experiment(exercise: Exercise, lang: str) -> str | None:
    """Source that defines `experiment()` and runs nothing, or None if the exercise has no experiment."""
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
