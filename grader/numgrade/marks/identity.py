"""Who is who across downloads: the LMS's id where there is one, and the name otherwise."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numgrade.grading.records import Attempt
from numgrade.intake.matching import match
from numgrade.model.messages import printable
from numgrade.model.people import Person


@dataclass(frozen=True)
class Identity:
    """Someone who gets marks."""

    person: Person
    attempts: tuple[Attempt, ...] = ()
    aliases: tuple[Person, ...] = ()  # Each way in which a download or the roster has named them.
    groups: tuple[Person, ...] = ()  # Those whose work they share.
    label: str = ""  # Their name, with their id where they have a namesake.


def key(person: Person) -> str:
    """Empty for someone who has only a name."""
    return person.lms_id and f"{person.system}{' group' * person.group}:{person.lms_id}"


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def identities(attempts: Sequence[Attempt], roster: Sequence[Person]) -> list[Identity]:
    """In natural order: s2 comes before s10."""
    found = _in_downloads(attempts)
    found = _with_roster(found, roster) if roster else found
    found.sort(key=lambda who: (_natural(who.person.name), who.person.name, _natural(key(who.person))))
    namesakes = Counter(who.person.name for who in found if _is_listed(who))
    labels: set[str] = set()
    labelled = {}
    for position, who in sorted(enumerate(found), key=lambda pair: not _is_listed(pair[1])):
        name, number = who.person.name, who.person.lms_id
        label = printable(f"{name} ({number})" if number and namesakes[name] > 1 else name or number) or "_"
        while label in labels:
            label += "_"
        labels.add(label)
        labelled[position] = replace(who, label=label)
    return [labelled[position] for position in range(len(found))]


def _is_listed(who: Identity) -> bool:
    return not (who.attempts and all(attempt.withdrawn for attempt in who.attempts))


def _natural(name: str) -> list:
    parts = re.split(r"([0-9]+)", folded(name))
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)]


def _in_downloads(attempts: Sequence[Attempt]) -> list[Identity]:
    people = dict.fromkeys(attempt.person for attempt in attempts)
    same = {person: key(person) or f" {folded(person.name)}" for person in people}

    # Two folders of one download are two people, even if their names differ only in case.
    together = {(a.source, a.person) for a in attempts if not (a.withdrawn or a.person.lms_id)}
    clashes = {name for (_, name), n in Counter((s, same[p]) for s, p in together).items() if n > 1}
    same |= {person: f"  {person.name}" for person in people if same[person] in clashes}

    # Format 1 kept an id without its LMS.
    by_id = defaultdict(set)
    for person in people:
        if person.system and person.lms_id:
            by_id[person.lms_id].add(key(person))
    for person in people:
        if not person.system and len(by_id[person.lms_id]) == 1:
            same[person] = min(by_id[person.lms_id])

    theirs = defaultdict(list)
    for attempt in attempts:
        theirs[same[attempt.person]].append(attempt)
    return [
        Identity(max(own, key=_recency).person, tuple(own), tuple(dict.fromkeys(a.person for a in own)))
        for own in theirs.values()
    ]


def _recency(attempt: Attempt) -> tuple:
    """People change their names."""
    person = attempt.person
    return not attempt.withdrawn, not attempt.of_format_1, attempt.stamp.rank, person.name, person.logins


def _with_roster(found: list[Identity], roster: Sequence[Person]) -> list[Identity]:
    """A row of the roster gets its own work and its group's. Work that fits no row stays apart."""
    rows = match([who.person for who in found], roster)
    work = defaultdict(list)
    for who in found:
        for row in rows.get(who.person, ()):
            work[row].append(who)
    listed = [who for who in found if not rows.get(who.person)]
    for row in dict.fromkeys(roster):
        teams = [who for who in work[row] if len(rows[who.person]) > 1 or _names_a_group(who.person, row)]
        own = [who for who in work[row] if who not in teams]
        listed.append(
            Identity(
                replace(own[0].person, logins=(*own[0].person.logins, *row.logins)) if own else row,
                tuple(attempt for who in work[row] for attempt in who.attempts),
                (row, *(alias for who in own for alias in who.aliases)),
                tuple(alias for who in teams for alias in who.aliases),
            )
        )
    return listed


def _names_a_group(person: Person, row: Person) -> bool:
    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", folded(name))

    return person.group or letters(person.name) in map(letters, row.groups)
