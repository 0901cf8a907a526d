"""The command that sends grades and feedback back."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numgrade.cli.options import Names
from numgrade.model.errors import UsageError

if TYPE_CHECKING:
    from numgrade.lms.export import Export

app = typer.Typer()


@app.command()
def export(
    out: Annotated[Path, typer.Argument(help="The --out folder of numgrade grade, or an nbgrader course.")],
    gradebook: Annotated[Path, typer.Argument(help="The CSV file that you downloaded from your LMS.")],
    to: Annotated[Path, typer.Option(metavar="FILE", help="Where the filled copy goes.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment's column, if there are several.")
    ] = None,
    names: Names = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Also pack the feedback, for Moodle or Canvas.")
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="ID", help="nbgrader's assignment, if there are several.")
    ] = None,
) -> None:
    """Fill the totals into a gradebook of Canvas, Moodle, Blackboard or Brightspace."""
    from numgrade.grading.folder import has_results

    if feedback and feedback.resolve() == to.resolve():
        raise UsageError("--to and --feedback name the same file. Give each its own.")
    request = _Export(out, gradebook, to, column, names or [])
    if _is_nbgraders(out) and not has_results(out):
        if feedback:
            raise UsageError("nbgrader sends its own feedback. Leave out --feedback.")
        raise typer.Exit(request.from_nbgrader(assignment))
    if assignment:
        raise UsageError(f"{out} is no nbgrader course. Leave out --assignment.")
    raise typer.Exit(request.from_results(feedback))


@dataclass(frozen=True)
class _Export:
    """Its methods return the exit status."""

    out: Path
    gradebook: Path
    to: Path
    column: str | None
    names: list[str]

    def from_nbgrader(self, assignment: str | None) -> int:
        from numgrade.lms.export import fill_gradebook
        from numgrade.nbgrader.totals import read_totals

        assignment, totals = read_totals(self.out, assignment, self.names)
        filled = fill_gradebook(totals, self.gradebook, self.column, self.names or [assignment])
        self._write(filled, {}, (self.out if self.out.is_dir() else self.out.parent) / ".numgrade-exports")
        return int(filled.needs_a_person)

    def from_results(self, feedback: Path | None) -> int:
        from numgrade.cli.terminal import print_changes, print_questions
        from numgrade.grading.store import Store
        from numgrade.lms.export import fill_gradebook, totals_in
        from numgrade.lms.feedback import pack_feedback
        from numgrade.marks.open_questions import open_questions
        from numgrade.workflow.adjust import adjust

        # A person may have edited decisions.toml or a table since the last command.
        summary = adjust(self.out)
        print_changes(summary.changes)
        book = summary.book
        topics = book.counted(self.names)
        if not all(asked.marks for asked in open_questions(book, self.out, topics)):
            print(f"{self.to} was not written.")
            return print_questions(book, self.out, topics)

        filled = fill_gradebook(totals_in(book, topics), self.gradebook, self.column, topics, book.policy)
        packed = pack_feedback(filled, book, self.out) if feedback else None
        others = {feedback: packed.content} if feedback and packed and packed.pages else {}
        self._write(filled, others, Store(self.out).private / "exports", *(packed.lines() if packed else ()))
        status = print_questions(book, self.out, topics)
        return int(status or filled.needs_a_person or bool(packed and packed.left_out))

    def _write(self, filled: "Export", others: dict[Path, bytes], receipts: Path, *lines: str) -> None:
        from numgrade.lms.export import write_exports

        files = ({self.to: filled.content} if filled.filled else {}) | others
        write_exports(files, self.gradebook, receipts)
        last = f"Upload {' and '.join(map(str, files))}." if files else f"{self.to} was not written."
        print(
            *filled.lines(shlex.quote(str(self.out)), shlex.quote(str(self.gradebook))),
            *lines,
            last,
            sep="\n",
        )


def _is_nbgraders(path: Path) -> bool:
    marks = ("gradebook.db", "nbgrader_config.py")
    return (path.is_file() and path.suffix == ".db") or any((path / name).is_file() for name in marks)
