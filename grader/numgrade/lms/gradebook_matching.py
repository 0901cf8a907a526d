"""Which row of a gradebook is which student. A doubtful match is none: it could give away a grade."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from numgrade.lms.gradebook_layouts import Person


def match_students(lms_ids: Mapping[str, str], people: Sequence[Person]) -> dict[str, Person]:
    """`lms_ids` has each student's id, or "". The id counts first, then a login or e-mail, then the name."""
    by_id = _index(people, lambda person: [person.lms_id])
    by_login = _index(people, _logins)
    by_name = _index(people, _spellings)
    with_id = {}
    for student, lms_id in lms_ids.items():
        # A Moodle group's number can be some other participant's too. Then the name says otherwise.
        named = by_login.get(student.casefold(), set()) | by_name.get("".join(_words(student)), set())
        if lms_id in by_id and (not named or named & by_id[lms_id]):
            with_id[student] = by_id[lms_id]
    # Where the ids are this gradebook's, one that is absent has left the course, and may have a namesake.
    others = [student for student, lms_id in lms_ids.items() if not (with_id and lms_id)]
    matched: dict[str, Person] = {}
    for candidates in (
        with_id,
        {student: by_login.get(student.casefold(), set()) for student in others},
        {student: by_name.get("".join(_words(student)), set()) for student in others},
    ):
        open_ones = {student: found for student, found in candidates.items() if student not in matched}
        claims = Counter([*matched.values(), *(person for found in open_ones.values() for person in found)])
        for student, found in open_ones.items():
            if len(found) == 1 and claims[person := next(iter(found))] == 1:
                matched[student] = person
    return matched


def _index(people: Sequence[Person], keys: Callable[[Person], Iterable[str]]) -> dict[str, set[Person]]:
    index: dict[str, set[Person]] = {}
    for person in people:
        for key in filter(None, keys(person)):
            index.setdefault(key, set()).add(person)
    return index


def _logins(person: Person) -> list[str]:
    logins = [login.casefold() for login in person.logins]
    return logins + [login.partition("@")[0] for login in logins]


def _spellings(person: Person) -> list[str]:
    """With the family name first or last, and nothing between the words."""
    words = _words(person.name)[:10]
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def _words(name: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(r"[^\W_]+", plain)
