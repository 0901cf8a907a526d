"""Does the function refuse what it should, and leave its arguments alone?"""

from collections.abc import Callable

from numgrade.checks.api import fail
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed, Example, Finding
from numgrade.model.messages import say
from numgrade.runtime.arguments import ReadOnly


def assert_rejects(function: Function | Callable, case: Case, error: type[Exception] = ValueError) -> None:
    """The call raises `error`. A generator may wait until it is iterated."""
    __tracebackhide__ = True
    function = as_function(function, case)
    failure = function.attempt(case).failure
    names = {"name": function.name, "error": error.__name__}
    if failure is None:
        fail(function, case, say("%(name)s should raise %(error)s for this call, but returned.", **names))
    if error.__name__ in failure.types:
        return
    # Code that never returns at all is broken, whichever exception it raises here.
    if failure.kind == "raised" and any(not entry.outcome.failure for entry in function.entries):
        got = "".join(failure.types[:1])
        fail(
            function,
            case,
            say("%(name)s should raise %(error)s for this call, not %(got)s.", got=got, **names),
        )
    raise CheckFailed(function.explain(failure, case))


def assert_inputs_unchanged(function: Function | Callable, case: Case) -> None:
    """Neither this call nor any before it, in this check or another, altered an argument."""
    __tracebackhide__ = True
    function = as_function(function, case)
    if not any(entry.outcome.changed for entry in function.entries):
        function.run(case)
    for entry in function.entries:
        if entry.outcome.changed:
            arguments = dict(zip(entry.parameters, (*entry.request.args, *entry.request.kwargs.values())))
            argument = entry.parameters[entry.outcome.changed[0]]
            message = say("%(name)s changes its argument %(argument)s.", name=entry.name, argument=argument)
            # A check's own function may have other parameters than the call inside it that did this.
            altered = arguments if entry.name == function.name and not entry.request.owner else case
            failure = function.attempt(altered, ReadOnly()).failure
            written = failure.frames[-1:] if failure and "read-only" in failure.text else ()
            place = next(map(function.program.place, written), None)
            raise CheckFailed(
                Finding("mutates-input", message, entry.name, place, example=Example(entry.text()))
            )
