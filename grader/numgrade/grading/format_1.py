"""Output folders of format 1, which kept a result per student and exercise, and no work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from numgrade.grading.records import Attempt, Records, Score, Sheet, digest, unsought
from numgrade.model.grades import Grade, Result
from numgrade.model.people import Person


def read_results(folder: Path) -> Iterator[Result]:
    decoder = msgspec.json.Decoder(Result)
    for file in sorted(folder.glob("*/*.json")):
        with suppress(msgspec.DecodeError):  # Cut off by a power cut. Format 1 took it for absent, too.
            yield decoder.decode(file.read_bytes())


def with_results(records: Records, results: Iterable[Result], keep: Callable[[str, Grade], None]) -> Records:
    """Each result becomes an attempt whose score stands as it is. `keep` stores a verdict under a name."""
    sheets: dict[str, Sheet] = {}
    attempts: dict[tuple[Person, str], Attempt] = {}
    for result in results:
        grade, name = result.grade, result.exercise
        person = Person(result.student.removesuffix(f" ({result.lms_id})"), lms_id=result.lms_id)
        sheet = sheets.setdefault(name, Sheet(result.title, result.order, grade.max_score))
        key = digest(result.student, name)
        attempt = Attempt(person, name, "", key[:8], file=result.file, problem=grade.reason)
        if grade.status == "graded":
            keep(key, grade)
            sheet.scores[key] = Score(key, grade.score, grade.max_score, result.seed, result.confined)
            attempt = replace(attempt, work=key)
        attempts[person, name] = Attempt(person, "", "") if grade.status == "missing" else attempt

    for person in dict.fromkeys(person for person, _ in attempts):
        for name in sheets:
            attempts.setdefault((person, name), unsought(person, name, ""))
    return replace(records, sheets=sheets, attempts=tuple(attempts.values()))
