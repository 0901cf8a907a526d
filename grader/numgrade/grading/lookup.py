"""Looking for a student's work, and what they get where there is none to grade."""

from collections.abc import Iterable, Sequence

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.grading.records import nothing_handed_in
from numgrade.grading.unit import needs_attention, our_failure
from numgrade.intake.finding_work import Found, find_work
from numgrade.intake.uploads import Upload
from numgrade.model.grades import Grade
from numgrade.model.limits import Limits


def look_up(upload: Upload, exercises: Sequence[Exercise]) -> dict[str, Found]:
    """The work in an upload, by exercise. Never raises, so that one upload cannot stop the class."""
    try:
        return find_work(upload, exercises)
    except Exception as error:
        return {exercise.name: Found(unsure=our_failure(error), stray=True) for exercise in exercises}


def widest(limits: Iterable[Limits]) -> Limits:
    """The largest of these size limits, for an upload whose exercise is not yet known."""
    each = list(limits) or [Limits()]
    return Limits(file_mib=max(x.file_mib for x in each), archive_mib=max(x.archive_mib for x in each))


def without_work(plan: Plan, found: Found | None) -> Grade:
    if found and found.unsure:
        return needs_attention(plan.max_score, found.unsure)
    return nothing_handed_in(plan.name, plan.max_score)
