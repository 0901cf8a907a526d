"""Findings and notes for code that raised, crashed or ran into a limit."""

from collections.abc import Sequence
from dataclasses import replace

from numgrade.checks.harness import Harness, root_of
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.model.findings import Example, Finding, Note
from numgrade.model.limits import Limit, Limits
from numgrade.model.messages import Message, say
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Failure

_MOST_NOTES = 10
NO_VALUE = say("%(name)s has no value yet.")


def no_value(variable: str, blamed: str) -> Finding:
    """The finding for a variable that is not set. `blamed` is the name that loses points by it."""
    return Finding("missing", replace(NO_VALUE, values={"name": variable}), blamed)


def explain(name: str, failure: Failure, call: str, harness: Harness) -> Finding:
    """The finding for a `call` of the function `name` that ended in `failure`."""
    program, limits = harness.program, harness.limits
    needed = root_of(name) if failure.kind == "absent" or failure.is_unwritten else failure.undefined_name
    for failed in reversed(program.passed_over):
        if needed in failed.statement.binds:
            text = say(
                "%(name)s was never defined, because this statement %(happened)s",
                name=needed,
                happened=what_happened(failed.failure, limits),
            )
            return Finding(_code(failed.failure), text, name, program.place(failed.line))

    if failure.kind == "absent" and name in harness.interface.classes:
        return Finding("missing", say("There is no class named %(name)s.", name=name), name)
    if failure.kind == "absent":
        return Finding("missing", say("There is no function named %(name)s.", name=name), name)
    if failure.is_unwritten:
        message = say("%(name)s is not written yet: it still raises NotImplementedError.", name=name)
        return replace(finding_of(failure, message, name, program), trace=())
    message = say("%(name)s %(happened)s", name=name, happened=what_happened(failure, limits))
    return replace(finding_of(failure, message, name, program), example=Example(call))


def uncomputed(variable: str, program: Program, limits: Limits) -> Finding | None:
    """The finding for the first failed statement that `variable` needs, if there is one."""
    for failed in program.failed_behind(variable):
        message = say(
            "%(name)s could not be computed, because this statement %(happened)s",
            name=variable,
            happened=what_happened(failed.failure, limits, slow=True),
        )
        return finding_of(failed.failure, message, variable, program, failed.line)
    return None


def finding_of(failure: Failure, message: Message, name: str, program: Program, *line: Line) -> Finding:
    """A finding that highlights the innermost of the student's lines in the traceback, or else `line`."""
    trace = tuple(filter(None, map(program.place, failure.frames or line)))
    code = "missing" if failure.is_unwritten else _code(failure)
    return Finding(code, message, name, trace[-1] if trace else None, trace=trace)


def notes_on(program: Program, plan: Plan, findings: Sequence[Finding]) -> tuple[Note, ...]:
    """The statements that were passed over at no cost: no finding points to them, and no answer needed them."""
    reported = {place for finding in findings for place in (finding.place, *finding.trace)}
    needed = program.failed_behind(*(f.function for f in findings if f.function in plan.interface.variables))
    notes: dict[Line, Note] = {}
    for failed in program.passed_over:
        happened = what_happened(failed.failure, plan.limits, slow=not plan.interface.names)
        places = set(map(program.place, (failed.line, *failed.failure.frames[:1])))
        if (place := program.place(failed.line)) and failed not in needed and not places & reported - {None}:
            notes[failed.line] = Note(
                say("This statement was passed over. It %(happened)s", happened=happened), place
            )
        if len(notes) == _MOST_NOTES:
            break
    return tuple(notes.values())


def _code(failure: Failure) -> str:
    return "limit" if failure.kind == "limit" else "error"


def what_happened(failure: Failure, limits: Limits, slow: bool = False) -> Message:
    """The end of a sentence whose subject is a function or a statement. With `slow`, its limit was `answer_seconds`."""
    limits = replace(limits, cpu_seconds=limits.answer_seconds) if slow else limits
    kind = failure.types[0] if failure.types else ""
    if failure.kind == "limit":
        return _which_limit(failure.limit, limits)
    if failure.kind == "crashed":
        return say("ended the whole Python process (%(how)s).", how=failure.text)
    if "SyntaxError" in failure.types:
        return say("has a syntax error: %(text)s", text=failure.text)
    if kind == "SystemExit":
        return say("calls exit().")
    if kind == "EOFError":
        return say("waits for input, and nobody types during grading.")
    return say("raised %(error)s", error=f"{kind}: {failure.text}" if failure.text else kind)


def _which_limit(name: Limit | None, limits: Limits) -> Message:
    limit = f"{getattr(limits, name or '', 0):g}"
    return {
        "cpu_seconds": say("did not finish in %(limit)s seconds.", limit=limit),
        "endless": say("can never finish: a loop keeps coming back to the same values."),
        "cut_short": say("was stopped early, since an earlier call had run into a limit."),
        "total_cpu_seconds": say(
            "was stopped: the whole submission may take %(limit)s seconds.", limit=limit
        ),
        "memory_mib": say("needed more than %(limit)s MiB of memory.", limit=limit),
        "output_mib": say("printed more than %(limit)s MiB.", limit=limit),
        "reply_mib": say("returned far more data than the answer holds."),
        "threads": say("started more than %(limit)s threads.", limit=limit),
        "scratch_mib": say("wrote more than %(limit)s MiB of files.", limit=limit),
    }.get(name or "", say("ran into a limit."))
