"""A CSV file of decisions, such as a filled-in answers.csv. It is understood whole, or refused."""

from pathlib import Path

from numgrade.grading.records import digest
from numgrade.marks.adjustments import Adjustment, decide, number
from numgrade.marks.book import Book
from numgrade.marks.decisions import Decision
from numgrade.model.errors import UsageError
from numgrade.render.spreadsheet import Sheet, from_text, points, read_sheet, title_key

_DECIDING = ("score", "excused", "extension", "attempt", "days late")
_COLUMNS = ("student", "exercise", "part", *_DECIDING, "reason", "comment", "answer", "out of", "about")
_YES, _NO = ("yes", "y", "true", "1", "x", "ex", "是"), ("", "no", "n", "false", "0", "否")


def about_cell(answer: str, score: float | None, comment: str) -> str:
    """Ties a row to the words that were read and the mark that they had. The # keeps it from becoming a number."""
    return f"#{answer}:{_state(score, comment)}"


def _state(score: float | None, comment: str) -> str:
    return digest(None if score is None else points(score), comment.split())[:6]


def decide_table(file: Path, book: Book, marker: str = "") -> list[Decision]:
    """All rows or none. A row that decides nothing, as one that is not marked yet, is passed over."""
    sheet = read_sheet(file, title="student")
    if not (sheet.find("student") and sheet.find(*_DECIDING)):
        raise UsageError(f"{file} needs a header with student, exercise, score and reason.")
    decisions = []
    taken: dict[tuple, Adjustment] = {}
    for at, row in sheet.body.items():
        try:
            cells = _cells(row, sheet)
            if (asked := _adjustment(cells, file, marker)) and _is_news(asked, cells, book):
                meant, timing = book.find(asked.student), (bool(asked.extension), asked.days_late is None)
                if (subject := (meant, asked.exercise, asked.part, timing)) not in taken:
                    decisions += decide(asked, book)
                if taken.setdefault(subject, asked) != asked:
                    raise UsageError("An earlier row decides this otherwise. Keep one of the two.")
        except UsageError as error:
            raise UsageError(f"{file}, row {at + 1}: {error} Nothing was entered.") from None
    return decisions


def _cells(row: list[str], sheet: Sheet) -> dict[str, str]:
    cells = dict.fromkeys(_COLUMNS, "")
    for at, cell in enumerate(row):
        title = title_key(sheet.header[at]) if at < len(sheet.header) else ""
        if not cell:
            continue
        if not title:
            raise UsageError(
                f'"{cell[:40]}" stands under no column. Put quotes around a cell with a comma in it.'
            )
        if title not in cells:
            raise UsageError(f'The column "{sheet.header[at]}" is none of: {", ".join(_COLUMNS)}.')
        if cells[title]:
            raise UsageError(f'There are two columns "{title}".')
        cells[title] = from_text(cell)
    return cells


def _adjustment(cells: dict[str, str], file: Path, marker: str) -> Adjustment | None:
    if cells["excused"].casefold() not in (*_YES, *_NO):
        raise UsageError(f'Write yes or no under excused, not "{cells["excused"]}".')
    is_ex = cells["score"].upper() == "EX"
    excused, reason = (
        is_ex or cells["excused"].casefold() in _YES,
        f"{cells['reason']} {cells['comment']}".strip(),
    )
    if not (excused or any(cells[title] for title in _DECIDING if title != "excused")):
        if reason and not cells["about"].endswith(_state(None, reason)):
            raise UsageError("It has a comment but no score.")
        return None
    if not cells["student"]:
        raise UsageError("It names no student.")
    if (days := number(cells["days late"]) if cells["days late"] else None) and not days.is_integer():
        raise UsageError("Give the days late as a whole number.")
    return Adjustment(
        cells["student"],
        cells["exercise"],
        cells["part"],
        score=number(cells["score"]) if cells["score"] and not is_ex else None,
        excused=excused,
        extension=cells["extension"],
        attempt=cells["attempt"],
        days_late=None if days is None else int(days),
        reason=reason,
        about=cells["about"].removeprefix("#").partition(":")[0],
        table=str(file.resolve()),
        marker=marker,
    )


def _is_news(asked: Adjustment, cells: dict[str, str], book: Book) -> bool:
    """False for a row of answers.csv that is as we wrote it. Raises UsageError where the copy is out of date."""
    had, typed = cells["about"].partition(":")[2], _state(asked.score, asked.reason)
    if had == typed:
        return False
    exercise = book.exercises.get(asked.exercise or next(iter(book.exercises), ""))
    part = exercise and exercise.written.get(asked.part)
    most = part.points if part else exercise.max_score if exercise and not asked.part else None
    if cells["out of"] and most is not None and number(cells["out of"]) != most:
        raise UsageError(f"It is marked out of {cells['out of']}, but is now worth {points(most)}.")
    for member in book.members(book.find(asked.student)) if had else ():
        subject = asked.exercise, asked.part, asked.about
        given = [d for d in member.decisions if (d.exercise, d.part, d.about) == subject]
        marks = member.marks[asked.exercise].written if given else ()
        now = next((mark for mark in marks if (mark.part, mark.answer) == subject[1:]), None)
        if (
            now
            and (given[-1].table, given[-1].marker) != (asked.table, asked.marker)
            and _state(now.score, now.comment) not in (had, typed)
        ):
            raise UsageError(
                f"{asked.student} has been given {points(now.score or 0)} since this copy was made. "
                "To keep that, delete this row. To overrule it, empty the row's cell under about."
            )
    return True
