"""Work that lies where it is not graded: in a Markdown cell, a note, a backup or another exercise's file."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from numgrade.course.model import Exercise
from numgrade.intake.handed_out import handed_out
from numgrade.intake.readings import Reading
from numgrade.intake.versions import Version, definitions
from numgrade.model.messages import Message, say
from numgrade.source.statements import split_statements

_DEFINITION = re.compile(r"(?:def|class)[ \t\xa0]++(\w++)[ \t]*+[(:]")
_ASSIGNMENT = re.compile(r"^[ \t`]*+(\w++)[ \t]*+=(?!=)", re.M)
# Pasting can lose the indentation, so the line after a colon always belongs to it.
_BLOCK = re.compile(r"([ \t]*+)(?:.*:\s*\n)?.*+(?:\n(?:\1[ \t)].*+|[ \t\r]*+$))*+", re.M)
_MOST_IN_A_FILE = 100


@dataclass(frozen=True)
class Sighting:
    """What looks like a definition of one of an exercise's names."""

    name: str
    reading: Reading
    found: re.Match[str]

    @property
    def in_prose(self) -> bool:
        return self.found.string is self.reading.prose

    @property
    def is_plain_attempt(self) -> bool:
        """Nothing but the wish to hand it in explains a function in a Markdown cell or a note."""
        return self.in_prose and self.found.re is _DEFINITION and not self.reading.file.set_aside

    @property
    def reason(self) -> Message:
        values = {"file": self.reading.file.path, "name": self.found[1]}
        if self.in_prose:
            return say("%(file)s holds %(name)s as text, where it does not run.", **values)
        return say("%(file)s defines %(name)s, but was not taken for the work on this exercise.", **values)

    @property
    def text(self) -> str:
        """Its line, and the indented ones below."""
        start = self.found.string.rfind("\n", 0, self.found.start()) + 1
        block = _BLOCK.match(self.found.string, start)
        return textwrap.dedent(block[0]) if block else ""


def sightings(readings: Sequence[Reading], exercises: Sequence[Exercise]) -> dict[str, list[Sighting]]:
    """For each exercise. Patterns, not syntax trees: this looks at all the text in every upload."""
    asked: dict[str, list[tuple[Exercise, str]]] = {}
    for exercise in exercises:
        for name in exercise.names:
            asked.setdefault(_loosely(name), []).append((exercise, name))
    seen: dict[str, list[Sighting]] = {exercise.name: [] for exercise in exercises}
    for reading in readings:
        relevant = (found for found in _matches(reading) if _loosely(found[1]) in asked)
        for found in islice(relevant, _MOST_IN_A_FILE):
            askers = asked[_loosely(found[1])]
            # Where two exercises ask for one name, a file that is named for one has nothing of the other.
            owners = [pair for pair in askers if pair[0].name in reading.names]
            for exercise, name in owners or askers:
                if found.re is _DEFINITION or (name in exercise.variables and (owners or not reading.names)):
                    seen[exercise.name].append(Sighting(name, reading, found))
    return seen


def astray(
    exercise: Exercise, seen: list[Sighting], chosen: Version | None, helpers: set[str]
) -> Sighting | None:
    """An attempt at something that `chosen` lacks. `helpers` are names that students also give their own."""
    for sighting in sorted(seen, key=lambda sighting: not sighting.is_plain_attempt):
        if chosen and not _would_add_to(chosen, sighting):
            continue
        found = list(definitions(split_statements(sighting.text), exercise))
        if any(definition.is_stub for definition in found) or not handed_out(exercise).own_text(
            sighting.text
        ):
            continue
        parameters = exercise.functions.get(sighting.name)
        if sighting.name not in helpers or all(definition.parameters == parameters for definition in found):
            return sighting
    return None


def _would_add_to(chosen: Version, sighting: Sighting) -> bool:
    """In the graded file's own code, a misspelt or misplaced name gets a finding that says so."""
    is_graded = not sighting.in_prose and any(s is chosen.source for s, _ in sighting.reading.candidates)
    return not is_graded and sighting.found[1] == sighting.name and sighting.name not in chosen.solved


def _matches(reading: Reading) -> Iterator[re.Match[str]]:
    for pattern in (_DEFINITION, _ASSIGNMENT):
        for text in (reading.prose, reading.code):
            yield from pattern.finditer(text)


def _loosely(name: str) -> str:
    return name.replace("_", "").lower()
