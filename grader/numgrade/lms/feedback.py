"""The feedback for a whole class, as the one zip file that an LMS takes."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from numgrade.lms.export import Export
from numgrade.marks.book import Book, Student
from numgrade.marks.matching import group_names, joined
from numgrade.model.errors import UsageError
from numgrade.model.messages import printable
from numgrade.model.people import Person

# Pictures, the student's notebook, and links to it. No student's text can hold these tags.
_NOT_AS_TEXT = re.compile(r'<svg\b.*?</svg>|<details\b.*?</details>|<p class="to-cell">.*?</p>', re.S)
_CODE_LINE = re.compile(r'<(?P<tag>span|mark) data-line="(?P<number>\d+)"[^>]*>')


@dataclass(frozen=True)
class Feedback:
    content: bytes
    pages: int
    left_out: list[str]  # The LMS has no way to take theirs.

    def lines(self) -> list[str]:
        lines = [f"Packed {self.pages} of the feedback pages."]
        if self.left_out:
            lines.append(f"Not packed, so send their pages by hand: {'; '.join(self.left_out)}")
        return [printable(line) for line in lines]


def pack_feedback(export: Export, book: Book, out: Path) -> Feedback:
    """For those who got a score: the page of someone whose work is open would have to be sent twice."""
    if not (name_for := export.book.feedback_name):
        raise UsageError(
            f"{export.book.system} takes no zip file of feedback that we know of. "
            f"Leave out --feedback, and send the pages in {out / 'feedback'} by hand."
        )
    rows = list(export.book.people.values())
    groups = group_names(rows)
    members: dict[Person, list[Student]] = defaultdict(list)
    for member in book.students:
        for group in member.who.groups:
            members[group].append(member)
    in_groups = any(joined(s.person.name) in groups for s in book.records.hand_ins)
    readers: dict[str, list[Student]] = defaultdict(list)
    for row, total in export.filled.items():
        if (student := total.student) and student.who.hand_ins and not total.excused:
            latest = max(student.who.hand_ins, key=lambda each: (each.stamp.rank, bool(each.person.lms_id)))
            # In a group assignment, a member's own number could be read as a group's.
            is_odd = in_groups and joined(latest.person.name) not in groups
            is_safe = not is_odd and _may_all_read(student, latest.person, members.get(latest.person, []))
            readers[name_for(row, latest, rows) if is_safe else ""].append(student)
    files, left_out = {}, []
    for name, students in readers.items():
        form = _FORMS.get(PurePosixPath(name).suffix.lower())
        if form:
            files[name] = form((out / students[0].page).read_text(encoding="utf-8"))
        else:
            left_out += [student.label for student in students]
    return Feedback(_zipped(files), len(files), list(dict.fromkeys(left_out)))


def _may_all_read(student: Student, sender: Person, members: list[Student]) -> bool:
    """A file that answers a group's upload reaches all of it, so the page may hold nothing of one member's own."""
    if members:
        is_groups = all(
            mark.attempt.person in student.who.groups for mark in student.marks.values() if mark.attempt
        )
        return is_groups and all(member.marks == student.marks for member in members)
    # With no roster, a second name under one id may be a group's.
    authors = (mark.attempt.person for mark in student.marks.values() if mark.attempt)
    return (
        all(author.name == sender.name for author in authors if author.lms_id == sender.lms_id)
        and not student.who.groups
    )


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _as_text(page: str) -> str:
    """From the page itself, so that both always say the same. The student's own notebook is left out."""
    from html2text import HTML2Text

    reader = HTML2Text(bodywidth=0)
    reader.ignore_links = reader.ignore_emphasis = reader.unicode_snob = True
    page = _CODE_LINE.sub(_line_number, _NOT_AS_TEXT.sub("", page))
    return re.sub(r"\s*\n\s*\n", "\n\n", reader.handle(page)).strip() + "\n"


def _line_number(line: re.Match[str]) -> str:
    """The page leaves the number and the highlight to its style sheet."""
    return f"\n{'>' if line['tag'] == 'mark' else ' '} {line['number']:>4}  "


def _as_script(page: str) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in _as_text(page).splitlines()).encode()


def _as_notebook(page: str) -> bytes:
    """Indented, so that Markdown shows a student's text as text."""
    source = [f"    {line}\n" for line in _as_text(page).splitlines()]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": source}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


# A page in each type of file that it may be shown as.
_FORMS: dict[str, Callable[[str], bytes]] = {
    ".html": str.encode,
    ".py": _as_script,
    ".ipynb": _as_notebook,
    ".txt": lambda page: _as_text(page).encode(),
    ".zip": lambda page: _zipped({"feedback.html": page.encode()}),
}
