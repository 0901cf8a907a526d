"""The whole job on a small sample class, made from the course's known solutions."""

import base64
import io
import json
import re
from contextlib import chdir
from pathlib import Path

from numgrade.course.handout import write_handout
from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import Solution, known_solutions
from numgrade.course.stubs import notebook_text, render_module
from numgrade.course.templates import environment, render
from numgrade.grading.folder import claim
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.writing import write_whole


def prepare_demo(course: Course, folder: Path, lang: str) -> Path:
    """Write the handout and the sample class into `folder`, and return where the class is."""
    if not course.names:
        raise UsageError(f"{course.root} has no exercises yet. Add one with numgrade new NAME.")
    first = course.exercises()[0]
    sample = (
        course.demo or {s.name: [f"{first.name}/{s.name}"] for s in known_solutions(first)} or {"right": []}
    )
    names = {entry.partition("/")[0] for entries in sample.values() for entry in entries} or {first.name}
    exercises = course.exercises(sorted(names))
    files = dict(
        _handed_in(course, exercise, student, entries, lang)
        for student, entries in sample.items()
        for exercise in exercises
    )
    # Two more that every class has: one who has barely begun, and an upload that was cut off.
    ending, untouched = ("ipynb", notebook_text) if exercises[0].notebook else ("py", render_module)
    files[f"barely_begun/{exercises[0].name}.{ending}"] = untouched(exercises[0], lang)
    files[f"cut_off_upload/{exercises[0].name}.ipynb"] = '{"cells": [{"cell_type": "code", "sou'
    files = {f"submissions/{name}": text for name, text in files.items()} | _samples()
    with claim(folder):
        write_handout(exercises, folder / "handout", lang, "py")
        for name, source in files.items():
            if not (path := folder / name).exists():  # Someone may be trying out a change.
                write_whole(path, source.encode())
    return folder / "submissions"


def _samples() -> dict[str, str]:
    """Files to try `import` and `leaks` on: an nbgrader notebook with two students' copies, and a leaky study."""
    env = environment(BUNDLED, {})
    source = render(env, "new/notebook/source.ipynb.j2", title="Homework 3")
    return {
        "samples/hw3.ipynb": source,
        "samples/class/right/hw3.ipynb": source,
        "samples/class/swapped/hw3.ipynb": source.replace("[np.ones(len(x)), x]", "[x, np.ones(len(x))]"),
        "samples/study.py": render(env, "demo/study.py.j2"),
    }


def _handed_in(
    course: Course, exercise: Exercise, student: str, entries: list[str], lang: str
) -> tuple[str, str]:
    """A file's path and text. It is a notebook where the student has written answers."""
    solution = _solution(course, exercise, entries)
    if exercise.notebook:
        return f"{student}/{exercise.name}.ipynb", _solved(
            exercise, dict(solution.answers if solution else ())
        )
    source = solution.source if solution else exercise.reference.read_text(encoding="utf-8")
    answers = [entry.split("/")[1:] for entry in entries if re.fullmatch(f"{exercise.name}/.+/.+", entry)]
    if not answers:
        return f"{student}/{exercise.name}.py", source
    notebook = json.loads(notebook_text(exercise, lang))
    first, *others = [cell for cell in notebook["cells"] if cell["id"].startswith("stub-")]
    cells = notebook["cells"] = [cell for cell in notebook["cells"] if cell not in others]
    first["source"] = source
    for part, name in answers:
        text = exercise.folder / "answers" / part / f"{name}.{lang}.md"
        if part not in exercise.written or not text.is_file():
            raise CourseError.at(
                course.root / "course.toml", 1, f"[demo] names an answer that is not in {text}."
            )
        at = [cell["id"] for cell in cells].index(f"written-{part}")
        cells[at]["source"] = text.read_text(encoding="utf-8")
        if (script := text.with_name(f"{name}.py")).is_file():
            plot = script.read_text(encoding="utf-8")
            outputs = [
                {"output_type": "display_data", "metadata": {}, "data": _drawn(exercise, source + plot)}
            ]
            cells.insert(at + 1, first | {"id": f"plot-{part}", "source": plot, "outputs": outputs})
    return f"{student}/{exercise.name}.ipynb", json.dumps(notebook, ensure_ascii=False, indent=1)


def _drawn(exercise: Exercise, code: str) -> dict[str, str]:
    """The figure that this code of the course's own draws, as a notebook saves it."""
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    with chdir(exercise.files or exercise.folder):
        exec(code, {})
    plt.savefig(picture := io.BytesIO(), format="png", bbox_inches="tight")
    plt.close()
    return {"image/png": base64.b64encode(picture.getvalue()).decode()}


def _solved(exercise: Exercise, answers: dict[str, str]) -> str:
    """A notebook exercise with these answers, by the names of their cells, and else with its own solutions."""
    assert exercise.notebook
    cells: list[dict[str, object]] = []
    for cell in exercise.notebook.cells:
        cells.append({"cell_type": cell.saved.kind, "metadata": {}, "source": cell.text_with(answers)})
        cells[-1] |= {"execution_count": None, "outputs": []} if cell.is_code else {}
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def _solution(course: Course, exercise: Exercise, entries: list[str]) -> Solution | None:
    """The known solution that an entry EXERCISE/NAME names, or None if there is no such entry."""
    solutions = {f"{exercise.name}/{solution.name}": solution for solution in known_solutions(exercise)}
    entry = next((entry for entry in entries if re.fullmatch(f"{exercise.name}/[^/]+", entry)), None)
    if entry and entry not in solutions:
        raise CourseError.at(
            course.root / "course.toml", 1, f"[demo] names {entry}, which is no known solution."
        )
    return solutions[entry] if entry else None
