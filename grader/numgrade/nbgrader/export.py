"""Our part in `nbgrader export`, which would otherwise write 0.0 for work that has no score yet."""

import tempfile
from pathlib import Path

from nbgrader.api import Grade, Gradebook, GradeCell, SubmittedAssignment
from nbgrader.plugins import CsvExportPlugin, ExportPlugin
from traitlets import Type

from numgrade.nbgrader.cells import WRITTEN, grade_id


class NumgradeExport(ExportPlugin):
    plugin_class = Type(CsvExportPlugin, klass=ExportPlugin, help="The plugin that writes the file.").tag(
        config=True
    )

    def export(self, gradebook: Gradebook) -> None:
        plugin = self.plugin_class(parent=self.parent)
        unscored = _unscored(gradebook, plugin)
        for submission in unscored:
            self.log.warning("%s needs a manual grade in %s.", submission.student.id, submission.name)
        if not unscored:
            plugin.export(gradebook)
        elif self.plugin_class is CsvExportPlugin:
            _export_with_blanks(gradebook, plugin, unscored)
        else:
            raise SystemExit(
                f"Nothing was exported, since {self.plugin_class.__name__} would count those scores as 0. "
                "Enter them in the formgrader, or choose other work with --assignment or --student."
            )


def _unscored(gradebook: Gradebook, plugin: ExportPlugin) -> list[SubmittedAssignment]:
    grades = (
        gradebook.db.query(Grade)
        .join(GradeCell, GradeCell.id == Grade.cell_id)
        .filter(
            GradeCell.name.startswith(grade_id("")) | GradeCell.name.startswith(WRITTEN, autoescape=True),
            Grade.auto_score.is_(None),
            Grade.manual_score.is_(None),
        )
    )
    return [
        submission
        for submission in dict.fromkeys(grade.assignment for grade in grades)
        if (not plugin.assignment or submission.name in map(str, plugin.assignment))
        and (not plugin.student or submission.student.id in map(str, plugin.student))
    ]


def _export_with_blanks(
    gradebook: Gradebook, plugin: CsvExportPlugin, unscored: list[SubmittedAssignment]
) -> None:
    destination = Path(plugin.to or "grades.csv")
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, destination.name)
        plugin.to = str(draft)
        plugin.export(gradebook)
        rows = draft.read_text(encoding="locale").split("\n")
    # nbgrader quotes nothing, so a comma in a name shifts the middle fields. The outer ones are safe.
    starts = tuple(
        f"{s.name},{s.assignment.duedate or ''},{s.timestamp or ''},{s.student.id}," for s in unscored
    )
    destination.write_text(
        "\n".join(_blank(r) if r.startswith(starts) else r for r in rows), encoding="locale"
    )
    plugin.log.info("Wrote %s, with those scores left blank", destination)


def _blank(row: str) -> str:
    head, _raw_score, _penalty, _score, max_score = row.rsplit(",", 4)
    return f"{head},,,,{max_score}"
