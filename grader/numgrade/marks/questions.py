"""Each thing that can keep a mark open, with the commands that answer it."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from numgrade.grading.records import GradedExercise
from numgrade.marks.decisions import Decision
from numgrade.model.messages import Message, printable, say
from numgrade.render.spreadsheet import points

# Causes that `adjust --accept` takes, besides those of the checks.
DRAFT = "drafts count"
ON_TIME = "no time is on time"
ONE_DAY = "LATE is one day"
EXTENDED = "extensions were met"
NO_GROUPS = "no groups"
NO_CANVAS_PENALTY = "Canvas deducts nothing"
GENERAL_CAUSES = (DRAFT, ON_TIME, ONE_DAY, EXTENDED, NO_GROUPS, NO_CANVAS_PENALTY)


@dataclass(frozen=True)
class Answer:
    """A command that settles a question. A person fills in whatever is in capitals, such as N or TEXT."""

    text: Message
    verb: str
    options: tuple[str, ...] = ()
    personal: bool = False  # It is given for one student and one exercise. The others answer for everyone.

    def command(self, out: Path, student: str = "", exercise: str = "") -> str:
        """To paste into a shell. A student's name stays one word, and never becomes an option."""
        words = list(self.options)
        if self.personal:
            words = ["-e", exercise, *words]
            words = [*words, "--", student] if student.startswith("-") else [student, *words]
        return shlex.join(["numgrade", self.verb, str(out), *words])


@dataclass(frozen=True)
class Question:
    text: Message
    answers: tuple[Answer, ...] = ()


def _for_one(text: Message, *options: str) -> Answer:
    return Answer(text, "adjust", (*options, "--reason", "TEXT"), personal=True)


def accept(text: Message, cause: str) -> Answer:
    return Answer(text, "adjust", ("--accept", cause))


def _undo(decision: Decision) -> Answer:
    return Answer(say("Take the decision back"), "adjust", ("--undo", decision.code))


def choose(code: str, file: str, place: str, score: float) -> Answer:
    text = say(
        "Count %(file)s from %(place)s, which scores %(score)s", file=file, place=place, score=points(score)
    )
    return _for_one(text, "--attempt", code)


_SCORE = _for_one(say("Give your own score"), "--score", "N")
_DAYS_LATE = _for_one(say("Say how many days late it was"), "--days-late", "N")
_GROUPS = Answer(say("Store a roster with the groups"), "assignment", ("--roster", "FILE"))
_WORKSHEET = Answer(say("For Moodle, store its latest worksheet"), "assignment", ("--roster", "FILE"))

UNMARKED = Question(
    say("A written answer has no mark yet."),
    (
        Answer(say("Mark it in a browser"), "mark"),
        Answer(say("Enter the scores from answers.csv"), "adjust", ("--from", "FILE")),
    ),
)
A_DRAFT = Question(
    say("Moodle says that this is a draft, which was never submitted."),
    (accept(say("Count all drafts"), DRAFT), _SCORE),
)
NO_DUE_DATE = Question(
    say("Late work loses points, but the assignment has no due date."),
    (Answer(say("Set one"), "assignment", ("--due", "DATE")),),
)
NO_TIME = Question(
    say("Late work loses points, but the download does not say when this came."),
    (accept(say("Count all such work as on time"), ON_TIME), _WORKSHEET, _DAYS_LATE),
)
DAYS_UNKNOWN = Question(
    say("Each late day costs points, but Canvas says only that this was late."),
    (accept(say("Count all such work as one day late"), ONE_DAY), _DAYS_LATE),
)
EXTENSION_UNKNOWN = Question(
    say("This was late, and the download does not say whether it met the extension."),
    (accept(say("Count all such work as on time"), EXTENDED), _DAYS_LATE),
)


def unsure(problem: Message, choices: Iterable[Answer]) -> Question:
    return Question(problem, (*choices, _SCORE))


def not_graded(reason: Message | None) -> Question:
    again = Answer(say("Try again"), "regrade")
    return Question(reason or say("This work has not been graded yet."), (again, _SCORE))


def doubted(reason: Message, cause: str) -> Question:
    return Question(reason, (accept(say("Let all such work lose those points"), cause), _SCORE))


def which_attempt(choices: Iterable[Answer]) -> Question:
    return Question(
        say("There are attempts with different results, and nothing says which is the later."),
        (
            Answer(say("Count the better one, for everyone"), "assignment", ("--attempts", "better")),
            Answer(
                say("Count the one that you graded last, for everyone"), "assignment", ("--attempts", "last")
            ),
            *choices,
        ),
    )


def outdated(decision: Decision, choices: Iterable[Answer]) -> Question:
    text = say("Your decision was not about the work that is there now. Decide again, or take it back.")
    excuse = [_for_one(say("Excuse them again"), "--excuse")] if decision.excused else []
    return Question(text, (*excuse, *choices, _SCORE, _undo(decision)))


def outdated_check(override: Decision) -> Question:
    text = say("Your points for the check %(check)s were given for other work.", check=override.check)
    again = _for_one(say("Give them again"), "--check", override.check, "--score", "N")
    return Question(text, (again, _undo(override)))


def scaled(exercise: str, old: float, new: float) -> str:
    """The cause that is accepted to scale the scores that were given out of `old`."""
    return f"scale {exercise} from {points(old)} to {points(new)}"


def kept(exercise: str, old: float, new: float) -> str:
    return f"keep {exercise} from {points(old)} to {points(new)}"


def other_maximum(decision: Decision, most: float) -> Question:
    """For a score that was given out of another maximum, or that lies above this one."""
    part = ("--part", decision.part) if decision.part else ("--check", decision.check) * bool(decision.check)
    answers = [_for_one(_SCORE.text, *part, "--score", "N")]
    if not (old := decision.out_of) or old == most or (decision.score or 0) > old:
        return Question(say("Your score is above the maximum of %(most)s.", most=points(most)), (*answers,))
    answers.append(accept(say("Scale all such scores"), scaled(decision.exercise, old, most)))
    if old < most:
        answers.append(accept(say("Keep all such scores as they are"), kept(decision.exercise, old, most)))
    text = say(
        "You gave a score out of %(old)s, and it is now out of %(new)s.", old=points(old), new=points(most)
    )
    return Question(text, (*answers,))


def unplaced(decision: Decision) -> Question:
    named = decision.student, decision.same_as, decision.exercise, decision.part, decision.check
    text = say(
        "A decision in decisions.toml is about %(names)s. One of these names is unknown in this assignment, or "
        "fits several students, or does not go with the id. Correct the entry, or take it back.",
        names=", ".join(filter(None, named)),
    )
    return Question(text, (_undo(decision),))


def whose(name: str, labels: Sequence[str]) -> Question:
    text = say("Work came in the name of %(name)s, which several students have.", name=name)
    answers = (
        Answer(say("It is the work of %(name)s", name=label), "adjust", (name, "--same-as", label))
        for label in labels
    )
    return Question(text, tuple(answers))


def maybe_not_absent(names: Sequence[str], cause: str) -> Question:
    text = say(
        "They are in no download, but the work of %(students)s is not in the name of anyone on the roster. "
        "It may be theirs, or their group's.",
        students=", ".join(names[:10]),
    )
    same = Answer(say("Say whose it is"), "adjust", (printable(names[0]), "--same-as", "STUDENT"))
    return Question(text, (_GROUPS, same, accept(say("It is not theirs"), cause)))


def which_exercises(exercises: Mapping[str, GradedExercise]) -> Question:
    """An exercise that the course no longer has is left out of both answers: it may have been renamed."""

    def only(text: Message, *belonging: str) -> Answer:
        names = [name for name, exercise in exercises.items() if exercise.belongs in belonging] or ["NAME"]
        return Answer(text, "assignment", tuple(word for name in names for word in ("-e", name)))

    uncertain = ", ".join(name for name, exercise in exercises.items() if not exercise.certain)
    text = say("It is not clear whether the assignment includes %(names)s.", names=uncertain)
    every = only(say("Count all that the course still has"), "named", "common", "doubtful")
    return Question(text, (every, only(say("Leave these out"), "named", "common")))


def edited_table(file: Path) -> Question:
    text = say(
        "Someone edited a table, which is kept as %(file)s. What they typed does not count until it is "
        "entered, and nothing is exported until that file is entered or deleted.",
        file=file.name,
    )
    if file.name.startswith("answers"):
        return Question(text, (Answer(say("Enter it"), "adjust", ("--from", str(file))),))
    options = "STUDENT", "-e", "NAME", "--score", "N", "--reason", "TEXT"
    return Question(text, (Answer(say("Enter each score, and then delete the file"), "adjust", options),))
