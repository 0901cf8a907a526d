"""What Gradescope says about one attempt."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from numgrade.marks.deadlines import days_late, instant, zone_named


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

    def days_late(self, zone_name: str) -> int | None:
        """By the time of the upload, so that a rerun is no later. None if that time is not known.

        A group has its members' latest deadline.
        """
        zone = zone_named(zone_name)
        if not (uploaded := instant(self.created_at or "", zone)):
            return None
        days = []
        for assignment in [user.assignment or self.assignment for user in self.users] or [self.assignment]:
            if not (due := instant((assignment and assignment.due_date) or "", zone)):
                return 0
            # Gradescope gives only an offset. Where it is the zone's, days follow the zone's changes of clock.
            local = due.astimezone(zone)
            days.append(days_late(uploaded, local if local.utcoffset() == due.utcoffset() else due))
        return min(days)


def read_metadata(file: Path) -> Metadata:
    """Empty metadata if the file cannot be read, so that the work is still graded."""
    try:
        return msgspec.json.decode(file.read_bytes(), type=Metadata)
    except (OSError, msgspec.MsgspecError) as error:
        print(f"{file} could not be read: {error}")
        return Metadata()
