"""Findings and notes for code that raised, crashed or ran into a limit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from numgrade.checks.harness import Harness
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.model.findings import Example, Finding, Note
from numgrade.model.limits import Limit, Limits
from numgrade.model.messages import Message, say
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Failure

_MOST_NOTES = 10


def explain(name: str, failure: Failure, call: str, harness: Harness) -> Finding:
    """Why the function `name` returned nothing."""
    program, limits = harness.program, harness.limits
    unwritten = failure.kind == "absent" or failure.types[:1] == ("NotImplementedError",)
    lacking = re.match(r"name '(\w+)' is not defined", failure.text) if "NameError" in failure.types else None
    needed = name.partition(".")[0] if unwritten else lacking[1] if lacking else None
    for failed in reversed(program.passed_over):
        if needed in failed.statement.binds:
            text = say(
                "%(name)s was never defined, because this statement %(happened)s",
                name=needed,
                happened=what_happened(failed.failure, limits),
            )
            return Finding(_code(failed.failure), text, name, program.place(failed.line))

    trace = tuple(filter(None, map(program.place, failure.frames)))
    place = trace[-1] if trace else None
    if failure.kind == "absent" and name in harness.interface.classes:
        return Finding("missing", say("There is no class named %(name)s.", name=name), name)
    if failure.kind == "absent":
        return Finding("missing", say("There is no function named %(name)s.", name=name), name)
    if unwritten:
        message = say("%(name)s is not written yet: it still raises NotImplementedError.", name=name)
        return Finding("missing", message, name, place)
    message = say("%(name)s %(happened)s", name=name, happened=what_happened(failure, limits))
    return Finding(_code(failure), message, name, place, example=Example(call), trace=trace)


def uncomputed(variable: str, program: Program, limits: Limits) -> Finding | None:
    """The first of the statements behind `variable` that failed, if one did."""
    for failed in program.failed_behind(variable):
        message = say(
            "%(name)s could not be computed, because this statement %(happened)s",
            name=variable,
            happened=what_happened(failed.failure, limits, slow=True),
        )
        return finding_of(failed.failure, message, variable, program, failed.line)
    return None


def finding_of(failure: Failure, message: Message, name: str, program: Program, *line: Line) -> Finding:
    """It marks the innermost of the student's lines that the failure went through, or else `line`."""
    trace = tuple(filter(None, map(program.place, failure.frames or line)))
    code = "missing" if failure.types[:1] == ("NotImplementedError",) else _code(failure)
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
    """The end of a sentence whose subject is a function or a statement. A `slow` one had an answer's time."""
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
