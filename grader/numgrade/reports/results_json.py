"""results.json: every result, flat and in the run's language, written as it is read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path

from msgspec.json import encode

from numgrade.grading.records import Records
from numgrade.marks.book import Student
from numgrade.model.findings import Finding, Place
from numgrade.model.messages import Catalog
from numgrade.model.writing import replacing
from numgrade.render.plain_text import describe
from numgrade.reports.results import Result


@contextmanager
def results_json(path: Path, run: Records, catalog: Catalog) -> Iterator[Callable[[Student, Result], object]]:
    """Gives a function that appends one result, on a line of its own."""
    head = {"format": run.format, "seed": run.seed, "version": run.version, "protections": run.protections}
    separators = chain([b"\n"], repeat(b",\n"))
    with replacing(path) as file:
        file.write(encode(head | {"results": []}).removesuffix(b"]}"))
        yield lambda student, result: file.write(
            next(separators) + encode(_result(student, result, run, catalog))
        )
        file.write(b"\n]}\n")


def _result(student: Student, result: Result, run: Records, catalog: Catalog) -> dict[str, object]:
    mark, grade = result.mark, result.verdict
    return {
        "student": student.label,
        "id": student.person.lms_id,
        "exercise": result.exercise,
        "status": mark.status,
        "score": mark.score,
        "max_score": mark.max_score,
        "reason": mark.question and mark.question.text.render(catalog),
        "late": mark.late,
        "penalty": mark.penalty,
        "checked_score": mark.checked and mark.checked.points,
        "written": [
            {"part": w.part, "score": w.score, "max_score": w.asked.points, "comment": w.feedback}
            for w in mark.written
        ],
        "decisions": mark.decisions,
        "file": mark.file,
        "seed": mark.checked.seed if mark.checked else run.seed or 0,
        "confined": mark.checked.confined if mark.checked else True,
        "checks": [
            {
                "name": check.name,
                "title": check.title.render(catalog),
                "points": check.points,
                "score": (mark.override(check.name) or check).score,
                "outcome": check.outcome,
                "findings": check.findings,
            }
            for check in grade.checks
        ],
        "findings": [finding_json(finding, catalog) for finding in grade.findings],
        "notes": [{"message": note.message.render(catalog), **_place(note.place)} for note in grade.notes],
        "unreached": [_place(place) for place in grade.unreached],
    }


def finding_json(finding: Finding, catalog: Catalog) -> dict[str, object]:
    return {
        "code": finding.code,
        "message": finding.message.render(catalog),
        "function": finding.function,
        **_place(finding.place),
        "lines": _lines(finding),
        "near_miss": finding.near_miss and finding.near_miss.render(catalog),
        "text": describe(finding, catalog),
    }


def _lines(finding: Finding) -> list[int]:
    """Those in the file and cell of the first."""
    if not (first := finding.place):
        return []
    return [p.line for p in (first, *finding.also) if (p.file, p.cell) == (first.file, first.cell)]


def _place(place: Place | None) -> dict[str, object]:
    return {"file": place and place.file, "cell": place and place.cell, "line": place and place.line}
