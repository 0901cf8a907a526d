"""What a failed check tells the student: what happened, where, and the evidence."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from numgrade.model.messages import Message, say

# In the order of the feedback: most basic first.
CODES = (
    "missing",
    "error",
    "limit",
    "forbidden-call",
    "normal-equations",
    "leak",
    "unstable",
    "wrong-result",
    "too-much-work",
    "mutates-input",
)
# Why a finding matters, for the faults that can stand beside right values.
_WHY = {
    "normal-equations": say(
        "Forming a Gram matrix squares the condition number, which doubles the digits lost."
    ),
    "leak": say("An error that is measured on data that shaped the model cannot be trusted."),
    "mutates-input": say("The caller still needs those values, and now has different ones without knowing."),
}
ACCUSATIONS = frozenset({"normal-equations", "leak"})


@dataclass(frozen=True)
class Place:
    """A line of the student's code, with the lines around it. In a notebook, lines count within the cell."""

    file: str
    line: int
    cell: int | None = None
    excerpt: tuple[str, ...] = ()
    excerpt_start: int = 1

    @property
    def text(self) -> str:
        """The marked line itself."""
        return "".join(self.excerpt[self.line - self.excerpt_start :][:1]).strip()

    @property
    def label(self) -> Message:
        if self.cell is None:
            return say("%(file)s:%(line)s", file=self.file, line=self.line)
        return say("%(file)s, cell %(cell)s, line %(line)s", file=self.file, cell=self.cell, line=self.line)


@dataclass(frozen=True)
class Example:
    """A failing case. `call` is Python that can be pasted; the others are empty where they do not apply."""

    call: str
    expected: str = ""
    got: str = ""


@dataclass(frozen=True)
class Picture:
    """The numbers behind a picture, from the student's own runs. The caption says the same in words.

    digits  kappa, error: one entry per problem; an error is relative, and None where it is not finite
    leak    inputs: [{name, allowed, moved}], two 0/1 matrices of outputs by input rows;
            outputs: a label per output; timeline: whether rows are in time order; folds: each output's fold or [];
            held_out, where known: for each output, the rows that its fold holds out
    splits  n; got, expected: lists of [train rows, test rows]
    curve   lams, in rising order; got, expected: the errors, None where not finite; got_lam, expected_lam
    rows    rows: some scored rows of a table; changed, moved: those that were changed, and whose predictions moved
    """

    kind: Literal["digits", "leak", "splits", "curve", "rows"]
    caption: Message
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    code: str
    message: Message
    function: str = ""
    place: Place | None = None
    details: tuple[Message, ...] = ()
    example: Example | None = None
    trace: tuple[Place, ...] = ()  # The student's own frames, outermost first.
    picture: Picture | None = None
    near_miss: Message | None = None
    hint: Message | None = None
    printed: str = ""  # The end of what the student's code printed during the failing call.
    also: tuple[Place, ...] = ()  # Up to two further lines that take part in the mistake at `place`.

    @property
    def why(self) -> Message | Literal[""]:
        """Empty, and not None, so that a course's own template may print it as it is."""
        return _WHY.get(self.code, "")


@dataclass(frozen=True)
class Note:
    """A statement outside the graded functions that was passed over. It costs nothing."""

    message: Message
    place: Place


class CheckFailed(AssertionError):
    """Raised by a probe. Under plain pytest it reads as the finding itself."""

    def __init__(self, finding: Finding) -> None:
        where = f"{finding.place.label}  " if finding.place else ""
        lines = [f"{where}{finding.message}", *map(str, finding.details)]
        lines += [f"{place.label}  {place.text}" for place in finding.also]
        lines += [str(finding.picture.caption)] if finding.picture else []
        lines += (
            [f"{name}: {text}" for name, text in vars(finding.example).items() if text]
            if finding.example
            else []
        )
        super().__init__("\n".join(lines))
        self.finding = finding
