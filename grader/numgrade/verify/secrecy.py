"""Searching the rendered handout for anything that students must not get."""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from numgrade.course.dry_run import bare_plan
from numgrade.course.handout import handout_texts
from numgrade.course.model import Exercise
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.course.solutions import known_solutions
from numgrade.course.stubs import render_module
from numgrade.instrument.numbers import flat_numbers
from numgrade.model.messages import LANGUAGES
from numgrade.runtime.codec import decode, plain
from numgrade.runtime.outcome import LimitReached
from numgrade.selfcheck.bundle import ARCHIVE, read_bundle
from numgrade.source.statements import bound_by

_SHORTEST = 24  # Characters of code. Anything shorter appears by chance.
_FEWEST_DIGITS = 4  # Of a number, likewise.
_GUESSABLE_SEED = 10_000
_CODE = (".py", ".ipynb", ".md")  # The supplied files that are searched. The others are data.
_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CURE = "Take it out of the statement, stub, experiment, supplied files or public checks."


def leaked_secrets(exercise: Exercise, seed: int) -> list[str]:
    """A line for each piece of the reference, the solutions or the hidden checks that the handout has."""
    shown = _handed_out(exercise, "py", "notebook")
    # Its other languages differ only in their translations.
    archive_bytes = io.BytesIO(selfcheck_zip([exercise], "en"))
    with zipfile.ZipFile(archive_bytes) as archive:
        packed = {f"{ARCHIVE} {name}": archive.read(name).decode() for name in archive.namelist()}
    texts = {name: _squeezed(text) for name, text in (shown | packed).items()}

    def first_with(pieces: list[str]) -> str | None:
        return next((name for name, text in texts.items() if all(piece in text for piece in pieces)), None)

    found = [
        (file, line, what, first_with(pieces))
        for file, line, what, pieces in _secret_code(exercise)
        if sum(map(len, pieces)) >= _SHORTEST
    ]
    if abs(seed) >= _GUESSABLE_SEED:
        found.append((exercise.root / "course.toml", 1, "the seed", first_with([str(seed)])))
    if exercise.variables:
        bundle = read_bundle(archive_bytes, exercise.name)
        stored = [
            decode(result) for calls in (bundle.answers if bundle else {}).values() for _, result in calls
        ]
        shown[f"{ARCHIVE}, as a stored answer"] = " ".join(map(repr, _numbers(stored)))
        found += _answers_in(shown, exercise)
    return [
        f"{file}:{n}: {what} is in the handout's {where}. {_CURE}" for file, n, what, where in found if where
    ]


def leaked_solutions(exercise: Exercise) -> list[str]:
    """The same for an exercise that is a notebook: a line for each answer whose solution the handout has."""
    assert exercise.notebook
    texts = {name: _squeezed(text) for name, text in _handed_out(exercise, "notebook").items()}
    found = []
    for cell in exercise.notebook.cells:
        given = _squeezed(cell.released)
        lines = (
            _squeezed(line.partition("#")[0] if cell.is_code else line) for line in cell.solved.split("\n")
        )
        secret = "".join(line for line in lines if line not in given)
        where = next((name for name, text in texts.items() if secret in text), None)
        if len(secret) >= _SHORTEST and where:
            problem = f"the solution of {cell.name} is in the handout's {where}. Take it out there."
            found.append(f"{exercise.reference}, cell {cell.saved.number}: {problem}")
    return found


def _handed_out(exercise: Exercise, *formats: str) -> dict[str, str]:
    """The text of each file that students get, in every language, by what a message calls the file."""
    texts = {
        f"{name} ({lang})": _readable(name, text)
        for lang in LANGUAGES
        for format in formats
        for name, text in handout_texts(exercise, lang, format).items()
    }
    for name, file in exercise.supplied.items():
        if file.suffix in _CODE:
            texts[name] = _readable(name, file.read_text("utf-8-sig", "replace"))
    return texts


def _secret_code(exercise: Exercise) -> Iterator[tuple[Path, int, str, list[str]]]:
    """Each secret's file, line and name, and the pieces of text that give it away if one file has them all."""
    hidden = exercise.folder / "hidden_checks.py"
    solutions = [solution.file for solution in known_solutions(exercise)] if exercise.names else []
    given = {_body(function) for function in _given(exercise)}
    for file in filter(Path.exists, [exercise.reference, hidden, *solutions]):
        source = file.read_text(encoding="utf-8-sig")
        tree = ast.parse(source)
        for name, function in _functions(tree):
            if name.startswith("test") if file == hidden else _body(function) not in given:
                # A public check may run the same probe as a hidden one, so there the title belongs to the secret.
                body = function.body if file == hidden else _statements(function)
                yield file, function.lineno, name, [_text(source, statement) for statement in body]
        for node in tree.body if file != hidden else ():
            match node:
                case ast.Assign([ast.Name(name)], ast.Constant(str(answer))) if name in exercise.written:
                    yield file, node.lineno, f"the answer to {name}", [_squeezed(answer)]
                case ast.Assign([ast.Name(name)]) if name in exercise.variables:
                    yield file, node.lineno, name, [_text(source, node)]


def _given(exercise: Exercise) -> Iterator[ast.FunctionDef]:
    """What the course means students to have: all that the stub defines, and the supplied modules' helpers."""
    yield from (node for _, node in _functions(ast.parse(render_module(exercise, "en"))))
    for file in exercise.supplied.values():
        if file.suffix == ".py":
            with suppress(SyntaxError):  # Nobody can import it, so it supplies nothing.
                functions = _functions(ast.parse(file.read_bytes()))
                yield from (node for name, node in functions if name.partition(".")[0] not in exercise.names)


def _functions(tree: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}.")


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[1:] if ast.get_docstring(function) else function.body


def _body(function: ast.FunctionDef) -> tuple[str, ...]:
    """A key for its name and code, so that a supplied helper excuses no copy under a name that is asked."""
    return function.name, *map(ast.dump, _statements(function))


def _text(source: str, statement: ast.stmt) -> str:
    return _squeezed(ast.get_source_segment(source, statement) or "")


def _answers_in(texts: dict[str, str], exercise: Exercise) -> Iterator[tuple[Path, int, str, str | None]]:
    plan = bare_plan(exercise)
    tree = ast.parse(plan.source)
    lines = {name: node.lineno for node in tree.body for name in bound_by(node)}
    # What the stub itself sets, such as a grid to choose from, is no secret.
    stub = ast.parse(render_module(exercise, "en"))
    given = set(_numbers([node.value for node in ast.walk(stub) if isinstance(node, ast.Constant)]))
    for name in exercise.variables:
        value = plan.reference[name]
        if isinstance(value, str):
            spelled = re.compile(rf"""\b{name}\s*==?\s*["']{re.escape(value)}["']""", re.IGNORECASE)
            places = (where for where, text in texts.items() if spelled.search(text))
        else:
            try:
                numbers = np.array([n for n in _numbers(plain(value)) if n not in given])
            except LimitReached:  # No handout quotes half of so large a table.
                continue
            places = (where for where, text in texts.items() if _quotes(text, numbers))
        yield exercise.reference, lines.get(name, 1), f"the value of {name}", next(places, None)


def _quotes(text: str, numbers: np.ndarray) -> bool:
    """Whether `text` has at least half of the `numbers`, each right in all the digits that it shows."""
    quoted = np.zeros(len(numbers), bool)
    for word in set(_NUMBER.findall(text)):
        _, digits, exponent = Decimal(word).as_tuple()
        if len(digits) >= _FEWEST_DIGITS and any(digits[1:]) and 0 < float(word) < np.inf:
            quoted |= np.isclose(numbers, float(word), rtol=1e-9, atol=10.0 ** int(exponent) / 2)
    return bool(quoted.any()) and 2 * quoted.sum() >= len(numbers)


def _numbers(value: Any) -> list[float]:
    """The numbers in `value`, without their signs."""
    return np.abs(flat_numbers(value)).tolist()


def _readable(name: str, text: str) -> str:
    """A notebook's cells as they read, without JSON's escapes."""
    if name.endswith(".ipynb"):
        with suppress(ValueError, KeyError):
            return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return text


def _squeezed(text: str) -> str:
    return "".join(text.split())
