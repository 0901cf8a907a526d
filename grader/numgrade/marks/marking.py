"""One student's mark for one exercise: a pure function of attempts, scores and decisions."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from numgrade.grading.records import Attempt, Download, Question, Score, Sheet
from numgrade.marks.decisions import Deadline, Decision, moment
from numgrade.model.messages import Message, say
from numgrade.model.people import Stamp

NOTHING = "nothing"  # What a decision is about where nothing was handed in.
AWAITS_MARKING = say("A written answer has no mark yet.")
# Archives that were made within this time may have been copied or packed together, in any order.
_SAME_DATE = dt.timedelta(hours=1)


@dataclass(frozen=True)
class Policy:
    """What holds for everyone. By default lateness costs nothing, and nobody absent gets a zero."""

    exercises: tuple[str, ...] | None = None
    due: Deadline = ""
    late_penalty: float = 0
    daily_penalty: float = 0
    absent: Literal["zero", "blank"] = "blank"


@dataclass(frozen=True)
class WrittenMark:
    part: str
    question: Question = field(hash=False)
    answer: str  # Its digest, or NOTHING.
    score: float | None
    comment: str = ""


@dataclass(frozen=True)
class Mark:
    status: Literal["graded", "missing", "needs-attention", "excused"]
    score: float | None  # Final: with written parts, a person's score and the penalty.
    max_score: float
    attempt: Attempt | None = None  # The one that counts.
    checked: Score | None = None  # What the checks gave it.
    about: str = NOTHING  # The attempts that no other is known to follow.
    rivals: bool = False  # They have handed in other work, too.
    written: tuple[WrittenMark, ...] = ()
    late: bool = False
    penalty: float = 0
    decisions: tuple[Decision, ...] = ()  # Those in force, whose reasons the student reads.
    reason: Message | None = None  # Why it needs attention.
    notice: Message | None = None  # What the instructor should know, although there is a score.

    @property
    def stamp(self) -> Stamp:
        return self.attempt.stamp if self.attempt else Stamp()

    @property
    def by_hand(self) -> bool:
        return any(decision.score is not None for decision in self.decisions)

    @property
    def awaits_marking(self) -> bool:
        return self.reason == AWAITS_MARKING

    @property
    def file(self) -> str:
        return self.attempt.file if self.attempt else ""


def mark(
    sheet: Sheet,
    attempts: Sequence[Attempt],
    decisions: Sequence[Decision],
    policy: Policy,
    downloads: Mapping[str, Download],
) -> Mark:
    latest = _latest(attempts, downloads)
    choice, ruling, extension = _in_force(decisions)
    outdated = [d for d in (choice, ruling) if d and not _still_holds(d, latest, attempts, sheet)]
    chosen = [a for a in attempts if choice and choice not in outdated and a.content == choice.counts]
    attempt = max(chosen or latest, key=lambda a: _merit(a, sheet), default=None)

    result = _by_checks_and_markers(sheet, attempt, decisions)
    held = tuple(d for d in (choice, ruling, extension) if d and d not in outdated)
    about = " ".join(sorted({a.content for a in latest})) or NOTHING
    result = replace(result, about=about, rivals=len({a.content for a in attempts}) > 1, decisions=held)
    if (last := ruling or choice) in outdated:
        reason = say("Other work has come in since you decided on this. Decide again, or undo the decision.")
        result = replace(result, status="needs-attention", score=None, reason=reason)
    elif ruling:
        result = _by_ruling(result, ruling, sheet)
    elif last and not chosen:
        reason = say("The attempt that you chose is not among theirs. Choose again, or undo the decision.")
        result = replace(result, status="needs-attention", score=None, reason=reason)
    elif not chosen and len({_outcome(a, sheet) for a in latest}) > 1:
        notice = say("Two downloads hold different work, and neither says which is later. The better counts.")
        result = replace(result, notice=notice)

    # Handing the same work in again does not make it late.
    same = [a.stamp for a in attempts if attempt and a.content == attempt.content]
    return _with_penalty(result, min((_lateness(s, policy, extension) for s in same), default=0), policy)


def _latest(attempts: Sequence[Attempt], downloads: Mapping[str, Download]) -> list[Attempt]:
    """Those that no other is known to follow. The order of reading counts only within one folder."""

    def follows(a: Attempt, b: Attempt, read_later: bool) -> bool:
        if a.of_format_1 or b.of_format_1:
            # A grade of format 1 gives way to the work itself, but not to a file that merely may hold it.
            return not a.of_format_1 and not (a.stray and b.work)
        if a.stamp.rank and b.stamp.rank and a.stamp.rank != b.stamp.rank:
            return a.stamp.rank > b.stamp.rank
        if gap := _after(a.stamp.time, b.stamp.time):
            return gap > dt.timedelta()
        if a.source == b.source:
            return read_later
        return not a.stray and _after(downloads[a.source].date, downloads[b.source].date) > _SAME_DATE

    live = [attempt for attempt in attempts if not attempt.withdrawn]
    unbeaten = [
        b for j, b in enumerate(live) if not any(follows(a, b, i > j) for i, a in enumerate(live) if i != j)
    ]
    return unbeaten or live


def _after(time: str, deadline: str) -> dt.timedelta:
    """How long after `deadline` is `time`? Zero if either is unknown."""
    try:
        a, b = moment(time), moment(deadline)
    except ValueError:
        return dt.timedelta()
    return a - b if a.tzinfo and b.tzinfo else a.replace(tzinfo=None) - b.replace(tzinfo=None)


def _points(attempt: Attempt, sheet: Sheet) -> float | None:
    return sheet.scores[attempt.work].points if attempt.work in sheet.scores else None


def _outcome(attempt: Attempt, sheet: Sheet) -> tuple:
    return _points(attempt, sheet), *sorted(attempt.answers.items())


def _merit(attempt: Attempt, sheet: Sheet) -> tuple:
    """Work that we failed to grade may be the best. The last entries only make ties come out one way."""
    points, stamp = _points(attempt, sheet), attempt.stamp
    best = math.inf if points is None else points
    ties = stamp.rank, stamp.time, attempt.content, attempt.file, attempt.source
    return bool(attempt.work), best, len(attempt.answers), not attempt.stray, not stamp.late, *ties


def _in_force(decisions: Sequence[Decision]) -> tuple[Decision | None, Decision | None, Decision | None]:
    """The choice of an attempt, the score or excusal made since, and the extension."""
    choice = ruling = extension = None
    for decision in decisions:
        if decision.extension:
            extension = decision
        elif decision.counts:
            choice, ruling = decision, None
        elif not decision.part:
            ruling = decision
    return choice, ruling, extension


def _still_holds(
    decision: Decision, latest: list[Attempt], attempts: Sequence[Attempt], sheet: Sheet
) -> bool:
    """Whether whoever made it knew the latest work."""
    if not decision.about:  # Written by hand, so we know what it was about only while there is no other.
        return decision.excused or bool(decision.counts) or len({a.content for a in attempts}) < 2
    seen = decision.about.split()
    # A grade of format 1 has no work to compare, so its file and its score must do.
    graded = [(a.file, _points(a, sheet), a.problem) for a in attempts if a.of_format_1 and a.content in seen]
    return all(a.content in seen or (a.file, _points(a, sheet), a.problem) in graded for a in latest)


def _by_checks_and_markers(sheet: Sheet, attempt: Attempt | None, decisions: Sequence[Decision]) -> Mark:
    written = tuple(_written(part, question, attempt, decisions) for part, question in sheet.written.items())
    checked = sheet.scores.get(attempt.work) if attempt else None
    if attempt and not (checked and checked.points is not None):
        waiting = say("This work has not been graded yet. Run numgrade regrade.")
        reason = checked.reason if checked else attempt.problem or waiting
        return Mark(
            "needs-attention", None, sheet.max_score, attempt, checked, written=written, reason=reason
        )
    # A grade of format 1 keeps the maximum that it had.
    most = checked.max_score if checked and attempt and attempt.of_format_1 else sheet.max_score
    if any(part.score is None for part in written):
        return Mark("needs-attention", None, most, attempt, checked, written=written, reason=AWAITS_MARKING)
    score = round((checked and checked.points or 0.0) + sum(part.score or 0 for part in written), 6)
    return Mark("graded" if attempt or score else "missing", score, most, attempt, checked, written=written)


def _written(
    part: str, question: Question, attempt: Attempt | None, decisions: Sequence[Decision]
) -> WrittenMark:
    """A mark belongs to the words that were marked, so it outlives a change of the code beside them."""
    answer = attempt.answers.get(part, NOTHING) if attempt else NOTHING
    marks = [decision for decision in decisions if decision.part == part]
    if fitting := [decision for decision in marks if decision.about in ("", answer)]:
        return WrittenMark(part, question, answer, fitting[-1].score, fitting[-1].reason)
    return WrittenMark(part, question, answer, 0.0 if answer == NOTHING and not marks else None)


def _by_ruling(result: Mark, ruling: Decision, sheet: Sheet) -> Mark:
    if ruling.excused:
        return replace(result, status="excused", score=None, reason=None, written=())
    notice = None
    if ruling.out_of not in (None, result.max_score) or (ruling.score or 0) > result.max_score:
        notice = say(
            "Your score stands, but the exercise is now worth %(points)s.", points=f"{sheet.max_score:g}"
        )
    # The student still reads what the marker wrote, but nothing waits for a mark any more.
    marked = tuple(part for part in result.written if part.score is not None and part.answer != NOTHING)
    return replace(result, status="graded", score=ruling.score, reason=None, notice=notice, written=marked)


def days_late(time: str, deadline: str) -> int:
    """Each day that was begun."""
    return max(0, math.ceil(_after(time, deadline) / dt.timedelta(days=1)))


def penalty(policy: Policy, days: int, score: float, max_score: float) -> float:
    share = (policy.late_penalty + days * policy.daily_penalty) / 100 if days else 0
    return round(min(score, share * max_score), 6)


def _lateness(stamp: Stamp, policy: Policy, extension: Decision | None) -> int:
    """In days. Where the download says only "late", that is one, and any extension covers it."""
    deadline = extension.extension if extension else policy.due
    return (
        days_late(stamp.time, deadline)
        if stamp.time and deadline
        else int(bool(stamp.late) and not extension)
    )


def _with_penalty(result: Mark, days: int, policy: Policy) -> Mark:
    if not days or result.score is None:
        return replace(result, late=True) if days else result
    lost = penalty(policy, days, result.score, result.max_score)
    return replace(result, late=True, penalty=lost, score=round(result.score - lost, 6))
