"""The reference as a fixture: trusted code in the grader's process, whose answers are computed once."""

import pickle
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from numgrade.checks.model import authors_mistake
from numgrade.runtime.arguments import copied
from numgrade.runtime.outcome import Outcome, Watch
from numgrade.sandbox.wire import with_handles

_MOST_ANSWERS = 5000  # A check that derives its inputs from the student's results never repeats one.


class Answers:
    def __init__(self, functions: Mapping[str, Callable]) -> None:
        self._functions = functions
        self._known: dict[tuple, tuple[str, tuple, Any]] = {}

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        callables: list[Callable] = []
        key = (name, pickle.dumps(with_handles(args, callables)), *callables)
        if key not in self._known:
            if len(self._known) >= _MOST_ANSWERS:
                self._known.popitem()
            self._known[key] = name, copied(args), self._answer(name, args)
        value = self._known[key][2]
        return Outcome(copied(value))  # A check may alter it, and the next student needs it as it was.

    def questions(self, name: str) -> tuple[tuple, ...]:
        """The arguments that the checks have given to this function so far."""
        return tuple(args for asked, args, _ in self._known.values() if asked == name)

    def _answer(self, name: str, args: tuple) -> Any:
        function = self._functions[name]
        try:
            value = function(*copied(args))
            return list(value) if isinstance(value, Iterator) else value
        except Exception as error:
            cure = "Correct the reference, or keep this input out of the checks."
            raise authors_mistake(error, Path(function.__code__.co_filename), cure) from None
