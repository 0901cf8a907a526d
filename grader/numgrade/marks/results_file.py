"""results.json: every result, flat and in the run's language, written as it is read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path

from msgspec.json import encode

from numgrade.grading.records import Records
from numgrade.marks.marking import Mark
from numgrade.model.files import replacing
from numgrade.model.findings import Finding, Place
from numgrade.model.grades import Result
from numgrade.model.messages import Catalog
from numgrade.render.plain_text import describe


@contextmanager
def results_file(path: Path, run: Records, catalog: Catalog) -> Iterator[Callable[[Result, Mark], object]]:
    """Gives a function that appends one result, on a line of its own."""
    head = {"format": run.format, "seed": run.seed, "version": run.version, "protections": run.protections}
    separators = chain([b"\n"], repeat(b",\n"))
    with replacing(path) as file:
        file.write(encode(head | {"results": []}).removesuffix(b"]}"))
        yield lambda result, mark: file.write(next(separators) + encode(_result(result, mark, catalog)))
        file.write(b"\n]}\n")


def _result(result: Result, mark: Mark, catalog: Catalog) -> dict[str, object]:
    grade = result.grade
    return {
        "student": result.student,
        "id": result.lms_id,
        "exercise": result.exercise,
        "status": mark.status,
        "score": grade.score,
        "max_score": grade.max_score,
        "reason": grade.reason and grade.reason.render(catalog),
        "late": mark.late,
        "penalty": mark.penalty,
        "checked_score": mark.checked and mark.checked.points,
        "written": [
            {"part": w.part, "score": w.score, "max_score": w.question.points, "comment": w.comment}
            for w in mark.written
        ],
        "decisions": mark.decisions,
        "notice": mark.notice and mark.notice.render(catalog),
        "file": result.file,
        "seed": result.seed,
        "confined": result.confined,
        "checks": [
            {
                "name": check.name,
                "title": check.title.render(catalog),
                "points": check.points,
                "outcome": check.outcome,
                "findings": check.findings,
            }
            for check in grade.checks
        ],
        "findings": [_finding(finding, catalog) for finding in grade.findings],
        "notes": [{"message": note.message.render(catalog), **_place(note.place)} for note in grade.notes],
        "unreached": [_place(place) for place in grade.unreached],
    }


def _finding(finding: Finding, catalog: Catalog) -> dict[str, object]:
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
