"""The pictures and documents that were handed in beside the work, and that a written answer stands for."""

import base64
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass

from numgrade.grading.kept_files import as_part, kept_files
from numgrade.grading.store import Store
from numgrade.intake.contents import list_files
from numgrade.intake.uploads import Upload
from numgrade.intake.written import stand_in
from numgrade.marks.book import Student
from numgrade.model.errors import Unreadable
from numgrade.model.limits import Limits
from numgrade.reports.safe_html import PICTURE

STAND_IN = re.compile(r"(?m)^\[(?P<path>.+) (?P<digest>[0-9a-f]{6})\]$")  # As `stand_in` writes it.


@dataclass(frozen=True)
class Attachment:
    stand_in: str  # What the answer's text has in its place.
    name: str
    content: bytes

    @property
    def picture(self) -> str:
        """As a data address. Empty if a browser cannot show it."""
        kind = mimetypes.guess_type(self.name)[0]
        address = f"data:{kind};base64,"
        return address + base64.b64encode(self.content).decode() if PICTURE.fullmatch(address) else ""


def attachments(text: str, student: Student, store: Store) -> list[Attachment]:
    """The files of the student's that the answer `text` names."""
    if not STAND_IN.search(text):
        return []
    kept = [top for each in student.who.hand_ins if each.files for top in kept_files(each.files, store)]
    limits, found = Limits(), {}
    for file in list_files(
        Upload(student.person, tuple(as_part(top, student.person, 0, store) for top in kept), limits)
    ):
        if f"[{file.path} " in text and (mark := stand_in(file)) in text:
            with suppress(Unreadable):
                found[mark] = Attachment(mark, file.name, file.entry.read(limits.archive_mib))
    return list(found.values())
