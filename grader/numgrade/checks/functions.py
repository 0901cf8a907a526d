"""The `submission` and `reference` fixtures, and the functions and objects that they offer."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

from numgrade.checks.failures import explain, no_value
from numgrade.checks.formatting import show_call
from numgrade.checks.harness import Harness, LoggedCall, root_of
from numgrade.checks.program import Program
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.limits import Limits
from numgrade.model.messages import say
from numgrade.model.work import MORE, Interface
from numgrade.runtime.arguments import copied, mapped
from numgrade.runtime.codec import Handle, plain
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Failure, Outcome
from numgrade.runtime.session import Proxy, TrustedSession, Wrap
from numgrade.runtime.watch import Watch

# One call's arguments, by the names that the stub gives its parameters.
Case = Mapping[str, Any]

RUNNING: ContextVar[Harness | None] = ContextVar("running", default=None)  # Of the check that is running.
_notebooks: list[Program] = []  # The one whose test cell is running in this process.
_MOST_STEPS = 6  # Shown before a call on an object.


class Function:
    """A function, class or method under test. Calling it gives its result, or fails the check."""

    def __init__(
        self,
        name: str,
        parameters: tuple[str, ...] | None,
        harness: Harness,
        owner: "Instance | None" = None,
    ) -> None:
        """Where the stub does not name the `parameters`, a case is passed in its own order."""
        self.name, self.parameters, self.harness, self._owner = name, parameters, harness, owner

    @property
    def last_asked(self) -> str:
        """What gave its latest result. A check's own function may end in "Ridge.coef_" or "Ridge.predict"."""
        return self.name

    @property
    def program(self) -> Program:
        return self.harness.program

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        request = self._request(args, kwargs)
        if not self._owner:  # A method draws on from where its object's making left off.
            request = request._replace(seed=self.harness.next_seed(request))
        outcome = self._send(request)
        return self._returned(request, outcome, _as_raised(outcome.failure)).value

    def value(self, case: Case, seed: int = 0) -> Any:
        """The result that a check compares. It may meet what the check's earlier calls left behind."""
        __tracebackhide__ = True
        request = self._request_for(case, seed=seed)
        return self._returned(request, self._send(request)).value

    def run(self, case: Case, watch: Watch | None = None) -> Outcome:
        """An experiment, which fails the check unless the call returns."""
        __tracebackhide__ = True
        outcome = self.attempt(case, watch)
        if outcome.failure:
            raise CheckFailed(self.explain(outcome.failure, case))
        return outcome

    def attempt(self, case: Case, watch: Watch | None = None, judged: bool = False) -> Outcome:
        """An experiment, on the freshly loaded program. Its result is plain data, with no labels or objects.

        If it is `judged`, passing the check shows that the function works.
        """
        with self.harness.experiment(watch, judged):
            began = len(self.harness.log)
            outcome = self._experiment(case)
            if not self.harness.objects:
                return outcome
            value = mapped(outcome.value, lambda part: _substance(part, case))
            seen = [sighting for entry in self.harness.log[began:] for sighting in entry.outcome.sightings]
        return outcome._replace(value=value, sightings=tuple(seen))

    @property
    def entries(self) -> list[LoggedCall]:
        """Its calls so far, in any check."""
        return [entry for entry in self.harness.log if entry.name == self.name and not entry.meddled]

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
        """By position as far as that goes, since students may rename parameters."""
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
        return self.harness.call(self.name, request, wrap, self._text(request), self.parameters or ())

    def _returned(
        self, request: Request, outcome: Outcome, error: type[CheckFailed] = CheckFailed
    ) -> Outcome:
        __tracebackhide__ = True
        if failure := outcome.failure:
            raise error(explain(self.name, failure, self._script(request, -1), self.harness))
        return outcome

    def _text(self, request: Request) -> Callable[[], str]:
        """It holds no `self`, or the log would be a cycle, which only the slow collector frees."""
        return partial(
            show_call, repr(self._owner) if self._owner else self.name, request.args, request.kwargs
        )

    def _script(self, request: Request, until: int | None = None) -> str:
        """The call as Python, after the calls that made and fitted the objects that the check holds."""
        steps = self.harness.of_this_check[:until] if self._owner else []
        lines = _steps([step for step in steps if not step.request.watch and step.request.labels])
        text = self._text(request)()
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


class _Composite(Function):
    """A check's own function that calls the submission: a `fit` and then a `predict`, say."""

    def __init__(self, function: Callable, harness: Harness) -> None:
        super().__init__(getattr(function, "__name__", "function"), None, harness)
        self._plain = function
        self._entries: list[LoggedCall] = []  # Of its latest run.
        self._finding: Finding | None = None

    def __call__(self, /, **case: Any) -> Any:
        return self.value(case)

    def value(self, case: Case, seed: int = 0) -> Any:
        began = len(self.harness.log)
        try:
            with self.harness.seeded(seed):
                return self._plain(**copied(dict(case)))
        finally:
            self._entries = self.harness.log[began:]
            self.name = root_of(self._entries[0].name) if self._entries else self.name

    def attempt(self, case: Case, watch: Watch | None = None, judged: bool = False) -> Outcome:
        outcome = super().attempt(case, watch, judged)
        if watch and not self._entries:  # It never called the submission, so it is itself what is watched.
            return _trusted(self._plain).attempt(case, watch)
        return outcome

    @property
    def entries(self) -> list[LoggedCall]:
        return [entry for entry in self._entries if not entry.meddled]

    @property
    def last_asked(self) -> str:
        return self._entries[-1].name if self._entries else self.name

    def explain(self, failure: Failure, case: Case) -> Finding:
        return self._finding or super().explain(failure, case)

    def show(self, case: Case) -> str:
        with self.harness.aside():
            self.attempt(case)
        return "\n".join(_steps(self._entries))

    def _experiment(self, case: Case) -> Outcome:
        try:
            value = self.value(case)
        except CheckFailed as failed:
            self._finding = failed.finding
            return Outcome(failure=self._entries[-1].outcome.failure or Failure("raised"))
        seen = [sighting for entry in self._entries for sighting in entry.outcome.sightings]
        value = mapped(value, lambda part: _substance(part, case))
        return Outcome(plain(value), sightings=tuple(seen))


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
        harness, name, text = self._harness, f"{self._name}.{attribute}", f"{self._text}.{attribute}"
        wrap = _wrapper(harness, name, text)
        outcome = harness.get(name, Request(attribute, self._handle), wrap, lambda: "")
        if failure := outcome.failure:
            if failure.kind != "absent":
                raise CheckFailed(explain(name, failure, text, harness))
            message = say("%(name)s has no attribute %(attribute)s.", name=self._name, attribute=attribute)
            raise NoAttribute(Finding("wrong-result", message, self._name))
        return outcome.value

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


def _substance(value: Any, case: Case) -> Any:
    """An object as data. A fitted model is what it predicts, since it may hold mere diagnostics too."""
    if not isinstance(value, Instance):
        return value
    for method in ("predict", "transform"):
        try:
            return plain(value._get(method)(next(iter(case.values()), None)))
        except CheckFailed:
            continue
    return attributes_of(value) or value._handle


def _wrapper(harness: Harness, name: str, text: str | None) -> Wrap:
    """One Instance for each object, so that `model.fit(X, y) is model` can be asked."""

    def wrap(handle: Handle) -> Instance:
        objects = harness.objects
        if handle not in objects:
            made = sum(other._text.isidentifier() for other in objects.values())
            objects[handle] = Instance(harness, handle, name, text or f"model{made + 1 if made else ''}")
        return objects[handle]

    return wrap


def _steps(entries: list[LoggedCall]) -> list[str]:
    lines, named = [], set()
    for entry in entries:
        made = entry.outcome.value
        if text := entry.text():
            is_new = isinstance(made, Instance) and made._text.isidentifier() and made._text not in named
            lines.append(f"{made} = {text}" if is_new else text)
            named.add(repr(made))
    return lines[:1] + lines[1:][-_MOST_STEPS:]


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
        outcome = harness.get(name, Request(name), _wrapper(harness, name, name), lambda: "")
        if failure := outcome.failure:
            if failure.kind != "absent":
                raise CheckFailed(explain(name, failure, name, harness))
            raise CheckFailed(no_value(name, name))
        return outcome.value


def as_function(function: Function | Callable, case: Case) -> Function:
    """Lets a probe take a method, a check's own function around the submission, or any trusted function."""
    if isinstance(function, Function):
        return function
    if isinstance(function, Instance):
        return function._as_function()
    inspect.signature(function).bind(**case)
    harness = RUNNING.get()
    return _Composite(function, harness) if harness else _trusted(function)


def _trusted(function: Callable) -> Function:
    """It runs in this process, and is given the case by keyword."""
    name = getattr(function, "__name__", "function")
    session = TrustedSession({name: function})
    program = replace(_notebooks[-1], session=session) if _notebooks else Program(session)
    return Function(name, (MORE,), Harness(program, Interface({name: ()}), Limits()))


@contextmanager
def offering_probes(program: Program, limits: Limits, namespace: dict[str, Any]) -> Iterator[None]:
    """For a test cell, beside the student's code: probes know the notebook's lines, and `submission` is its globals."""
    theirs = {name: namespace[name] for name in namespace.keys() & {"submission"}}
    variables = tuple(name for name, value in namespace.items() if not inspect.isfunction(value))
    functions: dict[str, tuple[str, ...]] = dict.fromkeys(namespace.keys() - variables, (MORE,))
    namespace["submission"] = Submission(Harness(program, Interface(functions, {}, variables), limits))
    _notebooks.append(program)
    try:
        yield
    finally:
        _notebooks.pop()
        namespace.pop("submission", None)
        namespace.update(theirs)
