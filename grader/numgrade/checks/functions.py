"""The `submission` and `reference` fixtures, and the functions and objects that they offer."""

import sys
from collections.abc import Mapping
from typing import Any

from numgrade.checks.failures import explain, no_value
from numgrade.checks.formatting import show_call
from numgrade.checks.harness import Harness, LoggedCall, root_of
from numgrade.checks.program import Program
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import say
from numgrade.model.work import MORE
from numgrade.runtime.arguments import mapped
from numgrade.runtime.codec import Handle, plain
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.session import Proxy, Wrap
from numgrade.runtime.watch import Watch

# One call's arguments, by the names that the stub gives its parameters.
Case = Mapping[str, Any]

_MOST_SHOWN_CALLS = 6  # Shown before a call on an object.


class Function:
    """A function, class or method under test. Calling it gives its result, or fails the check."""

    def __init__(
        self, name: str, parameters: tuple[str, ...] | None, harness: Harness, owner: "Instance | None" = None
    ) -> None:
        """Where the stub does not name the `parameters`, a case is passed in its own order."""
        self.name, self.parameters, self.harness, self._owner = name, parameters, harness, owner
        self._callee = repr(owner) if owner else name

    @property
    def last_asked(self) -> str:
        """The name behind its latest result. A check's own function may end in "Ridge.coef_" or "Ridge.predict"."""
        return self.name

    @property
    def program(self) -> Program:
        return self.harness.program

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        request = self._request(args, kwargs)
        if not self._owner:  # A method goes on with the random state that its constructor left.
            request = request._replace(seed=self.harness.next_seed(request))
        outcome = self._send(request)
        return self._returned(request, outcome, _as_raised(outcome.failure)).value

    def value(self, case: Case, seed: int = 0) -> Any:
        """The result for `case`, to be compared. The check's earlier calls may have left state behind."""
        __tracebackhide__ = True
        request = self._request_for(case, seed=seed)
        return self._returned(request, self._send(request)).value

    def run(self, case: Case, watch: Watch | None = None) -> Outcome:
        """Like `attempt`, but it fails the check unless the call returns."""
        __tracebackhide__ = True
        outcome = self.attempt(case, watch)
        if outcome.failure:
            raise CheckFailed(self.explain(outcome.failure, case))
        return outcome

    def attempt(self, case: Case, watch: Watch | None = None, judged: bool = False) -> Outcome:
        """The outcome of a call on the freshly loaded program. Its value is plain data, with no labels or objects.

        If it is `judged`, passing the check shows that the function works.
        """
        with self.harness.experiment(watch, judged):
            began = len(self.harness.log)
            outcome = self._experiment(case)
            value = as_data(outcome.value, case) if self.harness.objects else outcome.value
            seen = [sighting for entry in self.harness.log[began:] for sighting in entry.outcome.sightings]
        return outcome._replace(value=value, sightings=tuple(seen))

    @property
    def entries(self) -> list[LoggedCall]:
        """Its calls so far, in any check."""
        return [entry for entry in self.harness.log if entry.name == self.name and not entry.request.meddles]

    def explain(self, failure: Failure, case: Case) -> Finding:
        return explain(self.name, failure, self.show(case), self.harness)

    def show(self, case: Case) -> str:
        return self._script(self._request_for(case))

    def _experiment(self, case: Case) -> Outcome:
        return self._send(self._request_for(case, seed=0, labels=False))

    def _request_for(self, case: Case, **options: Any) -> Request:
        if self.parameters is None or tuple(case) == self.parameters:
            return self._request(tuple(case.values()), {}, **options)
        return self._request((), case, **options)

    def _request(self, args: tuple, kwargs: Case, **options: Any) -> Request:
        """Arguments go by position as far as they can, since students may rename parameters."""
        kwargs = dict(kwargs)
        for name in (self.parameters or ())[len(args) :]:
            if name not in kwargs:
                break
            args += (kwargs.pop(name),)
        takes = self.parameters
        if kwargs and takes is not None and MORE not in takes and (unknown := kwargs.keys() - takes):
            raise TypeError(f"{self.name} takes ({', '.join(takes)}), and no {min(unknown)}")
        if self._owner:
            return Request("", self._owner._handle, args, kwargs, **options)
        return Request(self.name, None, args, kwargs, **options)

    def _send(self, request: Request) -> Outcome:
        wrap = _wrapper(self.harness, root_of(self.name), None)
        return self.harness.call(self.name, request, wrap, self._callee, self.parameters or ())

    def _returned(
        self, request: Request, outcome: Outcome, error: type[CheckFailed] = CheckFailed
    ) -> Outcome:
        __tracebackhide__ = True
        if failure := outcome.failure:
            raise error(explain(self.name, failure, self._script(request, -1), self.harness))
        return outcome

    def _script(self, request: Request, until: int | None = None) -> str:
        """The call as Python, after the calls that made and fitted the objects that the check holds."""
        steps = self.harness.of_this_check[:until] if self._owner else []
        lines = show_calls([step for step in steps if not step.request.watch and step.request.labels])
        text = show_call(self._callee, request.args, request.kwargs)
        return "\n".join([*lines[: -1 if lines[-1:] == [text] else None], text])


def _as_raised(failure: Failure | None) -> type[CheckFailed]:
    """A class that fails the check, and that `pytest.raises` or `except` also takes for the student's exception."""
    if (
        not failure
        or "Exception" not in failure.types
        or {"StopIteration", "ExceptionGroup"} & {*failure.types}
    ):
        return CheckFailed
    homes = [sys.modules.get(name) for name in ("builtins", "numpy.linalg", "sklearn.exceptions")]
    found = (getattr(home, name, None) for name in failure.types for home in homes)
    kind = next(k for k in found if isinstance(k, type) and issubclass(k, Exception))
    bases = (CheckFailed,) if issubclass(CheckFailed, kind) else (CheckFailed, kind)
    return type(kind.__name__, bases, {"__str__": lambda _: failure.text})


class NoAttribute(CheckFailed, AttributeError):
    """Fails the check, unless it was `hasattr` that asked."""


class Instance(Proxy):
    """An object that stays with the student's code. Its attributes are fetched, and its methods called, there."""

    _harness: Harness
    _name: str  # In findings: "Ridge.fit".
    _text: str  # In examples: "model.fit".

    def __init__(self, harness: Harness, handle: Handle, name: str, text: str) -> None:
        vars(self).update(_harness=harness, _handle=handle, _name=name, _text=text)

    def __getattr__(self, attribute: str) -> Any:
        __tracebackhide__ = True
        if attribute.startswith("__"):  # numpy and pytest look for their protocols.
            raise AttributeError(attribute)
        return self._get(attribute)

    def __setattr__(self, attribute: str, value: Any) -> None:
        self._get("__setattr__")(attribute, value)

    def __getitem__(self, key: Any) -> Any:
        return self._get("__getitem__")(key)

    def __len__(self) -> int:
        return self._get("__len__")()

    def __bool__(self) -> bool:
        return True

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise ValueError("an object is no array")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._as_function()(*args, **kwargs)

    def __repr__(self) -> str:
        return self._text

    def _get(self, attribute: str) -> Any:
        __tracebackhide__ = True
        name, text = f"{self._name}.{attribute}", f"{self._text}.{attribute}"
        if (value := _read(self._harness, Request(attribute, self._handle), name, text)) is ...:
            message = say("%(name)s has no attribute %(attribute)s.", name=self._name, attribute=attribute)
            raise NoAttribute(Finding("wrong-result", message, self._name))
        return value

    def _as_function(self) -> Function:
        root, _, method = self._name.partition(".")
        parameters = self._harness.interface.classes.get(root, {}).get(method)
        return Function(self._name, parameters, self._harness, self)


def attributes_of(instance: Instance) -> dict[str, Any]:
    """Its public attributes that are data."""
    try:
        found = instance._get("__dict__")
    except NoAttribute:
        return {}
    public = {name: value for name, value in found.items() if not str(name).startswith("_")}
    return plain({name: value for name, value in public.items() if not isinstance(value, Instance)})


def _read(harness: Harness, request: Request, name: str, text: str) -> Any:
    """The value of a variable or an attribute, or `...` if there is none. Any other failure fails the check."""
    __tracebackhide__ = True
    outcome = harness.get(name, request, _wrapper(harness, name, text))
    if outcome.failure and outcome.failure.kind != "absent":
        raise CheckFailed(explain(name, outcome.failure, text, harness))
    return ... if outcome.failure else outcome.value


def as_data(result: Any, case: Case) -> Any:
    """`result` with each model in it replaced by its prediction for `case`, and other objects by their attributes."""
    return mapped(result, lambda part: _object_as_data(part, case) if isinstance(part, Instance) else part)


def _object_as_data(value: Instance, case: Case) -> Any:
    for method in ("predict", "transform"):
        try:
            return plain(value._get(method)(next(iter(case.values()), None)))
        except CheckFailed:
            continue
    return attributes_of(value) or value._handle


def _wrapper(harness: Harness, name: str, text: str | None) -> Wrap:
    """Gives a handle its Instance. Each object has only one, so that `model.fit(X, y) is model` holds."""

    def wrap(handle: Handle) -> Instance:
        objects = harness.objects
        if handle not in objects:
            made = sum(other._text.isidentifier() for other in objects.values())
            objects[handle] = Instance(harness, handle, name, text or f"model{made + 1 if made else ''}")
        return objects[handle]

    return wrap


def show_calls(entries: list[LoggedCall]) -> list[str]:
    """The first call and the last few as lines of Python, with each new object assigned to its name."""
    lines, named = [], set()
    for entry in entries:
        made = entry.outcome.value
        if text := entry.text():
            is_new = isinstance(made, Instance) and made._text.isidentifier() and made._text not in named
            lines.append(f"{made} = {text}" if is_new else text)
            named.add(repr(made))
    return lines[:1] + lines[1:][-_MOST_SHOWN_CALLS:]


class Submission:
    """Has the stub's functions, classes and variables as attributes."""

    def __init__(self, harness: Harness) -> None:
        self._harness, interface = harness, harness.interface
        makers = {name: methods.get("__init__", (MORE,)) for name, methods in interface.classes.items()}
        for name, parameters in (interface.functions | makers).items():
            setattr(self, name, Function(name, parameters, harness))

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        harness = self._harness
        if name not in harness.interface.variables:
            raise AttributeError(f"the stub has no {name}; it defines {', '.join(harness.interface.names)}")
        if (value := _read(harness, Request(name), name, name)) is ...:
            raise CheckFailed(no_value(name, name))
        return value
