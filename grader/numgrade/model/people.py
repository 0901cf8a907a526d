"""Who handed work in, and when."""

from dataclasses import dataclass
from datetime import UTC, datetime

EARLIEST = -1  # The rank of an attempt that every other follows.


@dataclass(frozen=True)
class Person:
    """A student or a group. Where there is an id, it tells who this is, and the name is only a label."""

    name: str
    system: str = ""  # The LMS that gave the id, such as "canvas".
    lms_id: str = ""
    group: bool = False  # Known to be a group. Most downloads do not say, and only a roster tells.
    logins: tuple[str, ...] = ()  # User names, student numbers and e-mail addresses.
    groups: tuple[str, ...] = ()  # Those that a roster puts them in.
    # What Moodle's worksheet says of their work, since its download says nothing.
    draft: bool = False
    days_late: int | None = None


@dataclass(frozen=True)
class Stamp:
    """What a download says of one attempt. Each field is empty where it says nothing."""

    time: str = ""  # ISO 8601, with an offset or a zone only where the download gives one.
    rank: int = 0  # Higher for a later attempt of the same person, in any download.
    late: bool | None = None
    attachment: str = ""  # The LMS's id of the uploaded file, which returned feedback must name.
    file: str = ""  # The name that the student gave that file.

    @classmethod
    def at(cls, time: datetime) -> "Stamp":
        comparable = time.astimezone(UTC) if time.tzinfo else time
        return cls(time.isoformat(), int(f"{comparable:%Y%m%d%H%M%S}"))
