"""The loader: it runs a piece of work in a session, cell by cell and a statement at a time."""

import time
from types import CodeType

from numgrade.checks.plan import Plan
from numgrade.checks.program import PassedOver, Program
from numgrade.model.work import Work
from numgrade.runtime.cell_runner import EndOfCell
from numgrade.runtime.interpreter import compiled
from numgrade.runtime.outcome import Failure
from numgrade.runtime.session import Session
from numgrade.source.graded_code import cell_file, graded_cells, split_cell
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Located, future_flags


class Loader(Program):
    """A program that runs only when it is told to `advance`.

    A statement that fails costs only the names that it would have defined. But a notebook's own tests count on
    Jupyter's rules, so with those it ends its cell, unless the cause may be ours.
    """

    def __init__(
        self, plan: Plan, work: Work, session: Session, cells: list[list[Located]] | None = None
    ) -> None:
        super().__init__(session, work, seconds=0)
        self._plan, self._position = plan, 0
        self._cells = cells or graded_cells(work, plan.interface.names)
        statements = [statement for cell in self._cells for _, statement in cell]
        self._flags = future_flags(statements)
        answering = needed_for(plan.interface.variables, statements) if plan.interface.variables else ()
        self._computing_answers = {id(statements[i]) for i in answering}
        self._over_limit: dict[Located, Failure] = {}  # Not waited for again after a restart.

    def advance(self, position: int | None = None) -> None:
        for cell in self._cells[self._position : position]:
            self._run_cell([("<seeds>", statement) for statement in split_cell(self._plan.before_each_cell)])
            self._run_cell(cell)
            if self._plan.has_tests and self.work:
                ending = EndOfCell(cell_file(self.work, self._position), self.work.cells[self._position].code)
                self.session.execute(ending, self._plan.limits.answer_seconds)
            self._position += 1

    def restart(self) -> None:
        """Go back to before the first cell, in a new process."""
        self.session.restart()
        self._over_limit = {
            each.located: each.failure for each in self.passed_over if each.failure.kind == "limit"
        }
        self._position, self.statements, self.passed_over = 0, [], []

    def _run_cell(self, cell: list[Located]) -> None:
        as_jupyter = self._plan.has_tests
        for file, statement in () if as_jupyter else cell:
            self.branches |= {number: (file, line) for number, line in statement.branches.items()}
        codes = [compiled(file, statement, self._flags) for file, statement in cell]
        # The line and the failure that end the cell. Jupyter runs nothing of a cell that has a syntax error.
        errors = (error for _, error in codes if as_jupyter and error and not error.cause)
        stop = next(((error.frames[0], error) for error in errors), None)
        for located, (code, failure) in zip(cell, codes):
            self.statements.append(located)
            if stop:
                self.passed_over.append(PassedOver(stop[0], located, stop[1], began=False))
            elif failure := self._execute(located, code) if code else failure:
                line = (located[0], located[1].line) if code else failure.frames[0]
                self.passed_over.append(PassedOver(line, located, failure, began=bool(code)))
                if failure.cause:
                    self.session.undefined |= dict.fromkeys(located[1].binds, failure.cause)
                elif as_jupyter:
                    stop = line, failure

    def _execute(self, located: Located, code: CodeType) -> Failure | None:
        may_answer = id(located[1]) in self._computing_answers or not self._plan.interface.names
        began = time.monotonic()
        seconds = self._plan.limits.answer_seconds if may_answer else None
        failure = self._over_limit.get(located) or self.session.execute(code, seconds).failure
        if not failure or not failure.was_stopped:
            self.seconds += time.monotonic() - began
        return failure
