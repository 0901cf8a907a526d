"""Running a study again and again, with all that is random or chosen by rows held as it was in the plain run."""

import ast
import copy
import io
import time
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout
from types import CodeType

import numpy as np

from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.observer import Observer
from numgrade.instrument.rewrite import Expression, Snippet, expressions_in, nested_codes, observed_code
from numgrade.instrument.studies.libraries import Hooks, quiet_builtins
from numgrade.instrument.studies.listener import Listener
from numgrade.instrument.studies.meetings import RunLog
from numgrade.instrument.studies.own_code import OwnCode
from numgrade.instrument.studies.running import Alteration, PlainMemory, Running
from numgrade.runtime.rerun import Script
from numgrade.runtime.state import close_figures, own_modules_unloaded
from numgrade.source.slicer import needed_for
from numgrade.source.statements import Statement


class Undecided(Exception):
    """No experiment can tell. The argument is a word for the reason."""


class Rerunner:
    def __init__(self, script: Script, report: str | None, seconds: float, hooks: Hooks) -> None:
        self._script, self.report, self._hooks = script, report, hooks
        self._memory = PlainMemory()
        self.tables = self._memory.tables
        self.chosen = list(range(len(script.statements)))  # The positions of the statements that are run.
        self.weak = False  # Whether weak operators are meetings too.
        self.ignored: set[Expression] = set()  # Operators that never meet the target.
        self._codes = [_compiled(*located) for located in script.statements]
        self._expressions = [
            e for code in self._codes for part in nested_codes(code) for e in expressions_in(part)
        ]
        self._deadline, self._namespace = time.process_time() + seconds, dict(script.namespace)

    def needed(self, positions: Iterable[int]) -> list[int]:
        """The statements behind the report or, if there is none, behind those at these positions."""
        statements = [statement for _, statement in self._script.statements]
        return needed_for([self.report], statements) if self.report else needed_for([], statements, positions)

    def first_to_read(self, attribute: str) -> int:
        """The position of the first statement that reads an attribute of this name, or -1."""
        reading = (
            position
            for position, (_, statement) in enumerate(self._script.statements)
            if any(getattr(node, "attr", "") == attribute for node in statement.nodes)
        )
        return next(reading, -1)

    def run(self, alteration: Alteration | None = None, observer: Observer | None = None) -> RunLog:
        """`observer` sees the values too. Raises Undecided once the study has had its time."""
        if time.process_time() > self._deadline:
            raise Undecided("time")
        running = Running(alteration or Alteration(), self._memory)
        own_code = OwnCode(running, self._expressions, self.weak, self.ignored, observer)
        self._script.namespace = self._namespace | {"__builtins__": quiet_builtins()}
        self._hooks.listener = Listener(running)
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                np.errstate(all="ignore"),
                redirect_stdout(io.StringIO()),
                own_modules_unloaded(),
                own_code.observing_code(self._codes),
            ):
                for position in self.chosen:
                    self._hooks.refresh()
                    running.begin_statement(position)
                    own_code.begin_statement(position)
                    if failure := self._script.execute(self._codes[position]):
                        running.log.failures.append(failure)
        finally:
            self._hooks.listener = None
            close_figures()
        running.log.report = numbers_in(self._script.namespace.get(self.report or ""))
        return running.log


def _compiled(file: str, statement: Statement) -> CodeType:
    snippet = Snippet(file, statement.line, statement.text)
    try:
        return observed_code(snippet, copy.deepcopy(statement.node) or ast.Pass())
    except SyntaxError:  # Such as `return` outside a function.
        return compile("", file, "exec")
