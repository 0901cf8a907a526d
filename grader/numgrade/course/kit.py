"""`selfcheck.zip`: the part of numgrade that a student needs, which knows no reference and no hidden check."""

import ast
import io
import zipfile
from collections.abc import Sequence
from importlib.util import decode_source

from numgrade.course.catalogs import load_catalog
from numgrade.course.model import Exercise
from numgrade.course.paths import PACKAGE
from numgrade.model.errors import CourseError
from numgrade.selfcheck.bundle import Bundle

_PACKAGES = "model runtime checks probes strategies selfcheck"


def selfcheck_zip(exercises: Sequence[Exercise], lang: str) -> bytes:
    files = [PACKAGE / "__init__.py"]
    files += [file for name in _PACKAGES.split() for file in sorted((PACKAGE / name).rglob("*.py"))]
    members = [(file.relative_to(PACKAGE.parent).as_posix(), file.read_bytes()) for file in files]
    members += [_bundle(exercise, lang).member for exercise in exercises]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            # A bare ZipInfo has a fixed date, so the same course gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _bundle(exercise: Exercise, lang: str) -> Bundle:
    file = exercise.folder / "public_checks.py"
    try:
        source = decode_source(file.read_bytes())
        strings = [n.value for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Constant)]
    except (OSError, SyntaxError) as error:
        raise CourseError.at(
            file, getattr(error, "lineno", 1), f"{error}. Correct the public checks."
        ) from None
    # The exercise's catalogue also holds hidden checks' titles and near misses, which stay behind.
    public = {text.partition("\n")[0] for text in strings if isinstance(text, str)} | set(
        exercise.hints.values()
    )
    own = {text: word for text, word in load_catalog(lang, exercise.folder).items() if text in public}
    return Bundle(
        exercise.name,
        exercise.functions,
        exercise.hints,
        exercise.limits,
        {**load_catalog(lang), **own},
        source,
    )
