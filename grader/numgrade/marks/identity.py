"""Who is who across downloads and rosters: the LMS's id where there is one, and the name otherwise."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numgrade.grading.records import Attempt, HandIn, Records
from numgrade.marks.matching import (
    SHARED_IDS,
    group_names,
    joined,
    match,
    may_be_a_group,
    names_agree,
    namesakes,
)
from numgrade.model.messages import printable
from numgrade.model.people import Person


@dataclass(frozen=True)
class Identity:
    """Someone who gets marks."""

    person: Person
    hand_ins: tuple[HandIn, ...] = ()
    aliases: tuple[Person, ...] = ()  # Each way in which a download or a roster has named them.
    groups: tuple[Person, ...] = ()  # Those whose work they share.
    label: str = ""  # Their name, with their id where they have a namesake.
    stranger: bool = False  # There is a roster, and nobody on it has this name. It may be a group's.
    guessed: tuple[Person, ...] = ()  # Bare names that were taken for theirs, with no roster to check them.
    namesakes: tuple[Person, ...] = ()  # The rows that a stranger's bare name fits, if there are several.

    @property
    def is_withdrawn(self) -> bool:
        """The instructor has deleted all that they handed in."""
        return bool(self.hand_ins) and all(s.withdrawn and not s.live_attempts for s in self.hand_ins)

    def attempts(self, exercise: str) -> list[Attempt]:
        return [a for hand_in in self.hand_ins for a in hand_in.live_attempts if a.exercise == exercise]

    def joined_by(self, other: "Identity") -> "Identity":
        """One student, who had gone by two names."""
        return replace(
            self,
            hand_ins=(*self.hand_ins, *other.hand_ins),
            aliases=(*self.aliases, *other.aliases),
            groups=(*self.groups, *other.groups),
        )


def key(person: Person) -> str:
    """Empty for someone who has only a name."""
    return person.lms_id and f"{person.system}{' group' * person.group}:{person.lms_id}"


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def identities(records: Records) -> list[Identity]:
    """In natural order: s2 comes before s10."""
    roster = _one_row_each(records.roster)
    found = _in_downloads(records, group_names(roster))
    found = _with_roster(found, roster, records) if roster else _with_mail(found)
    found.sort(key=lambda who: (_natural(who.person.name), who.person.name, _natural(key(who.person))))
    bearers = Counter(who.person.name for who in found if not who.is_withdrawn)
    labels: dict[int, str] = {}
    taken: set[str] = set()
    for position, who in sorted(enumerate(found), key=lambda pair: pair[1].is_withdrawn):
        name, number = who.person.name, who.person.lms_id
        label = printable(f"{name} ({number})" if number and bearers[name] > 1 else name or number) or "_"
        while label in taken:
            label += "_"
        taken.add(label)
        labels[position] = label
    return [replace(who, label=labels[position]) for position, who in enumerate(found)]


def _natural(name: str) -> list:
    parts = re.split(r"([0-9]+)", folded(name))
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)]


def _one_row_each(rows: Sequence[Person]) -> list[Person]:
    """Several rosters as one. Rows are one person if they share an id, or a name and a login."""
    people: list[Person] = []
    seen: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        keys = [folded(each) for each in (key(row), *row.logins) if each] or [f" {row.name}"]
        at = next((at for each in keys for at in seen[each] if _is_same_row(people[at], row)), len(people))
        if at == len(people):
            people.append(row)
        else:
            first = people[at]
            logins, groups = (*first.logins, *row.logins), (*first.groups, *row.groups)
            people[at] = replace(
                first, logins=tuple(dict.fromkeys(logins)), groups=tuple(dict.fromkeys(groups))
            )
        for each in keys:
            seen[each].append(at)
    return people


def _is_same_row(a: Person, b: Person) -> bool:
    if a.system == b.system and a.lms_id and b.lms_id and a.system not in SHARED_IDS:
        return a.lms_id == b.lms_id
    return names_agree(a.name, b.name)


def _in_downloads(records: Records, groups: set[str]) -> list[Identity]:
    """`groups` are the roster's, by `joined` name. Canvas gives a group the id of one of its members."""
    people = dict.fromkeys(hand_in.person for hand_in in records.hand_ins)
    same: dict[Person, object] = {person: key(person) or f" {folded(person.name)}" for person in people}

    # Two folders of one download are two people, even if their names differ only in case.
    together = {
        (_path(s, records), s.person) for s in records.hand_ins if not (s.withdrawn or s.person.lms_id)
    }
    clashes = {name for (_, name), n in Counter((path, same[p]) for path, p in together).items() if n > 1}
    with_id: dict[str, list[Person]] = defaultdict(list)
    for person in (person for person in people if person.system and person.lms_id):
        with_id[person.lms_id].append(person)
    for person in people:
        others = with_id[person.lms_id]
        if same[person] in clashes:
            same[person] = person
        elif joined(person.name) in groups:
            same[person] = "group", joined(person.name)
        elif person.system in SHARED_IDS and others:
            same[person] = next(
                other for other in others if other == person or names_agree(other.name, person.name)
            )
    for person in (person for person in people if not person.system):
        if len(owners := {same[other] for other in with_id[person.lms_id]}) == 1:  # An id of no known LMS.
            same[person] = owners.pop()

    theirs = defaultdict(list)
    for hand_in in records.hand_ins:
        theirs[same[hand_in.person]].append(hand_in)
    return [
        Identity(max(own, key=_recency).person, tuple(own), tuple(dict.fromkeys(s.person for s in own)))
        for own in theirs.values()
    ]


def _path(hand_in: HandIn, records: Records) -> str:
    return records.downloads[hand_in.download].path


def _recency(hand_in: HandIn) -> tuple:
    """People change their names."""
    person = hand_in.person
    return not hand_in.withdrawn, hand_in.stamp.rank, person.name, person.logins


def _with_mail(found: list[Identity]) -> list[Identity]:
    """Work under a bare name, as it comes by e-mail, joins that of the one student of that name in an LMS."""
    named = {who.person: who for who in found if not who.person.lms_id}
    known = {who.person: who for who in found if who.person.lms_id}
    for person, (name, *_) in match(known, list(named)).items():
        known[person] = replace(known[person].joined_by(named.pop(name)), guessed=(name,))
    return [*known.values(), *named.values()]


def _with_roster(found: list[Identity], roster: Sequence[Person], records: Records) -> list[Identity]:
    """A row of the roster gets its own work and its group's. Work that fits no row stays apart."""
    # Two in one download never share a row, but a download and an e-mail may.
    sources = defaultdict(list)
    for who in found:
        sources[who.person.system if who.person.lms_id else _path(who.hand_ins[-1], records)].append(
            who.person
        )
    rows = {person: its for people in sources.values() for person, its in match(people, roster).items()}
    work = defaultdict(list)
    for who in found:
        for row in rows.get(who.person, ()):
            work[row].append(who)

    strangers = [who for who in found if who.person not in rows]
    fitting = namesakes([who.person for who in strangers], roster)
    listed = [replace(who, stranger=True, namesakes=fitting.get(who.person, ())) for who in strangers]
    for row in roster:
        teams = [who for who in work[row] if joined(who.person.name) in map(joined, row.groups)]
        own = sorted((who for who in work[row] if who not in teams), key=lambda who: not who.person.lms_id)
        named = own[0].person if own else row
        logins = tuple(dict.fromkeys((*named.logins, *row.logins)))
        listed.append(
            Identity(
                replace(named, logins=logins, draft=row.draft, days_late=row.days_late),
                tuple(hand_in for who in work[row] for hand_in in who.hand_ins),
                (row, *(alias for who in own for alias in who.aliases)),
                tuple(alias for who in teams for alias in who.aliases),
                stranger=any(may_be_a_group(alias, row) for who in own for alias in who.aliases),
            )
        )
    return listed
