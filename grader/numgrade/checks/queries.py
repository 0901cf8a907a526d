"""What a check asked of the submission, in a form that can be put to any solution again."""

from collections.abc import Iterable, Iterator, Mapping
from types import NoneType
from typing import TYPE_CHECKING, Any

from numgrade.runtime.codec import Handle
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.session import Proxy, Session

if TYPE_CHECKING:
    from numgrade.checks.harness import LoggedCall

# One step: a name, with the arguments of a call. Where they are None, its value is only read.
Access = tuple[str, tuple | None, Mapping[str, Any]]
# One step for a function or a variable. For a class: making an object, and then steps on that object.
Query = tuple[Access, ...]


def queries_in(calls: Iterable["LoggedCall"], name: str) -> Iterator[Query]:
    """The queries about `name` whose answers a check compared. Those of experiments are left out."""
    before: Query = ()
    for call in calls:
        root, _, attribute = call.name.partition(".")
        request, result = call.request, call.outcome.value
        if root != name or not request.labels or (request.owner and not (before and attribute)):
            continue
        step = attribute or name, request.args if call.callee else None, dict(request.kwargs)
        query = (*before, step) if request.owner else (step,)
        if not (isinstance(result, Proxy) or result is NoneType):
            if call.purpose == "value":
                yield query
        elif call.callee or not request.owner:
            before = query


def ask(session: Session, query: Query) -> Outcome:
    """Put `query` to the freshly loaded program, and give the outcome of its last step."""
    session.reset(forget=True)
    owner, outcome = None, Outcome()
    for name, args, kwargs in query:
        request = Request(name, owner, args or (), kwargs, seed=0)
        outcome = session.get(request) if args is None else session.call(request)
        owner = owner or outcome.value
        if outcome.failure or not isinstance(owner, Handle):
            break
    return outcome
