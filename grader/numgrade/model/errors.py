"""The mistakes that a person can mend, each reported in one line and without a traceback."""

from pathlib import Path

from numgrade.model.messages import Message


class UsageError(Exception):
    """The command cannot run as it was given. The message names the cause and the cure."""


class CourseError(UsageError):
    """An author's mistake in a course. It stops the command, and so never costs a student points."""

    @classmethod
    def at(cls, file: Path | str, line: int | None, problem: str) -> "CourseError":
        return cls(f"{file}:{line or 1}: {problem}")


class Unreadable(Exception):
    """A file that we cannot read. `cause` completes the sentence "It could not be read: ..."."""

    def __init__(self, cause: Message) -> None:
        self.cause = cause


class GradingFault(Exception):
    """Our failure, or the machine's, while one submission was graded. That work needs attention."""
