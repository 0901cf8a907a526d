"""From what an instructor asks for to decisions, each of which records what it was about and out of."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from numgrade.grading.records import NOTHING
from numgrade.marks.addressees import Addressee
from numgrade.marks.book import Book, Student
from numgrade.marks.decisions import Decision, decision
from numgrade.marks.identity import folded, key
from numgrade.marks.latest import about
from numgrade.marks.mark import Mark
from numgrade.marks.open_questions import acceptable_causes
from numgrade.model.errors import UsageError
from numgrade.render.spreadsheet import points

_ABOUT_WORK = ("score", "items", "excused", "counts", "days_late")


@dataclass(frozen=True)
class Adjustment:
    """One thing to decide about a student or a group."""

    student: str
    exercise: str = ""
    part: str = ""
    score: float | None = None
    excused: bool = False
    extension: str = ""
    attempt: str = ""
    days_late: int | None = None
    accept: str = ""  # It alone may be for everyone, with no student.
    same_as: str = ""
    reason: str = ""
    about: str = ""  # The answer that the marker read, where that is known.
    table: str = ""
    check: str = ""
    items: tuple[str, ...] | None = None
    bonus: float | None = None
    marker: str = ""


def number(typed: str) -> float:
    """With a decimal point or comma, in digits of any width."""
    text = unicodedata.normalize("NFKC", typed).strip().replace(",", ".")
    if not re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)", text):
        raise UsageError(f"{typed} is not a number.")
    return float(text)


def decide(asked: Adjustment, book: Book) -> list[Decision]:
    """Nothing, if the same has just been decided: a command may be run twice."""
    _require_one_thing(asked, book)
    if not asked.student:
        is_known = asked.accept in book.policy.accepted
        general = {"exercise": asked.exercise, "reason": asked.reason, "marker": asked.marker}
        return [] if is_known else [decision(accept=asked.accept, **general)]
    meant = book.find(asked.student)
    name = meant.person.name if meant.is_group or key(meant.person) else meant.labels[0]
    common = {
        "student": name,
        "id": key(meant.person),
        "reason": asked.reason.strip(),
        "marker": asked.marker,
    }
    made = [decision(**common, **fields) for fields in _fields(asked, meant, book)]
    return [new for new in made if not all(_is_last(new, member) for member in book.members(meant))]


def decide_settings(settings: Mapping[str, Any], book: Book) -> list[Decision]:
    """Those of the `settings` that are given, and differ from what holds."""
    for name in settings.get("exercises") or ():
        if name not in book.records.exercises:
            raise UsageError(f"{name} has not been graded here. Grade it first, with -e.")
    given = {name: value for name, value in settings.items() if value is not None}
    if "due" in given:  # So that the deadline stays the same instant on any machine.
        given.setdefault("zone", book.policy.zone_name)
    checked = decision(**given)
    new = {name: value for name in given if (value := getattr(checked, name)) != getattr(book.policy, name)}
    return [decision(**new)] if new else []


def completed(book: Book) -> dict[Decision, Decision]:
    """Each entry that was typed without what it is about, and the same with that and its maximum, as they are now."""
    found = {}
    for typed in book.decisions:
        if typed.about or not typed.exercise or typed.kind not in _ABOUT_WORK:
            continue
        meant, exercise = book.directory.meant_by(typed), book.exercises.get(typed.exercise)
        if not (meant and book.members(meant) and exercise and typed.part in ("", *exercise.written)):
            continue
        if typed.check not in ("", *exercise.checks):
            continue
        student = _representative(meant, typed.exercise, book)
        if typed.is_whole_score and len({a.content for a in student.who.attempts(typed.exercise)}) > 1:
            continue  # It may be about any of them, which is asked.
        context = _context(meant, typed.exercise, typed.part, book, typed.check)
        out_of = context["out_of"] if typed.score is not None and typed.out_of is None else typed.out_of
        found[typed] = replace(typed, about=context["about"], out_of=out_of)
    return found


def _require_one_thing(asked: Adjustment, book: Book) -> None:
    texts = asked.extension, asked.attempt, asked.accept, asked.same_as
    values = asked.score, asked.items, asked.bonus, asked.days_late
    if sum([asked.excused, *(value is not None for value in values), *map(bool, texts)]) != 1:
        raise UsageError(
            "Give one of a score, a bonus, an excusal, an extension, an attempt, days late, --accept and --same-as."
        )
    if not (asked.student or asked.accept):
        raise UsageError("Say which student.")
    if (asked.part or asked.check) and asked.score is None and asked.items is None:
        raise UsageError("A written part or a check takes only a score.")
    if not (asked.reason.strip() or asked.part or asked.accept or asked.same_as):
        raise UsageError("Give a reason, which the student will read.")
    if asked.accept and asked.accept not in acceptable_causes(book):
        raise UsageError(
            f'No open question has the cause "{asked.accept}". Copy the command from the question.'
        )


def _fields(asked: Adjustment, meant: Addressee, book: Book) -> Iterator[dict[str, object]]:
    names = book.counted([asked.exercise]) if asked.exercise else list(book.exercises)
    if asked.same_as:
        if meant.is_group or (other := book.find(asked.same_as)).is_group:
            raise UsageError("A group is not a student. Store a roster that names its members.")
        if other != meant:
            yield {"exercise": asked.exercise, "same_as": other.labels[0]}
    elif asked.extension or asked.accept:
        yield {"exercise": asked.exercise, "extension": asked.extension, "accept": asked.accept}
    elif asked.excused or asked.days_late is not None:
        for name in [name for name in names if name not in book.uncertain] or names:
            seen = _context(meant, name, "", book)["about"]
            yield {"exercise": name, "about": seen, "excused": asked.excused, "days_late": asked.days_late}
    elif len(names) > 1:
        raise UsageError(f"Say which exercise: {', '.join(names)}.")
    elif asked.bonus is not None:
        yield {"exercise": names[0], "bonus": asked.bonus}
    elif asked.attempt:
        yield _choice(asked.attempt, meant, names[0], book)
    else:
        yield _score(asked, meant, names[0], book)


def _choice(code: str, meant: Addressee, name: str, book: Book) -> dict[str, object]:
    known = [attempt.content for attempt in _representative(meant, name, book).who.attempts(name)]
    if code not in known:
        raise UsageError(f"{meant.person.name} has no attempt {code}. Theirs: {', '.join(known) or 'none'}.")
    return {"exercise": name, "counts": code, "about": _context(meant, name, "", book)["about"]}


def _score(asked: Adjustment, meant: Addressee, name: str, book: Book) -> dict[str, object]:
    parts = book.exercises[name].written
    if asked.part and asked.part not in parts:
        raise UsageError(f"{name} has no written part {asked.part}. It has: {', '.join(parts) or 'none'}.")
    if asked.part and not any(member.marks[name].written for member in book.members(meant)):
        raise UsageError(f"A decision settles all of {name} for {meant.person.name}. Undo that first.")
    if asked.check:
        _require_check(
            asked.check, _representative(meant, name, book).marks[name], book.exercises[name].checks
        )
    context = _context(meant, name, asked.part, book, asked.check)
    if not 0 <= (asked.score or 0) <= context["out_of"]:
        raise UsageError(f"The score must lie between 0 and {points(context['out_of'])}.")
    # A mark for words that have since been replaced is kept, but does not count for the new ones.
    context["about"] = asked.about or context["about"]
    given = {"score": asked.score, "items": asked.items, "table": asked.table}
    return {"exercise": name, "part": asked.part, "check": asked.check, **given, **context}


def _require_check(check: str, mark: Mark, checks: Mapping[str, float]) -> None:
    if not (checks and mark.checked and mark.checked.lost is not None):
        raise UsageError("There are no results of checks to change. Answer its question, or regrade, first.")
    if check not in checks:
        raise UsageError(f"There is no check {check}. There are: {', '.join(checks)}.")
    if any(decision.excused or decision.is_whole_score for decision in mark.decisions):
        raise UsageError("A decision settles the whole exercise. Undo that first.")


def _representative(meant: Addressee, name: str, book: Book) -> Student:
    """For a group, a member for whom the group's work counts."""
    return max(book.members(meant), key=lambda member: _is_by(meant, member.marks[name]))


def _is_by(meant: Addressee, mark: Mark) -> bool:
    return bool(mark.attempt and folded(mark.attempt.person.name) == folded(meant.person.name))


def _context(meant: Addressee, name: str, part: str, book: Book, check: str = "") -> dict[str, Any]:
    """What a decision that is made now is about, and out of. A group's is never about a member's own work."""
    mark = _representative(meant, name, book).marks[name]
    if check:
        return {
            "about": mark.attempt.content if mark.attempt else NOTHING,
            "out_of": book.exercises[name].checks[check],
        }
    if part:
        answer = mark.attempt.answers.get(part, NOTHING) if mark.attempt else NOTHING
        return {"about": answer, "out_of": book.exercises[name].written[part].points}
    latest = [
        a for a in mark.latest if not meant.is_group or folded(a.person.name) == folded(meant.person.name)
    ]
    return {"about": about(latest), "out_of": mark.max_score}


def _is_last(new: Decision, student: Student) -> bool:
    rulings = {"score", "items", "excused", "counts"}
    overruling = rulings if new.kind in rulings else {new.kind}
    overruling |= {"extension"} if new.kind == "days_late" else set()
    rivals = [
        old
        for old in student.decisions
        if old.kind in overruling
        and (old.part, old.check) == (new.part, new.check)
        and old.exercise in ("", new.exercise)
    ]
    unsigned = dict.fromkeys(("date", "table", "marker"))
    return bool(rivals) and rivals[-1].fields | unsigned == new.fields | unsigned
