"""How many days late an attempt is, as far as its download, the roster and the decisions tell."""

from collections.abc import Sequence
from itertools import takewhile

from numgrade.grading.records import Attempt
from numgrade.marks import questions
from numgrade.marks.deadlines import days_late, deadline_in, instant, zone_named
from numgrade.marks.decisions import Decision, Policy
from numgrade.marks.questions import Question


def lateness(
    attempt: Attempt, on_roster: int | None, decisions: Sequence[Decision], policy: Policy
) -> int | Question:
    """The days, or the question to ask if they are unknown and would cost points. `decisions` are its author's."""
    # An extension overtakes what was said of the days before it.
    for decision in takewhile(lambda decision: not decision.extension, reversed(decisions)):
        if decision.days_late is not None and attempt.content in decision.about.split():
            return decision.days_late
    extensions = [decision.extension for decision in decisions if decision.extension]
    stamp = attempt.stamp

    def unknown(question: Question, cause: str, days: int) -> int | Question:
        return question if policy.has_penalty and cause not in policy.accepted else days

    if stamp.time and not policy.due:
        return questions.NO_DUE_DATE if policy.has_penalty else 0
    if stamp.time and (time := instant(stamp.time, zone := zone_named(policy.zone_name))):
        # An extension never shortens anyone's time.
        return min(days_late(time, deadline_in(deadline, zone)) for deadline in (policy.due, *extensions))

    days = on_roster if stamp.late is None else int(stamp.late)
    if days is None:
        return unknown(questions.NO_TIME, questions.ON_TIME, 0)
    if days and extensions:
        return unknown(questions.EXTENSION_UNKNOWN, questions.EXTENDED, 0)
    if stamp.late and policy.daily_penalty:
        return unknown(questions.DAYS_UNKNOWN, questions.ONE_DAY, 1)
    return days
