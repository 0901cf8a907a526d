"""One student's mark for one exercise: a pure function of attempts, scores and decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal

from numgrade.grading.records import NOTHING, UNSOUGHT, Attempt, GradedExercise, Records, Score
from numgrade.marks import questions
from numgrade.marks.deadlines import penalty
from numgrade.marks.decisions import Decision, Policy
from numgrade.marks.hand_scores import WrittenMark, score_out_of, written_mark
from numgrade.marks.identity import Identity
from numgrade.marks.lateness import lateness
from numgrade.marks.latest import latest_attempts
from numgrade.marks.questions import Answer, Question


@dataclass(frozen=True)
class Mark:
    """It is open, and has no score, while it has a `question`. Nor has one that is excused, or left blank."""

    status: Literal["graded", "missing", "needs-attention", "excused"]
    score: float | None  # Final: with written parts, a person's score and the penalty.
    max_score: float
    attempt: Attempt | None = None  # The one that counts, or that the question is about.
    checked: Score | None = None  # What the checks gave it, once that is certain.
    latest: tuple[Attempt, ...] = ()  # The attempts that no other is known to follow.
    written: tuple[WrittenMark, ...] = ()
    late: bool = False
    penalty: float = 0
    decisions: tuple[Decision, ...] = ()  # Those in force, whose reasons the student reads.
    question: Question | None = None

    def opened(self, question: Question) -> "Mark":
        return replace(self, status="needs-attention", score=None, penalty=0, question=question)

    def override(self, check: str) -> Decision | None:
        """The score that a person gave for this one check."""
        return next((decision for decision in self.decisions if decision.check == check), None)

    @property
    def by_hand(self) -> bool:
        return any(decision.score is not None or decision.bonus for decision in self.decisions)

    @property
    def awaits_marking(self) -> bool:
        return self.question == questions.UNMARKED

    @property
    def file(self) -> str:
        return self.attempt.file if self.attempt else ""


def total(marks: Iterable[Mark]) -> float | None:
    """None while a mark is open, since a partial sum would pass for a grade, and if all is excused."""
    scores = [mark.score for mark in marks if mark.status != "excused"]
    return None if None in scores or not scores else round(sum(filter(None, scores)), 6)


def maximum(marks: Iterable[Mark]) -> float:
    return round(sum(mark.max_score for mark in marks if mark.status != "excused"), 6)


class Evidence:
    """All that one mark depends on. `decisions` are the student's on this exercise, the weightiest last."""

    def __init__(
        self,
        who: Identity,
        name: str,
        exercise: GradedExercise,
        decisions: Sequence[Decision],
        policy: Policy,
        records: Records,
    ) -> None:
        self._who, self._exercise, self._decisions, self._records = who, exercise, decisions, records
        accepted = {decision.accept for decision in decisions if decision.accept}
        self._policy = replace(policy, accepted=policy.accepted | accepted) if accepted else policy
        self._attempts = who.attempts(name)
        # Like a file that is left out, the untouched stub takes nothing away.
        begun = [attempt for attempt in self._attempts if not self._is_untouched(attempt)]
        self._latest = latest_attempts(begun or self._attempts, records.downloads, who.groups)
        self._choice: Decision | None = None
        self._ruling: Decision | None = None  # A score or an excusal, made since that choice.
        for decision in decisions:
            if decision.counts:
                self._choice, self._ruling = decision, None
            elif decision.excused or decision.is_whole_score:
                self._ruling = decision

    def mark(self) -> Mark:
        choice, ruling = (d if d and self._holds(d) else None for d in (self._choice, self._ruling))
        if choice:
            chosen = next(attempt for attempt in self._attempts if attempt.content == choice.counts)
            candidates = [replace(chosen, problem=None) if chosen.work else chosen]
        else:
            last = max((attempt.download for attempt in self._latest), default=0)
            candidates = [a for a in self._latest if self._policy.attempts != "last" or a.download == last]
        marks = [self._of_attempt(attempt, ruling) for attempt in candidates]
        mark = self._one_of(marks) if marks else self._of_attempt(None, ruling)
        if (last_word := self._ruling or self._choice) and last_word not in (choice, ruling):
            mark = replace(mark.opened(questions.outdated(last_word, self._choices())), checked=None)
        timing = [d for d in self._decisions if d.extension or (d.days_late is not None and self._holds(d))]
        bonuses = [decision for decision in self._decisions if decision.bonus is not None][-1:]
        extra = [decision for decision in bonuses if decision.bonus and mark.status != "excused"]
        if extra and mark.score is not None:  # After the penalty, and the one way above the maximum.
            mark = replace(mark, status="graded", score=round(mark.score + (extra[0].bonus or 0), 6))
        overrides = self._overrides() if mark.checked and not ruling else ()
        decisions = *filter(None, (choice, ruling)), *overrides, *timing, *extra
        return replace(mark, latest=self._latest, decisions=decisions)

    def _is_untouched(self, attempt: Attempt) -> bool:
        score = self._exercise.scores.get(attempt.work)
        if attempt.problem or not (score and score.shape and score.points == 0):
            return False
        is_stub = any(score.shape.digest == handout.digest for handout in self._exercise.known_shapes[:1])
        return is_stub and set(attempt.answers.values()) <= {NOTHING}

    def _holds(self, decision: Decision) -> bool:
        """Whether whoever made it knew the latest work."""
        contents = {attempt.content for attempt in self._attempts}
        if decision.counts and decision.counts not in contents:
            return False
        if not decision.about:  # Typed just now. What it is about is clear only if there is one work.
            return decision.score is None or len(contents) < 2
        return all(attempt.content in decision.about.split() for attempt in self._latest)

    def _one_of(self, marks: list[Mark]) -> Mark:
        """The mark, where any of these attempts may be the one that counts."""
        if len(marks) == 1:
            return marks[0]
        marks.sort(key=lambda mark: (mark.score or 0, not mark.late, mark.attempt and mark.attempt.content))
        unsettled = [mark for mark in marks if mark.question]
        if ungraded := [mark for mark in unsettled if not mark.checked]:
            return ungraded[-1]
        results = {(m.score, m.question and m.checked and m.checked.points, str(m.written)) for m in marks}
        if len(results) == 1 or self._policy.attempts == "better":
            return (unsettled or marks)[-1]
        return replace(marks[-1].opened(questions.which_attempt(self._choices())), checked=None)

    def _choices(self) -> list[Answer]:
        answers = {}
        for attempt in self._attempts:
            if (score := self._exercise.scores.get(attempt.work)) and score.points is not None:
                place = attempt.stamp.time or PurePath(self._records.downloads[attempt.download].path).name
                answers[attempt.content] = questions.choose(
                    attempt.content, attempt.file, place, score.points
                )
        return list(answers.values())

    def _of_attempt(self, attempt: Attempt | None, ruling: Decision | None) -> Mark:
        """The mark if this attempt is the one that counts."""
        mark = self._by_checks_and_markers(attempt)
        if ruling:
            mark = self._by_ruling(mark, ruling)
        elif attempt and self._who.person.draft and attempt.person.system == "moodle":
            mark = mark if questions.DRAFT in self._policy.accepted else mark.opened(questions.A_DRAFT)
        return self._with_penalty(mark, attempt) if attempt else mark

    def _by_checks_and_markers(self, attempt: Attempt | None) -> Mark:
        exercise = self._exercise
        answers = attempt.answers if attempt else {}
        parts = [
            written_mark(name, part, answers.get(name, NOTHING), self._decisions, self._policy)
            for name, part in exercise.written.items()
        ]
        mark = Mark("graded", None, exercise.max_score, attempt, written=tuple(part for part, _ in parts))
        points = 0.0
        if attempt:
            if isinstance(checked := self._checked(attempt), Question):
                return mark.opened(checked)
            # A score whose work was not kept has the maximum that the checks had then.
            most = round(exercise.max_score - exercise.checked + checked.max_score, 6)
            mark, points = replace(mark, checked=checked, max_score=most), checked.points or 0.0
        for override in self._overrides():
            if isinstance(gain := self._gain(override, mark), Question):
                return mark.opened(gain)
            points += gain
        if question := next((question for _, question in parts if question), None):
            return mark.opened(question)
        score = round(points + sum(part.score or 0 for part in mark.written), 6)
        return replace(mark, status="graded" if attempt or score else "missing", score=score)

    def _overrides(self) -> list[Decision]:
        """The last score that a person gave for each single check."""
        return list({decision.check: decision for decision in self._decisions if decision.check}.values())

    def _gain(self, override: Decision, mark: Mark) -> float | Question:
        """What a person's score for a check adds to the points that the check gave."""
        if not (mark.attempt and mark.checked) or override.about not in ("", mark.attempt.content):
            return questions.outdated_check(override)
        most = self._exercise.checks[override.check]
        if isinstance(score := score_out_of(most, override, self._policy), Question):
            return score
        return score - (most - (mark.checked.lost or {}).get(override.check, 0))

    def _checked(self, attempt: Attempt) -> Score | Question:
        if attempt.problem:
            return questions.unsure(attempt.problem, self._choices())
        if not self._exercise.written.keys() <= attempt.answers.keys():
            return questions.unsure(UNSOUGHT, ())
        score = self._exercise.scores.get(attempt.work)
        if score and score.doubt and score.reason:
            if score.doubt.cause not in self._policy.accepted:
                return questions.doubted(score.reason, score.doubt.cause)
            return replace(score, points=score.doubt.score, reason=None)
        if score and score.points is not None:
            return score
        return questions.not_graded(score.reason if score else None)

    def _by_ruling(self, mark: Mark, ruling: Decision) -> Mark:
        if ruling.excused:
            return replace(mark, status="excused", score=None, question=None, written=())
        # The student still reads what the marker wrote, but nothing waits for a mark any more.
        marked = tuple(part for part in mark.written if part.score is not None and part.answer != NOTHING)
        mark = replace(mark, written=marked)
        if isinstance(score := score_out_of(mark.max_score, ruling, self._policy), Question):
            return mark.opened(score)
        return replace(mark, status="graded", score=score, question=None)

    def _on_roster(self, attempt: Attempt) -> int | None:
        """The days late that Moodle's worksheet gives, if it can be speaking of this attempt."""
        is_known = attempt.person.system == "moodle" and attempt.download < self._records.roster_follows
        return self._who.person.days_late if is_known else None

    def _with_penalty(self, mark: Mark, attempt: Attempt) -> Mark:
        # Handing the same work in again does not make it late.
        same = (each for each in self._attempts if each.content == attempt.content)
        found = [lateness(each, self._on_roster(each), self._decisions, self._policy) for each in same]
        if 0 in found:
            return mark
        if unknown := [each for each in found if isinstance(each, Question)]:
            mark = replace(mark, late=bool(attempt.stamp.late))
            return mark.opened(unknown[0]) if mark.score else mark
        if mark.score is None:
            return replace(mark, late=True)
        days, policy = min(each for each in found if isinstance(each, int)), self._policy
        lost = penalty(policy.late_penalty, policy.daily_penalty, days, mark.score, mark.max_score)
        return replace(mark, late=True, penalty=lost, score=round(mark.score - lost, 6))
