"""The `submission` and `reference` fixtures, and the functions that they offer."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numgrade.checks.failures import explain
from numgrade.checks.program import Program, live_program
from numgrade.checks.showing import show_call
from numgrade.model.findings import CheckFailed, Finding, Place
from numgrade.model.limits import Limits
from numgrade.runtime.outcome import Failure, Outcome, Watch

# One call's arguments, by the names that the stub gives its parameters.
Case = Mapping[str, Any]


@dataclass(eq=False)
class Function:
    """A function under test. Calling it gives its result as plain data, or fails the check."""

    name: str
    parameters: tuple[str, ...]
    program: Program
    limits: Limits = field(default_factory=Limits)
    # What the running check has done with it, which decides whether passing shows any real work.
    called: bool = False
    value_judged: bool = False
    has_returned: bool = False
    # The first call, in any check, that altered an argument.
    mutation: tuple[Case, str] | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        self.value_judged = True
        return self.run({**dict(zip(self.parameters[: len(args)], args, strict=True)), **kwargs}).value

    def run(self, case: Case, watch: Watch | None = None) -> Outcome:
        """Call it, and fail the check unless it returns."""
        __tracebackhide__ = True
        outcome = self.attempt(case, watch)
        if outcome.failure:
            raise CheckFailed(self.explain(outcome.failure, case))
        return outcome

    def attempt(self, case: Case, watch: Watch | None = None) -> Outcome:
        self.called = True
        outcome = self.program.runner.call(self.name, self.arguments(case), watch)
        self.has_returned |= not outcome.failure
        changed = [name for i, name in enumerate(self.parameters) if i in outcome.changed]
        if changed and not self.mutation and not (watch and watch.meddles):
            self.mutation = case, changed[0]
        return outcome

    def arguments(self, case: Case) -> tuple:
        """By position, since students may rename parameters."""
        names = self.parameters[: len(case)]
        if set(names) != set(case):
            raise TypeError(
                f"{self.name} takes ({', '.join(self.parameters)}), but the case gives ({', '.join(case)})"
            )
        return tuple(case[name] for name in names)

    def explain(self, failure: Failure, case: Case) -> Finding:
        return explain(self.name, failure, self.show(case), self.program, self.limits)

    def show(self, case: Case) -> str:
        return show_call(self.name, self.arguments(case))

    @property
    def place(self) -> Place | None:
        line = self.program.definitions.get(self.name)
        return self.program.place(line, whole=True) if line else None


class Submission:
    """Has the stub's functions as attributes."""

    def __init__(self, signatures: Mapping[str, tuple[str, ...]], program: Program, limits: Limits) -> None:
        vars(self).update(
            {name: Function(name, names, program, limits) for name, names in signatures.items()}
        )

    def __getattr__(self, name: str) -> Function:
        raise AttributeError(f"the stub has no function {name}; it defines {', '.join(vars(self))}")


def as_function(function: Function | Callable, case: Case) -> Function:
    """Lets a probe take a plain function of trusted code, which then runs in this process."""
    if isinstance(function, Function):
        return function
    name, names = getattr(function, "__name__", "function"), tuple(case)
    inspect.signature(function).bind(**case)

    def by_name(*args: Any) -> Any:
        return function(**dict(zip(names, args)))

    program = live_program({name: function})
    program.runner = live_program({name: by_name}).runner
    return Function(name, names, program)
