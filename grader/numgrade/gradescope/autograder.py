"""What the autograder does in Gradescope's container: one submission, to `results.json`."""

import shutil
import sys
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import psutil

from numgrade.course.model import Course, load_course
from numgrade.gradescope.metadata import read_metadata
from numgrade.gradescope.results import ExerciseResult, results_json
from numgrade.gradescope.settings import SETTINGS_FILE, AutograderSettings, measure_pace
from numgrade.grading.lookup import widest, without_work
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work, needs_attention, our_failure, too_much_code
from numgrade.intake.finding_work import find_work
from numgrade.intake.uploads import upload_in
from numgrade.model.limits import MIB, Limits
from numgrade.model.writing import write_whole
from numgrade.render.plain_text import describe
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.preloading import ALL_EXTRAS
from numgrade.sandbox.selftest import require_protections

_FOR_THE_SANDBOX = 300  # MiB: both servers, the pages of one that a child copies, and the libraries' code.
_LEAST_MEMORY = 64  # MiB.
_SLOWEST = 5  # Times the instructor's machine. A longer limit would run into Gradescope's timeout.


def grade_submission(root: Path) -> None:
    """Grade into results.json, which is rewritten after each exercise in case the container is stopped."""
    settings, course = _load(root)
    metadata = read_metadata(root / "submission_metadata.json")
    catalog = course.catalog(settings.options.lang)
    judged: dict[str, ExerciseResult] = {}

    def write() -> None:
        write_whole(root / "results/results.json", results_json(settings, metadata, judged, catalog))

    write()
    with Sandbox(settings.options.confined, hidden=(root,)) as sandbox:
        seed = settings.seed_for(str(metadata.id))
        for name, one in _judge(settings, course, root / "submission", seed, sandbox):
            judged[name] = one
            write()


def grade_references(root: Path) -> None:
    """Grade the references as submissions, at the end of setup.sh. Exits unless they get full marks."""
    settings, course = _load(root)
    with TemporaryDirectory() as folder, Sandbox(settings.options.confined, hidden=(root,)) as sandbox:
        # Its first start builds matplotlib's list of fonts, which the image then keeps.
        print(f"Missing layers of confinement: {sandbox.server(ALL_EXTRAS).layers.missing or 'none'}.")
        for exercise in course.outline([summary.name for summary in settings.exercises]):
            if exercise.notebook:
                make_plan(exercise, course.seed, sandbox=sandbox)  # It refuses a solution that loses points.
                print(f"The solution of {exercise.name} gets full marks.")
            elif exercise.names:  # One with written parts alone has no reference.
                shutil.copy(exercise.reference, folder)
        copied = tuple(one for one in settings.exercises if Path(folder, f"{one.name}.py").exists())
        for name, one in _judge(
            replace(settings, exercises=copied), course, Path(folder), course.seed, sandbox
        ):
            if one.grade.score != one.grade.max_score:
                causes = one.grade.reason or "\n".join(describe(f, {}) for f in one.grade.findings)
                sys.exit(f"The reference of {name} does not get full marks here. {causes}")
            print(f"The reference of {name} gets {one.grade.score:g} of {one.grade.max_score:g}.")


def _load(root: Path) -> tuple[AutograderSettings, Course]:
    settings = msgspec.json.decode((root / "source" / SETTINGS_FILE).read_bytes(), type=AutograderSettings)
    return settings, load_course(root / "source/course")


def _judge(
    settings: AutograderSettings, course: Course, folder: Path, seed: int, sandbox: Sandbox
) -> Iterator[tuple[str, ExerciseResult]]:
    found = None
    for summary in settings.exercises:
        try:
            sandbox.server()  # It starts while the upload is read and the plan is made.
            if found is None:
                exercises = {exercise.name: exercise for exercise in course.outline()}
                upload = upload_in(folder, "", widest(e.limits for e in exercises.values()))
                found = find_work(upload, list(exercises.values()))
            plan = make_plan(exercises[summary.name], seed, sandbox=sandbox)
            if summary.name in found and (work := found[summary.name].work):
                require_protections(sandbox)
                plan = replace(plan, limits=container_limits(plan.limits, settings))
                student_can_fix = bool(too_much_code(work, plan.limits))
                one = ExerciseResult(grade_work(plan, work, sandbox), work.file, student_can_fix)
            else:
                one = ExerciseResult(without_work(plan, found.get(summary.name)), student_can_fix=True)
        except Exception as error:
            traceback.print_exc()  # For the staff.
            one = ExerciseResult(needs_attention(summary.points, our_failure(error)))
        yield summary.name, one


def container_limits(limits: Limits, settings: AutograderSettings) -> Limits:
    """Less memory, so that greedy work meets our limit before the container's, and more time on a slower CPU."""
    memory = psutil.Process().memory_info()
    room = settings.options.memory_mib - _FOR_THE_SANDBOX - (memory.rss - memory.shared) // MIB
    slower = min(max(round(measure_pace() / settings.pace, 1), 1), _SLOWEST)
    return replace(
        limits,
        memory_mib=min(limits.memory_mib, max(room // 32 * 32, _LEAST_MEMORY)),
        cpu_seconds=limits.cpu_seconds * slower,
        answer_seconds=limits.answer_seconds * slower,
        total_cpu_seconds=limits.total_cpu_seconds * slower,
    )


if __name__ == "__main__":
    (grade_references if "--references" in sys.argv else grade_submission)(Path(sys.argv[1]).resolve())
