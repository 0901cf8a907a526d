"""The whole job on a small sample class, made from the course's known solutions."""

from pathlib import Path

from numgrade.course.handout import write_handout
from numgrade.course.model import Course, Exercise
from numgrade.course.solutions import known_solutions
from numgrade.course.stubs import render_module
from numgrade.grading.store import claim
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.files import write_whole


def prepare_demo(course: Course, folder: Path, lang: str) -> Path:
    """Write the handout and the sample class into `folder`, and return where the class is."""
    if not course.names:
        raise UsageError(f"{course.root} has no exercises yet. Add one with numgrade new NAME.")
    first = course.exercises()[0]
    sample = course.demo or {s.name: [f"{first.name}/{s.name}"] for s in known_solutions(first)}
    names = {entry.partition("/")[0] for entries in sample.values() for entry in entries} or {first.name}
    exercises = course.exercises(sorted(names))
    files = {
        f"{student}/{exercise.name}.py": _source(course, exercise, entries)
        for student, entries in sample.items()
        for exercise in exercises
    }
    # Two more that every class has: one who has barely begun, and an upload that was cut off.
    files[f"barely_begun/{exercises[0].name}.py"] = render_module(exercises[0], lang)
    files[f"cut_off_upload/{exercises[0].name}.ipynb"] = '{"cells": [{"cell_type": "code", "sou'
    with claim(folder):
        write_handout(exercises, folder / "handout", lang, "py")
        for name, source in files.items():
            if not (path := folder / "submissions" / name).exists():  # Someone may be trying out a change.
                write_whole(path, source.encode())
    return folder / "submissions"


def _source(course: Course, exercise: Exercise, entries: list[str]) -> str:
    solutions = {f"{exercise.name}/{solution.name}": solution for solution in known_solutions(exercise)}
    for entry in entries:
        if entry.startswith(f"{exercise.name}/"):
            if entry not in solutions:
                raise CourseError.at(
                    course.root / "course.toml", 1, f"[demo] names {entry}, which is no known solution."
                )
            return solutions[entry].source
    return exercise.reference.read_text(encoding="utf-8")
