"""`selfcheck.zip`: the part of numgrade that a student needs, with no solution and no hidden check in it."""

import ast
import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from numgrade.checks.importing import beside
from numgrade.checks.plan import Plan
from numgrade.checks.reference import KnownAnswers, is_data
from numgrade.course.catalogs import load_catalog
from numgrade.course.dry_run import bare_plan, checks_of, dry_run
from numgrade.course.model import Exercise
from numgrade.course.paths import PACKAGE
from numgrade.model.errors import CourseError
from numgrade.runtime.codec import encode
from numgrade.selfcheck.bundle import SEED, Bundle, encode_arguments, spelled_out

_PACKAGES = "model render source runtime instrument checks probes strategies selfcheck"
_MOST_QUERIES = 24  # For each function. Every known mistake's answers to them are stored.


def selfcheck_zip(exercises: Sequence[Exercise], lang: str) -> bytes:
    files = [PACKAGE / "__init__.py"]
    files += [file for name in _PACKAGES.split() for file in sorted((PACKAGE / name).rglob("*.py"))]
    members = {file.relative_to(PACKAGE.parent).as_posix(): file.read_bytes() for file in files}
    for exercise in exercises:
        sources = dict(_sources(exercise.folder / "public_checks.py", exercise))
        members |= {
            file.name: text.encode() for file, text in sources.items() if file.parent != exercise.folder
        }
        members.update([_bundle(exercise, lang, sources).member])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same course gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def _sources(file: Path, exercise: Exercise) -> Iterator[tuple[Path, str]]:
    """The public checks, and then the course's shared modules that they import."""
    pending, seen = [file] if exercise.names or file.exists() else [], {file}
    while pending:
        file = pending.pop()
        try:
            source = decode_source(file.read_bytes())
            nodes = list(ast.walk(ast.parse(source)))
        except (OSError, SyntaxError) as error:
            raise CourseError.at(
                file, getattr(error, "lineno", 1), f"{error}. Correct the public checks."
            ) from None
        for node in nodes:
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("assert_choice"):
                problem = "students get this file, and so the answer. Use probes.assert_is_choice here."
                raise CourseError.at(file, node.lineno, problem)
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
        shared = {path for name in names if (path := exercise.folder.with_name(f"{name}.py")).is_file()}
        pending += sorted(shared - seen)
        seen |= shared
        yield file, source


def _bundle(exercise: Exercise, lang: str, sources: dict[Path, str]) -> Bundle:
    plan = replace(bare_plan(exercise), checks=checks_of(exercise, "public_checks.py", SEED))
    dry_run(exercise, plan)
    with beside(plan.files):
        answers = _stored_answers(exercise, plan)
        known = {
            name: stored
            for name, asked in plan.known.items()
            if name not in plan.interface.variables  # Their values are the whole answer.
            and (stored := _stored_mistakes(asked, name in plan.interface.functions))
        }
    # The exercise's catalogue also holds the hidden checks' titles, which stay behind.
    nodes = [node for source in sources.values() for node in ast.walk(ast.parse(source))]
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    public = {text.partition("\n")[0] for text in strings} | set(exercise.hints.values())
    public |= {mistake for _, mistakes in known.values() for mistake in mistakes}
    own = {text: word for text, word in load_catalog(lang, exercise.folder).items() if text in public}
    catalog, checks = {**load_catalog(lang), **own}, next(iter(sources.values()), "")
    return Bundle(exercise.name, plan.interface, plan.hints, plan.limits, catalog, checks, answers, known)


def _stored_answers(exercise: Exercise, plan: Plan) -> dict[str, list]:
    stored: dict[str, list] = {}
    for request in list(plan.answers.asked.values()):
        is_function = request.name in plan.interface.functions
        if not is_function or not is_data(value := plan.answers.call(request).value):
            problem = (
                f"it uses reference.{request.name}, but a handout holds only the data that functions return. "
                "Move that to the hidden checks."
            )
            raise CourseError.at(exercise.folder / "public_checks.py", 1, problem)
        stored.setdefault(request.name, []).append(
            [encode_arguments(request.args, request.kwargs), encode(value)]
        )
    return stored


def _stored_mistakes(known: KnownAnswers, is_function: bool) -> tuple[list, dict[str, list]] | None:
    def result(mistake: str, i: int) -> list[Any]:
        outcome = known.answer(mistake, i)
        return [] if outcome.failure else [encode(outcome.value)]

    portable = [i for i, query in enumerate(known.queries) if is_data(spelled_out(query))]
    if not portable:
        return None
    chosen = portable[:: -(-len(portable) // _MOST_QUERIES)]
    results = {mistake: [result(mistake, i) for i in chosen] for mistake in known.sources}
    mistakes = {mistake: found for mistake, found in results.items() if not mistake or found != results[""]}
    if len(mistakes) == 1 and not is_function:
        return None
    return [encode(spelled_out(known.queries[i])) for i in chosen], mistakes
