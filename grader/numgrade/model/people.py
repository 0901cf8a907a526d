"""Who handed work in, and when."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """A student or a group. Where there is an id, it tells who this is, and the name is only a label."""

    name: str
    system: str = ""  # The LMS that gave the id, such as "canvas".
    lms_id: str = ""
    group: bool = False  # The id is a group's, and so may equal some student's.
    logins: tuple[str, ...] = ()  # User names, student numbers and e-mail addresses.


@dataclass(frozen=True)
class Stamp:
    """What a download says of one attempt. Each field is empty where it says nothing."""

    time: str = ""  # ISO 8601, with an offset only where the download gives one.
    rank: int = 0  # Higher for a later attempt of the same person, in any download.
    late: bool | None = None
    attachment: str = ""  # The LMS's id of the uploaded file, which returned feedback must name.
