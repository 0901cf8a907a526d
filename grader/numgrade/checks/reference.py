"""The course's own code, which is trusted and runs in the grader: the reference and known wrong solutions."""

import io
import pickle
import warnings
from collections.abc import Hashable, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from numgrade.checks.course_errors import authors_mistake
from numgrade.checks.queries import Query, ask
from numgrade.model.limits import MIB
from numgrade.model.messages import Message
from numgrade.runtime.arguments import Formula, copied, mapped
from numgrade.runtime.codec import encode, nowhere, raw_parts
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import LimitReached, Outcome
from numgrade.runtime.session import Proxy, Session, Wrap
from numgrade.runtime.state import reseed

REFERENCE = ""  # Among the known solutions, the one with no mistake to name.
_MOST_ANSWERS = 5000  # A check that derives its inputs from the student's results never repeats one.


class Unanswered(Exception):
    """The self-check has no stored answer for this call, so the case is passed over."""


def key_of(request: Request) -> Hashable:
    """A key that is equal for two requests with the same name and arguments."""
    held: list[object] = []

    def without(value: Any) -> Any:
        if type(value) is np.ndarray:  # Its own way of being pickled is slow.
            return raw_parts(value) or value
        return held.append(value) if callable(value) and not isinstance(value, Formula) else value

    data = pickle.dumps(mapped((request.args, request.kwargs), without))
    return request.name, data, *(part._handle if isinstance(part, Proxy) else part for part in held)


class ReferenceSession(Session):
    """The reference as a session. Its results come as they are, and each is computed once."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace
        self._known: dict[Hashable, Any] = {}
        self.asked: dict[Hashable, Request] = {}  # What it has had to work out or look up.

    def get(self, request: Request, wrap: Wrap = nowhere) -> Outcome:
        self.asked[request.name] = request
        return Outcome(copied(self._namespace[request.name]))

    def call(self, request: Request, wrap: Wrap = nowhere) -> Outcome:
        key = key_of(request), request.seed
        if key not in self._known:
            if len(self.asked) < _MOST_ANSWERS:
                self.asked[key] = request._replace(args=copied(request.args))
            value = self._work_out(request)
            if not is_data(value):  # Such as a model, which the check goes on to fit.
                return Outcome(value)
            if len(self._known) >= _MOST_ANSWERS:
                self._known.popitem()
            self._known[key] = value
        return Outcome(copied(self._known[key]))  # A check may alter it, and the next student needs it too.

    def reset(self, forget: bool = False) -> None:
        """Nothing to do: a reference keeps no state that matters."""

    def undo(self) -> None:
        """Nothing to do: the check itself holds the reference's objects."""

    def _work_out(self, request: Request) -> Any:
        function = self._namespace[request.name]
        reseed(request.seed or 0)
        try:
            with redirect_stdout(io.StringIO()):
                value = function(*copied(request.args), **copied(request.kwargs))
                return list(value) if isinstance(value, Iterator) else value
        except Unanswered:
            raise
        except Exception as error:
            cure = "Correct the reference, or keep this input out of the checks."
            raise authors_mistake(error, Path(f"reference of {request.name}"), cure) from None


def is_data(value: Any) -> bool:
    """Whether `value` can be encoded whole, with no object in it."""
    objects: list[object] = []
    try:
        encode(value, lambda part: nowhere(objects.append(part)), labels=False)  # type: ignore[func-returns-value]
    except LimitReached:
        return False
    return not objects


@dataclass
class KnownAnswers:
    """What the reference and each known wrong solution answer, to the queries that judge one name."""

    queries: tuple[Query, ...]
    sources: dict[str, str]  # By the sentence that names the mistake.
    # By mistake and query. A handout has these, and no sources.
    answers: dict[tuple[str, int], Outcome] = field(default_factory=dict)
    traits: list[list[Message]] = field(default_factory=list)  # Of each query, once they are needed.
    _sessions: dict[str, Session] = field(default_factory=dict)

    def answer(self, mistake: str, query: int) -> Outcome:
        """What the solution with that `mistake` answers. It is worked out only now, as one query rules most out."""
        if (mistake, query) not in self.answers:
            with warnings.catch_warnings(action="ignore"):
                if mistake not in self._sessions:
                    self._sessions[mistake] = Session({"__name__": "__main__"}, 100 * MIB)
                    self._sessions[mistake].execute(compile(self.sources[mistake], "<known>", "exec"))
                self.answers[mistake, query] = ask(self._sessions[mistake], self.queries[query])
        return self.answers[mistake, query]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sessions": {}}
