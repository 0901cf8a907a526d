"""Grades in the form of Gradescope's `results.json`. Everything is plain text, so that no student's becomes HTML."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from numgrade import __version__
from numgrade.gradescope.metadata import Metadata
from numgrade.gradescope.settings import AutograderSettings, ExerciseSummary
from numgrade.marks.deadlines import penalty
from numgrade.model.grades import Grade
from numgrade.model.messages import Catalog, Message, printable, say
from numgrade.render.plain_text import describe, describe_note

_LONGEST = 20_000  # Characters of one text. Gradescope documents no limit, and may have one.
_UNFINISHED = Message("The autograder was stopped, or ran out of time or memory, before it had a grade.")
_DOUBTED = say(
    "This score is not final. Points were lost for a cause that may be ours. Please tell the course staff."
)
_NO_TIME = say("The time of this upload is not known. The course staff will decide whether it was late.")


@dataclass(frozen=True)
class ExerciseResult:
    grade: Grade
    file: str = ""  # What was graded.
    student_can_fix: bool = False  # Whether another upload is the cure for the lack of a grade.


def results_json(
    settings: AutograderSettings, metadata: Metadata, judged: Mapping[str, ExerciseResult], catalog: Catalog
) -> bytes:
    """An exercise that is not in `judged` is reported as unfinished, through our fault."""
    options = settings.options
    tests: list[dict[str, Any]] = []
    summary, waiting = [], {}
    for number, exercise in enumerate(settings.exercises, 1):
        one = judged.get(exercise.name) or ExerciseResult(
            Grade("needs-attention", None, exercise.points, reason=_UNFINISHED)
        )
        grade = one.grade.accepted()  # A doubt is about lost points, so the others are theirs already.
        if grade.status == "graded":
            tests += [
                t | {"visibility": options.visibility} for t in _checks(exercise, number, grade, catalog)
            ]
            summary.append(
                say("%(name)s: graded from %(file)s.", name=exercise.name, file=one.file).render(catalog)
            )
            summary += [describe_note(note, catalog) for note in grade.notes]
            if one.grade.doubt:
                tests.append(_not_final(Message(exercise.title), _DOUBTED, catalog))
                summary.append(f"{exercise.name}: {tests[-1]['output']}")
        else:
            tests.append(_ungraded(exercise, number, one.grade, one.student_can_fix, catalog))
            summary.append(f"{exercise.name}: {tests[-1]['output']}")
        if one.grade.reason:
            waiting[exercise.name] = str(one.grade.reason)
    if any(exercise.written_points for exercise in settings.exercises):
        summary.append(say("Written answers are marked by hand, and are not in this score.").render(catalog))
    days = metadata.days_late(options.zone)
    if days is None and (options.late_penalty or options.daily_penalty):
        waiting["late penalty"] = "Gradescope did not say when the work came, so no penalty was taken."
        tests.append(_not_final(say("Late penalty"), _NO_TIME, catalog))
    if days:
        summary.append(
            say("Handed in late. Days begun since the deadline: %(days)s.", days=days).render(catalog)
        )
        rates = options.late_penalty, options.daily_penalty
        grades = [one.grade.accepted() for one in judged.values()]
        if cost := round(sum(penalty(*rates, days, g.score or 0, g.max_score) for g in grades), 6):
            name = say("Late penalty").render(catalog)
            tests.append({"name": name, "score": -cost, "max_score": 0, "status": "failed"})
            tests[-1]["visibility"] = options.visibility
    result = {
        "score": round(sum(test["score"] for test in tests), 6),
        "output": _text(summary),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {
            "numgrade": __version__,
            "seed": settings.seed_for(str(metadata.id)),
            "needs_attention": waiting,
            "late": bool(days),
            "students": [{"name": user.name, "email": user.email} for user in metadata.users],
        },
    }
    return json.dumps(result, ensure_ascii=False, indent=1).encode(errors="replace")


def _checks(exercise: ExerciseSummary, number: int, grade: Grade, catalog: Catalog) -> Iterator[dict]:
    """Each cause is told in full once, under the first check that it fails."""
    told: dict[int, str] = {}
    for position, check in enumerate(grade.checks, 1):
        label, parts = f"{number}.{position}", []
        if check.outcome == "withheld":
            parts.append(
                say("No fault found, but this counts only with a check that failed.").render(catalog)
            )
        for cause in check.findings:
            if told.setdefault(cause, label) == label:
                parts.append(describe(grade.findings[cause], catalog))
            else:
                parts.append(say("The cause is given under %(number)s.", number=told[cause]).render(catalog))
        yield {
            "number": label,
            "name": f"{exercise.name}: {check.title.render(catalog)}",
            "score": check.score,
            "max_score": check.points,
            "status": "passed" if check.outcome == "passed" else "failed",
            "output": _text(parts),
        }


def _ungraded(
    exercise: ExerciseSummary, number: int, grade: Grade, student_can_fix: bool, catalog: Catalog
) -> dict:
    """Gradescope insists on a score, so the 0 comes with what to do, and with a tag for the staff."""
    name = Message(exercise.title)
    upload = say("Upload your work as %(name)s.py or %(name)s.ipynb, and submit again.", name=exercise.name)
    if not grade.reason:
        messages = [*(finding.message for finding in grade.findings), upload]
    else:
        name = say("%(title)s: not graded", title=name)
        # The reason for a fault of ours may quote a hidden check, and is for the staff alone.
        ours = say(
            "The autograder could not grade this. The fault is ours, and this 0 is not your grade. "
            "Please tell the course staff."
        )
        messages = [grade.reason, upload] if student_can_fix else [ours]
    return {
        "number": str(number),
        "name": name.render(catalog),
        "score": 0,
        "max_score": exercise.points,
        "status": "failed",
        "output": _text([" ".join(message.render(catalog) for message in messages)]),
        "tags": ["needs-attention"] if grade.reason else [],
        "visibility": "visible",
    }


def _not_final(title: Message, told: Message, catalog: Catalog) -> dict:
    """A test without points, by whose tag the staff find the submission."""
    return {
        "name": say("%(title)s: not final", title=title).render(catalog),
        "score": 0,
        "max_score": 0,
        "status": "failed",
        "output": told.render(catalog),
        "tags": ["needs-attention"],
        "visibility": "visible",
    }


def _text(parts: list[str]) -> str:
    text = "\n\n".join(parts)
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + " …")
