"""Ordinary test cells that an instructor has added to a source notebook of ours. They too run in the sandbox."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from traitlets.config import Config

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise, files_in
from numgrade.course.notebook.reading import read_source_notebook, with_markers
from numgrade.grading.notebook_plan import notebook_plan
from numgrade.intake.alignment import Release, lined_up
from numgrade.model.errors import UsageError
from numgrade.model.work import Work
from numgrade.source.notebooks import JSON_NOTEBOOK, read_notebook


@dataclass(frozen=True)
class AddedTests:
    plan: Plan
    release: Release

    def lined_up(self, work: Work) -> Work:
        cells = read_notebook(work.original) if JSON_NOTEBOOK.match(work.original) else ()
        return lined_up(work, self.release, cells)


def read_added_tests(
    file: Path, names: Collection[str], exercise: Exercise, config: Config, files: Path
) -> AddedTests:
    """The cells of `file` with these ids. The files that nbgrader releases beside it are copied into `files`."""
    if not file.is_file():
        raise UsageError(f"{file} is gone, and holds test cells. Put it back.")
    solutions, hidden = ClearSolutions(config=config), ClearHiddenTests(config=config)
    markers = {
        solutions.begin_solution_delimeter: "BEGIN SOLUTION",
        solutions.end_solution_delimeter: "END SOLUTION",
        hidden.begin_test_delimeter: "BEGIN HIDDEN TESTS",
        hidden.end_test_delimeter: "END HIDDEN TESTS",
    }
    source = read_source_notebook(file, files, with_markers(file.read_bytes(), markers))
    if lacking := set(names) - {cell.name for cell in source.cells if cell.checks}:
        raise UsageError(
            f"{file} no longer has the test {min(lacking)}. Run nbgrader generate_assignment again."
        )
    source = replace(
        source, cells=tuple(c if c.name in names else replace(c, checks=()) for c in source.cells)
    )
    for name, beside in files_in(file.parent):
        if beside.suffix != ".ipynb":
            (files / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(beside, files / name)
    plan = replace(notebook_plan(replace(exercise, notebook=source)), files=files)
    return AddedTests(plan, Release(source, ({},)))
