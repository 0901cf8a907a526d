"""The student's program: a sequence of cells that is run up to a position, and can be run again."""

import linecache
import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath
from typing import Any

from numgrade.checks.plan import Check
from numgrade.model.findings import Place
from numgrade.model.limits import Limits
from numgrade.model.messages import printable
from numgrade.model.work import Work
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.rerun import Rerun, Script
from numgrade.runtime.session import Session
from numgrade.source.graded_code import cell_file
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Located, Statement

_CONTEXT = 2  # Lines shown on each side of the marked one.
_WIDEST = 200
_SLOWER_AGAIN = 10  # Times as long as the first run: a watch slows the code, and other data may too.


@dataclass(frozen=True)
class PassedOver:
    """A statement that did not run to its end, because of a failure at `line`."""

    line: Line
    located: Located
    failure: Failure
    began: bool = True

    @property
    def statement(self) -> Statement:
        return self.located[1]


@dataclass
class Program:
    """Code that is loaded in a session, with its statements so far and those of them that failed."""

    session: Session
    work: Work | None = None  # None for code that we did not load, as in a running notebook.
    statements: list[Located] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    branches: dict[int, Line] = field(default_factory=dict)  # By their number.
    label: Callable[[str], str] = os.path.basename  # What to call a file that is not part of `work`.
    seconds: float = Limits.answer_seconds  # What running it took, or may have taken.
    _behind: dict[tuple, list[Located]] = field(default_factory=dict)

    def advance(self, position: int | None = None) -> None:
        """Run what has not run yet of the first `position` cells, by default all. Only a `Loader` has any."""

    def reach(self, checks: Sequence[Check]) -> Iterator[list[Check]]:
        """Run the program to each position in turn, and yield the checks that stand there."""
        positions, end = (self.work.positions, len(self.work.cells)) if self.work else ({}, 0)

        def position_of(check: Check) -> int:
            return positions.get(check.name, end)

        for position, group in groupby(sorted(checks, key=position_of), position_of):
            self.advance(position)
            yield list(group)

    def rerun(
        self,
        watch: Callable[[Script], Any],
        files: Mapping[str, bytes] | None = None,
        statements: Sequence[Located] | None = None,
        seconds: float = 0,
    ) -> Outcome:
        """Have `watch` run the statements afresh, by default all so far, with these files replaced by name.

        The outcome's value is what `watch` returns. Statements that never began or ran into a limit are left out.
        A watch that makes many runs asks for more `seconds`.
        """
        lost = {each.located for each in self.passed_over if not each.began or each.failure.was_stopped}
        chosen = [
            each for each in (self.statements if statements is None else statements) if each not in lost
        ]
        bare = [(file, Statement(s.line, s.text, s.node)) for file, s in chosen if s.node]
        return self.session.run(Rerun(pickle.dumps(bare), files or {}, watch), self.rerun_seconds + seconds)

    @property
    def rerun_seconds(self) -> float:
        return _SLOWER_AGAIN * (1 + self.seconds)

    def behind(self, *names: str) -> list[Located]:
        """The statements that define these names and all that they use."""
        if (key := (len(self.statements), *names)) not in self._behind:
            needed = needed_for(names, [statement for _, statement in self.statements])
            self._behind[key] = [self.statements[i] for i in needed]
        return self._behind[key]

    def failed_behind(self, *names: str) -> list[PassedOver]:
        """The failed statements among those that these names need."""
        behind = set(self.behind(*names)) if self.passed_over else ()
        return [failed for failed in self.passed_over if failed.located in behind]

    def branches_of(self, name: str) -> set[int] | None:
        """The numbers of the branches in `name` and its helpers. None where some branches are not recorded."""
        if self.work is None or self.work.modules:
            return None
        behind = self.behind(name) if self.branches else []
        return {branch for _, statement in behind for branch in statement.branches}

    def place(self, at: Line) -> Place | None:
        """The line with an excerpt, under the student's name for its file. None if it is not their code."""
        filename, line = at
        file, number, text = self.source(filename)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not text or not 1 <= line <= len(lines):
            return None
        start = max(1, line - _CONTEXT)
        excerpt = tuple(printable(text[:_WIDEST]) for text in lines[start - 1 : line + _CONTEXT])
        return Place(file, line, number, excerpt, start)

    def source(self, filename: str) -> tuple[str, int | None, str]:
        """What the student calls the file, the number of the cell, and its text."""
        # The child names the file, so nothing but the work's own text may be looked up for it.
        if self.work is None:
            return self.label(filename), None, "".join(linecache.getlines(filename))
        for index, cell in enumerate(self.work.cells):
            if filename == cell_file(self.work, index):
                return self.work.file, cell.number, cell.text
        path = PurePath(filename).as_posix()
        name = max((name for name in self.work.modules if path.endswith(f"/{name}")), key=len, default="")
        return name, None, self.work.modules.get(name, "")
