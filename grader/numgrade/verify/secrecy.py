"""Searching the rendered handout for anything that students must not get."""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from numgrade.course.handout import handout_files
from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.model.messages import LANGUAGES

_SHORTEST = 24  # Characters of code. Anything shorter appears by chance.
_GUESSABLE_SEED = 10_000


def leaked_secrets(exercise: Exercise, seed: int) -> list[str]:
    texts = {
        name: _squeezed(text)
        for lang in LANGUAGES
        for format in ("py", "notebook")
        for member, content in handout_files(exercise, lang, format).items()
        for name, text in _texts(f"{member} ({lang})", content)
    }
    return [
        f"{file}:{line}: {what} is in the handout's {where}. "
        "Take it out of the statement, stub, experiment or public checks."
        for file, line, what, pieces in _secrets(exercise, seed)
        if (where := next((name for name, text in texts.items() if all(p in text for p in pieces)), None))
    ]


def _secrets(exercise: Exercise, seed: int) -> Iterator[tuple[Path, int, str, list[str]]]:
    """Each with the pieces of text that, all in one file, give it away."""
    solutions, hidden = known_solutions(exercise), exercise.folder / "hidden_checks.py"
    for file in [exercise.reference, hidden, *(solution.file for solution in solutions)]:
        source = file.read_text(encoding="utf-8-sig")
        for node in ast.parse(source).body:
            if not isinstance(node, ast.FunctionDef) or (file == hidden and not node.name.startswith("test")):
                continue
            # A public check may run the same probe as a hidden one, so there the title belongs to the secret.
            body = node.body[1:] if ast.get_docstring(node) and file != hidden else node.body
            pieces = [_squeezed(ast.get_source_segment(source, statement) or "") for statement in body]
            if sum(map(len, pieces)) >= _SHORTEST:
                yield file, node.lineno, node.name, pieces
    if abs(seed) >= _GUESSABLE_SEED:
        yield exercise.root / "course.toml", 1, "the seed", [str(seed)]


def _texts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for member in archive.namelist():
            yield from _texts(f"{name} {member}", archive.read(member))
    elif content.startswith(b"{"):
        yield name, "".join(_strings(json.loads(content)))
    else:
        yield name, content.decode(errors="replace")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _strings(item)
    else:
        yield str(value)


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)
