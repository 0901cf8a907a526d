"""Whom a name in a command or a decision means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from numgrade.marks.decisions import Decision
from numgrade.marks.identity import Identity, folded, key
from numgrade.marks.matching import joined
from numgrade.model.people import Person


@dataclass(frozen=True)
class Addressee:
    """A student, or a group with its members."""

    person: Person
    labels: tuple[str, ...]  # Of those who get its marks.
    ids: frozenset[str]
    is_group: bool = False


class Directory:
    def __init__(self, everyone: Sequence[Identity]) -> None:
        self._labels: dict[str, Addressee] = {}
        self._names: dict[str, dict[Addressee, None]] = defaultdict(dict)
        self._logins: dict[str, dict[Addressee, None]] = defaultdict(dict)
        members: dict[str, list[tuple[Person, str]]] = defaultdict(list)
        for who in everyone:
            student = Addressee(who.person, (who.label,), frozenset(map(key, who.aliases)))
            self._labels[who.label] = student
            for person in who.aliases:
                for name in (who.label, person.name, f"{person.name} ({person.lms_id})"):
                    self._names[folded(name)][student] = None
                for login in filter(None, (person.lms_id, *person.logins)):
                    self._logins[folded(login)][student] = None
            for group in who.groups:
                members[folded(group.name)].append((group, who.label))
        for name, pairs in members.items():
            labels, ids = dict.fromkeys(label for _, label in pairs), (key(group) for group, _ in pairs)
            team = Addressee(pairs[0][0], tuple(labels), frozenset(ids), is_group=True)
            for spelling in (
                name,
                joined(name),
                *(folded(f"{group.name} ({group.lms_id})") for group, _ in pairs),
            ):
                self._names[spelling][team] = None

    def named(self, name: str) -> list[Addressee]:
        """By label, else by any name that they have gone by, else by id or login."""
        return [self._labels[name]] if name in self._labels else self._going_by(name)

    def meant_by(self, decision: Decision) -> Addressee | None:
        """None unless exactly one fits. An id tells namesakes apart, and never overrules the name."""
        found = self.named(decision.student)
        if decision.id:
            found = [each for each in self._going_by(decision.student) if decision.id in each.ids]
        return found[0] if len(found) == 1 else None

    def concerned_by(self, decision: Decision) -> set[str]:
        """The labels of all whom it may mean."""
        with_id = [each for each in self._labels.values() if decision.id and decision.id in each.ids]
        return {label for each in (*self._going_by(decision.student), *with_id) for label in each.labels}

    def _going_by(self, name: str) -> list[Addressee]:
        name = folded(name.strip())
        # Canvas writes the group "Team A" as teama.
        groups = [each for each in self._names.get(joined(name), {}) if each.is_group]
        return list(self._names.get(name) or self._logins.get(name) or groups)
