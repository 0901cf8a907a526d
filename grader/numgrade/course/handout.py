"""The folder that students get: a stub, a README, the self-check and the course's files, for each exercise."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from numgrade.course.catalogs import load_catalog
from numgrade.course.manifest import MANIFEST, Manifest
from numgrade.course.model import Exercise, files_in, is_reserved, load_course
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.course.stubs import notebook_text, public_checks, readme_text, render_experiment, render_module
from numgrade.course.templates import environment, render
from numgrade.course.texts import fill, rules_text
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.writing import require_room_for

_README, _RULES = "README.md", "RULES.md"


def handout_files(exercise: Exercise, lang: str, format: str) -> dict[str, bytes]:
    """What we write into an exercise's folder, beside its supplied files. `format` is "py" or "notebook"."""
    texts = handout_texts(exercise, lang, format)
    files = {file: text.encode() for file, text in texts.items()}
    if not exercise.has_selfcheck:
        return files
    # The check cell says which name it looks for, and a course may have a cell of its own.
    own_name = f"selfcheck-{exercise.name}.zip"
    archive = own_name if own_name in texts.get(f"{exercise.name}.ipynb", "") else "selfcheck.zip"
    return files | {archive: selfcheck_zip([exercise], lang)}


def handout_texts(exercise: Exercise, lang: str, format: str) -> dict[str, str]:
    """Like `handout_files`, but as text and without the self-check, which is slow to make."""
    name = exercise.name
    require_fit_files(exercise)
    if exercise.notebook:
        return {f"{name}.ipynb": notebook_text(exercise, lang)}
    if format == "notebook":
        texts = {f"{name}.ipynb": notebook_text(exercise, lang)}
    else:
        texts = {
            f"{name}.py": render_module(exercise, lang),
            f"test_{name}.py": public_checks(exercise),
            "conftest.py": fill("handout/conftest.py.j2", exercise, lang),
        }
        if experiment := render_experiment(exercise, lang):
            texts["experiment.py"] = fill("handout/experiment.py.j2", exercise, lang, experiment=experiment)
    return texts | {_README: readme_text(exercise, lang, format), _RULES: rules_text(exercise, lang)}


def write_handout(exercises: Sequence[Exercise], out: Path, lang: str, format: str) -> None:
    """Write `out/<name>/` for each exercise. Only what an earlier handout left untouched is replaced."""
    require_room_for(out)
    if not exercises:
        raise UsageError("The course has no exercises yet. Add one with numgrade new NAME.")
    files: dict[str, bytes | Path] = {}
    for exercise in exercises:
        for made in (handout_files(exercise, lang, format), exercise.supplied):
            files |= {f"{exercise.name}/{name}": content for name, content in made.items()}
    manifest = Manifest.read(out)
    present = list(_written_before(manifest))
    files[_README] = _contents(exercises, {name.partition("/")[0] for name in present}, lang).encode()
    rewritten = {name.partition("/")[0] for name in files}
    superseded = [name for name in present if name.partition("/")[0] in rewritten]
    for name in superseded:
        if not manifest.untouched(name):
            raise UsageError(f"{out / name} has been edited. Move it away, or choose an empty folder.")
    manifest.write(files)
    for name in set(superseded) - set(files):
        (out / name).unlink()


def _written_before(manifest: Manifest) -> Iterator[str]:
    out = manifest.folder
    for name, file in files_in(out):
        if name in manifest.names:
            yield name
        elif name != MANIFEST and not file.match(".*.draft"):
            raise UsageError(f"{out} holds {name}, which is no part of a handout. Choose an empty folder.")


def _contents(exercises: Sequence[Exercise], folders: Collection[str], lang: str) -> str:
    """The top README: these exercises and those of earlier runs, in teaching order."""
    course = load_course(exercises[0].root)
    names = {exercise.name for exercise in exercises}
    listed = course.outline([name for name in course.names if name in names or name in folders])
    catalog = load_catalog(lang, *(exercise.folder for exercise in listed))
    titles = {exercise.name: catalog.get(exercise.title, exercise.title) for exercise in listed}
    pages = {exercise.name: f"{exercise.name}.ipynb" if exercise.notebook else _README for exercise in listed}
    env = environment(course.root, catalog)
    return render(env, "handout/contents.md.j2", titles=titles, pages=pages, lang=lang)


def require_fit_files(exercise: Exercise) -> None:
    name = exercise.name
    ours = f"{name}.py {name}.ipynb {_README} {_RULES} selfcheck.zip selfcheck-{name}.zip".lower().split()
    for path, file in exercise.supplied.items():
        if not file.is_file():
            raise CourseError(f"{file} is a link to nothing, or no plain file. Mend or remove it.")
        if exercise.notebook and path != f"{name}.ipynb":
            continue  # Its handout has no script, README or pytest.
        if path.lower() in ours:
            raise CourseError(f"{file} has the name of a file that the handout writes. Rename it.")
        if path.endswith(".py") and is_reserved(path.removesuffix(".py")):
            raise CourseError(f"{file} has a name that means something to Python or pytest. Rename it.")
