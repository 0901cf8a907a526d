"""The folder that students get: a stub, a README and the self-check, for each exercise."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat

from numgrade.course.experiments import render_experiment
from numgrade.course.kit import selfcheck_zip
from numgrade.course.ledger import LEDGER, Ledger
from numgrade.course.model import Exercise
from numgrade.course.stubs import render_module, render_notebook
from numgrade.course.texts import fill, statement
from numgrade.model.errors import CourseError, UsageError

# What looking at a handout, or trying its self-check, leaves behind. It is neither in the way nor removed.
_LITTER = {"__pycache__", ".pytest_cache", ".hypothesis", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db"}


def handout_files(exercise: Exercise, lang: str, format: str) -> dict[str, bytes]:
    """The files of one exercise's folder, by name. `format` is "py" or "notebook"."""
    name = exercise.name
    experiment = render_experiment(exercise, lang)
    if format == "notebook":
        texts = {f"{name}.ipynb": nbformat.writes(render_notebook(exercise, lang)) + "\n"}
    else:
        texts = {
            f"{name}.py": render_module(exercise, lang),
            f"test_{name}.py": _public_checks(exercise),
            "conftest.py": fill("handout/conftest.py.j2", exercise, lang),
        }
        if experiment:
            texts["experiment.py"] = fill("handout/experiment.py.j2", exercise, lang, experiment=experiment)
    texts["README.md"] = fill(
        "handout/README.md.j2",
        exercise,
        lang,
        statement=statement(exercise, lang),
        notebook=format == "notebook",
        has_experiment=bool(experiment),
        more_packages=_more_packages(render_module(exercise, lang) + _public_checks(exercise)),
    )
    files = {file: text.encode() for file, text in texts.items()}
    return files | {"selfcheck.zip": selfcheck_zip([exercise], lang)}


def write_handout(exercises: Sequence[Exercise], out: Path, lang: str, format: str) -> None:
    """Write `out/<name>/` for each exercise. Only what an earlier handout left untouched is replaced."""
    if any(folder.exists() and not folder.is_dir() for folder in (out, *out.parents)):
        raise UsageError(f"{out} cannot be a folder, since a file is in its place. Choose another.")
    files = {
        f"{exercise.name}/{name}": content
        for exercise in exercises
        for name, content in handout_files(exercise, lang, format).items()
    }
    ledger = Ledger.read(out)
    rewritten = {exercise.name for exercise in exercises}
    superseded = []
    for name in _files_in(out):
        if not ledger.lists(name):
            raise UsageError(f"{out} holds {name}, which is no part of a handout. Choose an empty folder.")
        if name.partition("/")[0] in rewritten:
            if not ledger.untouched(name):
                raise UsageError(f"{out / name} has been edited. Move it away, or choose an empty folder.")
            superseded.append(name)
    ledger.write(files)
    for name in set(superseded) - set(files):
        (out / name).unlink()


def _more_packages(source: str) -> list[str]:
    """What students must install for this exercise, beyond what every self-check needs."""
    packages = {"pandas": "pandas", "sklearn": "scikit-learn"}
    return [name for module, name in packages.items() if re.search(rf"(?m)^(import|from) {module}\b", source)]


def _files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    for path in sorted(folder.iterdir()) if folder.exists() else ():
        if path.name == LEDGER or path.name in _LITTER or path.match(".*.draft"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name


def _public_checks(exercise: Exercise) -> str:
    file = exercise.folder / "public_checks.py"
    if not file.exists():
        raise CourseError(f"{file} does not exist. Write the checks that students may run there.")
    return file.read_text(encoding="utf-8-sig")
