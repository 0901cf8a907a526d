"""Our part in `nbgrader export`, which would otherwise write 0.0 for work that has no score yet."""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from nbgrader.api import Assignment, Grade, Gradebook, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin, ExportPlugin
from traitlets import Type

from numgrade.nbgrader.gradebook import is_ours, is_unscored, late_penalty
from numgrade.nbgrader.resubmissions import not_autograded

Unscored = tuple[Assignment, str, datetime | None]  # With the student's id, and when they handed in.


class NumgradeExport(ExportPlugin):
    plugin_class = Type(CsvExportPlugin, klass=ExportPlugin, help="The plugin that writes the file.").tag(
        config=True
    )

    def export(self, gradebook: Gradebook) -> None:
        plugin = self.plugin_class(parent=self.parent)
        unscored = list(_unscored(gradebook, plugin, self.parent.coursedir))
        for assignment, student, _ in unscored:
            self.log.warning(
                "%s needs a manual grade in %s, or has work that was not autograded.",
                student,
                assignment.name,
            )
        for notebook in (
            gradebook.db.query(SubmittedNotebook).join(Grade).filter(Grade.manual_score.isnot(None))
        ):
            notebook.late_submission_penalty = late_penalty(notebook, self.config)
        gradebook.db.commit()
        if not unscored:
            plugin.export(gradebook)
        elif self.plugin_class is CsvExportPlugin:
            _export_with_blanks(gradebook, plugin, unscored)
        else:
            raise SystemExit(
                f"Nothing was exported, since {self.plugin_class.__name__} would count those scores as 0. "
                "Enter them in the formgrader, or choose other work with --assignment or --student."
            )


def _unscored(gradebook: Gradebook, plugin: ExportPlugin, layout: CourseDirectory) -> Iterator[Unscored]:
    """Work with a cell that has no score in a notebook of ours, and work that was collected and not autograded."""
    for assignment in gradebook.assignments:
        is_wanted = not plugin.assignment or assignment.name in map(str, plugin.assignment)
        if is_wanted and any(map(is_ours, assignment.notebooks)):
            times = {submission.student_id: submission.timestamp for submission in assignment.submissions}
            students = not_autograded(layout, assignment.name, assignment.submissions)
            students |= {
                notebook.student.id
                for ours in filter(is_ours, assignment.notebooks)
                for notebook in ours.submissions
                if any(map(is_unscored, notebook.grades))
            }
            for student in sorted(students):
                if not plugin.student or student in map(str, plugin.student):
                    yield assignment, student, times.get(student)


def _export_with_blanks(gradebook: Gradebook, plugin: CsvExportPlugin, unscored: list[Unscored]) -> None:
    destination = Path(plugin.to or "grades.csv")
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, destination.name)
        plugin.to = str(draft)
        plugin.export(gradebook)
        rows = draft.read_text(encoding="locale").split("\n")
    # nbgrader quotes nothing, so a comma in a name shifts the middle fields. The outer ones are safe.
    starts = tuple(
        f"{a.name},{a.duedate or ''},{timestamp or ''},{student}," for a, student, timestamp in unscored
    )
    destination.write_text(
        "\n".join(_blank(r) if r.startswith(starts) else r for r in rows), encoding="locale"
    )
    plugin.log.info("Wrote %s, with those scores left blank", destination)


def _blank(row: str) -> str:
    head, _raw_score, _penalty, _score, max_score = row.rsplit(",", 4)
    return f"{head},,,,{max_score}"
