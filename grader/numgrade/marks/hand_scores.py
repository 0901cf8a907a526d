"""The scores that a person gave, as they count against what the exercise is worth now."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from numgrade.grading.records import NOTHING, WrittenPart
from numgrade.marks import questions
from numgrade.marks.decisions import Decision, Policy
from numgrade.marks.questions import Question
from numgrade.marks.rubric import RubricItem, rubric_score


@dataclass(frozen=True)
class WrittenMark:
    part: str
    asked: WrittenPart = field(hash=False)
    answer: str  # Its digest, or NOTHING.
    score: float | None
    comment: str = ""
    items: tuple[RubricItem, ...] = ()  # Those that give the score, unless it was typed.
    marker: str = ""

    @property
    def feedback(self) -> str:
        """All the comments that the student reads."""
        return "\n".join(filter(None, [*(item.comment for item in self.items), self.comment]))


def written_mark(
    name: str, part: WrittenPart, answer: str, decisions: Sequence[Decision], policy: Policy
) -> tuple[WrittenMark, Question | None]:
    """A mark belongs to the words that were marked, so it outlives a change of the code beside them."""
    given = [decision for decision in decisions if decision.part == name]
    if fitting := [decision for decision in given if decision.about in ("", answer)]:
        last = fitting[-1]
        items = tuple(policy.rubric[item] for item in dict.fromkeys(last.items or ()))
        mark = WrittenMark(name, part, answer, None, last.reason, items, last.marker)
        if items:
            summed = rubric_score(items, part.points if last.out_of is None else last.out_of)
            last = msgspec.structs.replace(last, items=None, score=summed)
        score = questions.UNMARKED if last.score is None else score_out_of(part.points, last, policy)
        return (mark, score) if isinstance(score, Question) else (replace(mark, score=score), None)
    if answer == NOTHING and not given:
        return WrittenMark(name, part, answer, 0.0), None
    return WrittenMark(name, part, answer, None), questions.UNMARKED


def score_out_of(most: float, decision: Decision, policy: Policy) -> float | Question:
    """The decision's score, or the question to ask if it was given out of something else than `most`."""
    score, old = decision.score or 0.0, most if decision.out_of is None else decision.out_of
    is_kept = questions.kept(decision.exercise, old, most) in policy.accepted
    if old and questions.scaled(decision.exercise, old, most) in policy.accepted:
        score = round(score * most / old, 6)
    elif score and old != most and not is_kept:
        return questions.other_maximum(decision, most)
    return score if score <= most else questions.other_maximum(decision, most)
