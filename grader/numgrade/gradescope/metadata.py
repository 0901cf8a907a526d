"""What Gradescope says about one attempt."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from numgrade.marks.marking import days_late


@dataclass(frozen=True)
class _Assignment:
    due_date: str | None = None


@dataclass(frozen=True)
class _User:
    name: str | None = None
    email: str | None = None
    assignment: _Assignment | None = None  # With this student's extension, where Gradescope gives it.


@dataclass(frozen=True)
class Metadata:
    id: int | str = field(default_factory=secrets.token_hex)
    created_at: str | None = None
    assignment: _Assignment | None = None
    users: tuple[_User, ...] = ()

    @property
    def days_late(self) -> int:
        """By the time of the upload, so that a rerun is no later. A group has its members' latest deadline."""
        theirs = [user.assignment or self.assignment for user in self.users] or [self.assignment]
        return min(days_late(self.created_at or "", (a and a.due_date) or "") for a in theirs)


def read_metadata(file: Path) -> Metadata:
    """Without it the work is still graded, as on time."""
    try:
        return msgspec.json.decode(file.read_bytes(), type=Metadata)
    except (OSError, msgspec.MsgspecError) as error:
        print(f"{file} could not be read: {error}")
        return Metadata()
