"""Which rows of a roster are whoever handed work in. A doubtful match is none: it could give away a grade."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from numgrade.model.people import Person

# These number groups and students alike, so an id counts only where the name agrees.
SHARED_IDS = ("moodle",)


def match(people: Iterable[Person], roster: Sequence[Person]) -> dict[Person, tuple[Person, ...]]:
    """A student's row, or the rows of a group's members. The id counts first, then a login, then the name."""
    index = _Index(roster)
    groups = {person: index.members(person) for person in people}
    students = [person for person, members in groups.items() if not members and not person.group]
    with_id = {student: rows for student in students if (rows := index.with_id(student))}
    # Where the ids are this roster's, one that is absent has left the course, and may have a namesake.
    known = {s.system for s, rows in with_id.items() if any(row.lms_id == s.lms_id for row in rows)}
    known |= {row.system for row in roster if row.lms_id and row.system not in ("", *SHARED_IDS)}
    others = [student for student in students if not (student.lms_id and student.system in known)]
    matched: dict[Person, Person] = {}
    for candidates in (
        with_id,
        {student: index.with_login(student) for student in others},
        {student: index.with_name(student) for student in others},
    ):
        still_open = {student: rows for student, rows in candidates.items() if student not in matched}
        claims = Counter([*matched.values(), *(row for rows in still_open.values() for row in rows)])
        for student, rows in still_open.items():
            if len(rows) == 1 and claims[rows[0]] == 1:
                matched[student] = rows[0]
    return {student: (row,) for student, row in matched.items()} | {
        group: tuple(members) for group, members in groups.items() if members
    }


def names_agree(name: str, other: str) -> bool:
    """In any order of the words, and with or without middle names."""
    words, others = set(_words(name)), set(_words(other))
    return joined(name) in _spellings(other) or bool(
        words and others and (words <= others or others <= words)
    )


def namesakes(people: Sequence[Person], roster: Sequence[Person]) -> dict[Person, tuple[Person, ...]]:
    """For each who has only a name, and one that several rows have: those rows."""
    bare = [person for person in people if not person.lms_id]
    index = _Index(roster if bare else ())
    return {person: tuple(rows) for person in bare if len(rows := index.with_name(person)) > 1}


def group_names(roster: Sequence[Person]) -> set[str]:
    """Each as `joined` gives it, but none that is also a student's name."""
    groups = {joined(group) for row in roster for group in row.groups}
    return groups and groups - {spelling for row in roster for spelling in _spellings(row.name)}


def may_be_a_group(person: Person, row: Person) -> bool:
    """Whether work has this row's id under another name, as a Canvas group has the id of one member."""
    by_id = bool(person.lms_id) and person.lms_id == row.lms_id and person.name != person.lms_id
    return by_id and not row.groups and not names_agree(person.name, row.name)


class _Index:
    def __init__(self, roster: Sequence[Person]) -> None:
        def by(keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
            rows: dict[str, list[Person]] = {}
            for row in roster:
                for key in set(keys(row)) - {""}:
                    rows.setdefault(key, []).append(row)
            return rows

        self._ids = by(lambda row: [row.lms_id])
        self._logins = by(_logins)
        self._names = by(lambda row: _spellings(row.name))
        self._groups = by(lambda row: map(joined, row.groups))

    def with_id(self, person: Person) -> list[Person]:
        named = self.with_login(person) + self.with_name(person)
        return [
            row
            for row in self._ids.get(person.lms_id, [])
            if person.system in ("", row.system)
            and (
                names_agree(person.name, row.name) if row.system in SHARED_IDS else not named or row in named
            )
        ] or [
            # An id of unknown kind may be the student number, which tells namesakes apart.
            row
            for row in self._logins.get(person.lms_id.casefold(), [])
            if not row.lms_id and names_agree(person.name, row.name)
        ]

    def with_login(self, person: Person) -> list[Person]:
        logins = (login.casefold() for login in (person.name, *person.logins))
        return list(dict.fromkeys(row for login in logins for row in self._logins.get(login, [])))

    def with_name(self, person: Person) -> list[Person]:
        return self._names.get(joined(person.name), [])

    def members(self, person: Person) -> list[Person]:
        """Empty unless the name is one group's, and no student's."""
        key = joined(person.name)
        members = self._groups.get(key, [])
        spelled = {group for row in members for group in row.groups if joined(group) == key}
        return members if len(spelled) == 1 and not self.with_name(person) else []


def _logins(row: Person) -> list[str]:
    logins = [login.casefold() for login in row.logins]
    return logins + [login.partition("@")[0] for login in logins]


def _spellings(name: str) -> list[str]:
    """With the family name first or last, and nothing between the words."""
    words = _words(name)[:10]
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def joined(name: str) -> str:
    """The same however the name is spaced, cased and accented."""
    return "".join(_words(name))


def _words(name: str) -> list[str]:
    """Without Latin accents. The marks of other scripts are vowels, and stay."""
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not "\u0300" <= c <= "\u036f")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
