"""The harness sends the checks' requests to one program, and logs them for probes and scoring."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from numgrade.checks.formatting import show_call
from numgrade.checks.program import Program
from numgrade.checks.reference import key_of
from numgrade.model.limits import Limits
from numgrade.model.work import MORE, Interface
from numgrade.runtime.codec import Handle
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.session import Proxy, Wrap
from numgrade.runtime.watch import Watch

# Why a check made a call:
#   value       it judges what comes back
#   experiment  it only looks for a fault
#   aside       the call counts for nothing
Purpose = Literal["value", "experiment", "aside"]


def root_of(name: str) -> str:
    """The name in the stub: "Ridge" for "Ridge.fit"."""
    return name.partition(".")[0]


class LoggedCall(NamedTuple):
    """One request to the program, with its outcome: a call, or the reading of a variable or an attribute."""

    name: str  # Such as "Ridge.fit".
    request: Request
    purpose: Purpose
    outcome: Outcome  # Its value is only a type, or the object that was made.
    callee: str = ""  # What was called, as Python: "model.fit". Empty where a value was only read.
    stub_parameters: tuple[str, ...] = ()

    def text(self) -> str:
        """The call as Python."""
        return self.callee and show_call(self.callee, self.request.args, self.request.kwargs)

    @property
    def parameters(self) -> tuple[str, ...]:
        """A name for each argument."""
        named = [name for name in self.stub_parameters if name != MORE]
        by_position = (named[i] if i < len(named) else str(i + 1) for i in range(len(self.request.args)))
        return (*by_position, *self.request.kwargs)

    @property
    def reached(self) -> tuple[int, ...]:
        """The numbers of the branches that the unaltered code took."""
        return () if self.request.meddles else self.outcome.reached


class Harness:
    def __init__(self, program: Program, interface: Interface, limits: Limits, explains: bool = True) -> None:
        self.program, self.interface, self.limits = program, interface, limits
        self.explains = explains  # False where only the score is wanted.
        self.log: list[LoggedCall] = []
        self.objects: dict[Handle, Any] = {}  # Those that the running check holds.
        # For each name of the stub: the functions it calls that are replaced by the reference's.
        self.stand_ins: dict[str, dict[str, Callable]] = {}
        self._check_began = 0
        self._repeats: Counter[Hashable] = Counter()
        self._purpose: Purpose = "value"
        self._watch: Watch | None = None
        self._in_experiment = False
        self._seed: int | None = None

    @property
    def of_this_check(self) -> list[LoggedCall]:
        return self.log[self._check_began :]

    def begin_check(self) -> None:
        self.program.session.reset(forget=True)
        self.objects.clear()
        self._repeats.clear()
        self._check_began = len(self.log)

    @contextmanager
    def experiment(self, watch: Watch | None = None, judged: bool = False) -> Iterator[None]:
        """The calls inside run under `watch` on the freshly loaded program, and their effects are undone."""
        if self._in_experiment:
            yield
            return
        session, purpose, held = self.program.session, self._purpose, dict(self.objects)
        session.reset()
        self._in_experiment, self._watch = True, watch
        self._purpose = "experiment" if purpose == "value" and not judged else purpose
        try:
            yield
        finally:
            self._in_experiment, self._watch, self._purpose = False, None, purpose
            self.objects = held
            session.undo()
            session.reset()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """The calls inside count neither for nor against the running check."""
        purpose, self._purpose = self._purpose, "aside"
        try:
            yield
        finally:
            self._purpose = purpose

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """The calls inside are all seeded with `seed`."""
        before, self._seed = self._seed, seed
        try:
            yield
        finally:
            self._seed = before

    def next_seed(self, request: Request) -> int:
        """0 for a new call, and one more each time that a check repeats it: the same on the reference's side."""
        if self._seed is not None:
            return self._seed
        key = key_of(request)
        self._repeats[key] += 1
        return self._repeats[key] - 1

    def get(self, name: str, request: Request, wrap: Wrap) -> Outcome:
        return self._logged(name, request, self.program.session.get(request, wrap))

    def call(
        self, name: str, request: Request, wrap: Wrap, callee: str, parameters: tuple[str, ...]
    ) -> Outcome:
        if self._watch or self.stand_ins:
            request = request._replace(watch=self._watch, stand_ins=self.stand_ins.get(root_of(name), {}))
        return self._logged(name, request, self.program.session.call(request, wrap), callee, parameters)

    def _logged(
        self,
        name: str,
        request: Request,
        outcome: Outcome,
        callee: str = "",
        parameters: tuple[str, ...] = (),
    ) -> Outcome:
        is_object = isinstance(outcome.value, Proxy)
        # Making an object or raising shows no value yet, and keeping every value would take memory without limit.
        purpose = (
            "experiment" if (is_object or outcome.failure) and self._purpose == "value" else self._purpose
        )
        kept = outcome if is_object else outcome._replace(value=type(outcome.value))
        self.log.append(LoggedCall(name, request, purpose, kept, callee, parameters))
        return outcome
