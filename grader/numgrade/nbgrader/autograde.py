"""Our part in `nbgrader autograde`. Other notebooks pass through as they always did.

nbgrader sends each notebook through its exporter twice, with the preprocessors that the course configures:
from submitted/ to sanitise it, then from autograded/ to run and score it. As the exporter, we can leave a
few of them out for our notebooks alone, and need not touch the instructor's lists.
"""

import fnmatch
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from numgrade.intake.finding_work import Found
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.nbgrader.assignment import Assignment, open_assignment
from numgrade.nbgrader.cells import exercise_named, exercise_of, grade_id_of, is_test, written_id
from numgrade.nbgrader.gradebook import assignment_names, collected, correct_timestamp, marked_cells, withhold
from numgrade.nbgrader.outputs import cell_outputs
from numgrade.nbgrader.repair import fill_in_answers, repaired
from numgrade.nbgrader.resubmissions import REPLACED, note_graded, outdated_hand_scores, set_aside

# `repaired` does the work of these, and also on notebooks that make them fail.
_REPLACED = (stock.ClearOutput, stock.DeduplicateIds, stock.OverwriteKernelspec, stock.OverwriteCells)


class AutogradeExporter(NotebookExporter):
    """nbgrader makes one for each run of `autograde`, so the plans and the sandbox last as long."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self._layout: CourseDirectory = parent.coursedir
        self._notebooks: dict[str, dict[str, list[NotebookNode]]] = {}
        self._assignments: dict[str, Assignment] = {}
        self._submission = Path()  # The folder of the student at hand, and what was found in it.
        self._found: dict[str, Found] | None = None
        self._unscored: set[str] = set()
        self._opened = ExitStack()
        # nbgrader has no hook for the end of a run, and its formgrader lives on after each.
        parent.convert_notebooks = partial(self._run, parent.convert_notebooks)

    def _run(self, convert_notebooks: Callable[[], None]) -> None:
        # nbgrader's own warning shows once in a stock run. Grading resets Python's memory of having shown it.
        warnings.filterwarnings("ignore", r"Object of type <Submitted\w+> not in session")
        try:
            self._set_outdated_scores_aside()
            self._add_work_without_a_notebook()
            convert_notebooks()
        finally:
            self._opened.close()
            # Once more, since nbgrader logs a dozen lines for each student.
            if students := ", ".join(sorted(self._unscored)):
                self.log.error("Left without a score, for the reasons above: %s", students)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        names = resources["nbgrader"]
        if self._submission != self._submitted(names):
            self._submission, self._found = self._submitted(names), None
        marked = self._our_notebooks(names["assignment"]).get(names["notebook"])
        if marked is None:
            return super().from_filename(filename, resources, **options)
        self._preprocessors = [p for p in self._preprocessors if not isinstance(p, NotebookClient)]
        if Path(filename).parent != self._submission:
            self._grade_before_saving()
            return super().from_filename(filename, resources, **options)
        try:
            stamp, zone = self._submission / "timestamp.txt", self.config.Exchange.get("timezone", "UTC")
            correct_timestamp(names["db_url"], names["assignment"], names["student"], stamp, zone)
            catalog = self._assignment(names["assignment"]).catalog
        except UsageError as error:
            for cell in filter(is_test, marked):
                self._withhold(names, grade_id_of(cell), str(error))
            # nbgrader then exits with 1, and its next run tries this student again.
            raise
        self._preprocessors = [p for p in self._preprocessors if type(p) not in _REPLACED]
        resources["metadata"] = {"name": names["notebook"], "path": str(Path(filename).parent)}
        notebook = repaired(self._renamed_notebook(Path(filename), marked, names), marked, catalog)
        text, resources = self.from_notebook_node(notebook, resources)
        return text.encode(errors="replace").decode(), resources  # JSON can hold lone surrogates.

    def _grade_before_saving(self) -> None:
        """Nothing may come between our outputs and their scoring: a cell without any gets full marks."""
        steps = self._preprocessors
        at = next((i for i, step in enumerate(steps) if isinstance(step, stock.SaveAutoGrades)), None)
        if at is None:
            raise UsageError(
                "numgrade needs SaveAutoGrades in Autograde.autograde_preprocessors. Put it back."
            )
        steps[at] = self._grading(steps[at])

    def _grading(self, save: Callable) -> Callable:
        def grade_and_save(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
            unscored = self._grade(notebook, resources["nbgrader"])
            for cell in unscored:
                cell.metadata.nbgrader.grade = False
            notebook, resources = save(notebook, resources)
            for cell in unscored:
                cell.metadata.nbgrader.grade = True
            note_graded(self._layout, resources["nbgrader"]["assignment"], resources["nbgrader"]["student"])
            return notebook, resources

        return grade_and_save

    def _grade(self, notebook: NotebookNode, names: dict[str, str]) -> list[NotebookNode]:
        """Fill in the outputs of our test cells. Returns those that are left without a score."""
        assignment, found = self._assignment(names["assignment"]), self._work(names)
        grades: dict[str, Grade] = {}
        for name in filter(None, map(exercise_of, notebook.cells)):
            grades |= assignment.grades(name, one := found.get(name))
            written, exercise = one.work.written if one and one.work else {}, assignment.exercise(name)
            fill_in_answers(notebook, {written_id(exercise, part): text for part, text in written.items()})
        unscored = []
        for cell in filter(is_test, notebook.cells):
            grade, points = grades[grade_id_of(cell)], cell.metadata.nbgrader.points
            cell.outputs = cell_outputs(grade, points, assignment.catalog, assignment.templates)
            if grade.score is None:
                self._withhold(names, grade_id_of(cell), str(grade.reason))
                unscored.append(cell)
        return unscored

    def _work(self, names: dict[str, str]) -> dict[str, Found]:
        if self._found is None:
            self._found = self._assignment(names["assignment"]).find(names["student"], self._submission)
        return self._found

    def _set_outdated_scores_aside(self) -> None:
        """Before nbgrader begins, since it deletes the earlier work and forgets that there was any."""
        layout = self._layout
        with Gradebook(layout.db_url) as gradebook:
            submissions = [
                submission
                for assignment in gradebook.assignments
                if fnmatch.fnmatch(assignment.name, layout.assignment_id)
                for submission in assignment.submissions
                if fnmatch.fnmatch(submission.student_id, layout.student_id)
            ]
            for grade in [g for submission in submissions for g in outdated_hand_scores(layout, submission)]:
                told = "%s handed in new work, so the %g given by hand for %s has moved to %s."
                self.log.warning(told, grade.student.id, grade.manual_score, grade.name, REPLACED)
                set_aside(grade, layout)
            gradebook.db.commit()

    def _add_work_without_a_notebook(self) -> None:
        """nbgrader gives 0 for a notebook that is not there under its name, though another file has the work."""
        layout, due = self._layout, self.parent.assignments  # type: ignore[union-attr]
        for assignment in fnmatch.filter(assignment_names(layout.db_url), layout.assignment_id):
            folders = collected(layout, assignment)
            for name, marked in self._our_notebooks(assignment).items():
                for student in fnmatch.filter(folders, layout.student_id):
                    file = folders[student] / f"{name}.ipynb"
                    if not file.exists() and fnmatch.fnmatch(name, layout.notebook_id):
                        found = self._assignment(assignment).find(student, file.parent)
                        if found.keys() & map(exercise_of, marked):
                            due.setdefault(str(file.parent), []).append(str(file))

    def _renamed_notebook(self, file: Path, marked: list[NotebookNode], names: dict[str, str]) -> Path:
        """A notebook that was renamed is still the one to show."""
        found = {} if file.exists() else self._work(names)
        works = [found[exercise].work for exercise in map(exercise_of, marked) if exercise in found]
        return next((file.parent / work.file for work in works if work), file)

    def _withhold(self, names: dict[str, str], cell: str, reason: str) -> None:
        withhold(names["db_url"], names["assignment"], names["notebook"], names["student"], cell)
        self._unscored.add(names["student"])
        told = "%s needs attention in %s, and has no score: %s"
        self.log.error(told, names["student"], exercise_named(cell) or cell, reason)

    def _submitted(self, names: dict[str, str]) -> Path:
        step = self._layout.submitted_directory
        return Path(self._layout.format_path(step, names["student"], names["assignment"]))

    def _our_notebooks(self, assignment: str) -> dict[str, list[NotebookNode]]:
        if assignment not in self._notebooks:
            notebooks = marked_cells(self._layout.db_url, assignment)
            clear = stock.ClearHiddenTests(config=self.config)
            for cell in (cell for cells in notebooks.values() for cell in cells if is_test(cell)):
                clear.preprocess_cell(cell, {}, 0)
            self._notebooks[assignment] = notebooks
        return self._notebooks[assignment]

    def _assignment(self, name: str) -> Assignment:
        if name not in self._assignments:
            opened = open_assignment(self._layout, name, self._our_notebooks(name))
            self._assignments[name] = self._opened.enter_context(opened)
        return self._assignments[name]
