"""Gradescope: its export of an assignment's submissions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from numgrade.intake.entries import Entry
from numgrade.intake.uploads import Part, by_attempt
from numgrade.model.errors import Unreadable, UsageError
from numgrade.model.people import Person, Stamp

_METADATA = "submission_metadata.yml"
_LARGEST_MIB = 200  # It holds the autograder's output for every attempt.


def parts(entries: Sequence[Entry]) -> list[Part]:
    """Each member of a group gets a copy of its submission."""
    listed = next((entry for entry in entries if entry.name == _METADATA), None)
    submissions = _submissions(listed) if listed else {}
    return by_attempt(
        Part(person, entry, "" if entry.children else entry.name, _stamp(about))
        for entry in entries
        if isinstance(about := submissions.get(entry.name), dict)
        for person in _submitters(about)
    )


def _submissions(metadata: Entry) -> dict[str, Any]:
    import yaml

    try:
        # This loader builds only text, so a student number such as 0123 is not taken for octal.
        submissions = yaml.load(metadata.read(_LARGEST_MIB), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (Unreadable, yaml.YAMLError):
        submissions = None
    if not isinstance(submissions, dict):
        raise UsageError(
            f"{_METADATA} is damaged, and says whose work is whose. Export from Gradescope again."
        )
    return submissions


def _submitters(about: dict[str, Any]) -> Iterator[Person]:
    for submitter in about.get(":submitters") or ():
        if isinstance(submitter, dict):
            name, *keys = (_text(submitter, key) for key in (":name", ":email", ":sid"))
            logins = tuple(filter(None, keys))
            if name or logins:
                yield Person(name or logins[0], "gradescope", "".join(logins[:1]).casefold(), logins=logins)


def _stamp(about: dict[str, Any]) -> Stamp:
    with suppress(ValueError):  # Ruby puts a space before the offset.
        time = _text(about, ":created_at").replace(" ", "T", 1).replace(" ", "")
        return Stamp.at(datetime.fromisoformat(time))
    return Stamp()


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""
