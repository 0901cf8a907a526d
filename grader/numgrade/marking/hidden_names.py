"""What stands in place of a student's name while names are hidden."""

import re
from pathlib import PurePosixPath

from numgrade.marking.files import STAND_IN
from numgrade.model.messages import Message


def unnamed(text: str | Message) -> str | Message:
    """An answer or a message without the names of students, or of files, which an LMS names after them."""
    if isinstance(text, str):
        return STAND_IN.sub(_unnamed_stand_in, text)
    return Message(text.text, {key: _unnamed_value(key, value) for key, value in text.values.items()})


def _unnamed_stand_in(found: re.Match[str]) -> str:
    return f"[…{PurePosixPath(found['path']).suffix} {found['digest']}]"


def _unnamed_value(key: str, value: str | Message) -> str | Message:
    if isinstance(value, Message):
        return unnamed(value)
    if key == "file":
        return f"…{PurePosixPath(value).suffix}"
    return "…" if key in ("student", "students") else value
