"""The command that sends grades and feedback back."""

from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import Names
from numgrade.model.errors import UsageError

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
    course: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Fill the totals into a gradebook of Canvas, Moodle, Blackboard or Brightspace."""
    from numgrade.grading.store import Store
    from numgrade.lms.export import fill_gradebook, totals_in, write_exports
    from numgrade.marks.book import read_marks

    if feedback and feedback.resolve() == to.resolve():
        raise UsageError("--to and --feedback name the same file. Give each its own.")
    if _is_nbgraders(out) and not Store(out).format:
        from numgrade.nbgrader.totals import read_totals

        if feedback:
            raise UsageError("nbgrader sends its own feedback. Leave out --feedback.")
        assignment, totals = read_totals(out, assignment, names or ())
        topics, receipts = names or [assignment], (out if out.is_dir() else out.parent) / ".numgrade-exports"
    elif assignment:
        raise UsageError(f"{out} is no nbgrader course. Leave out --assignment.")
    else:
        if feedback:
            from numgrade.marks.term import adjust

            adjust(out)  # The pages must show decisions that were typed into their file, too.
        book = read_marks(out)
        topics, receipts = book.counted(names or ()), Store(out).private / "exports"
        totals = totals_in(book, topics)

    filled = fill_gradebook(totals, gradebook, column, topics)
    files, lines, unsent = {to: filled.content} if filled.filled else {}, filled.lines(), False
    if feedback:
        from numgrade.lms.feedback import pack_feedback

        packed = pack_feedback(filled, out)
        files |= {feedback: packed.content} if packed.pages else {}
        lines, unsent = lines + packed.lines(), bool(packed.left_out)
    write_exports(files, gradebook, receipts)
    last = f"Upload {' and '.join(map(str, files))}." if files else f"{to} was not written."
    print(*lines, last, sep="\n")
    raise typer.Exit(int(filled.needs_a_person or unsent))


def _is_nbgraders(path: Path) -> bool:
    marks = ("gradebook.db", "nbgrader_config.py")
    return (path.is_file() and path.suffix == ".db") or any((path / name).is_file() for name in marks)
