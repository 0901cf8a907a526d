"""Grading one student's work on one exercise, in the sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from numgrade.checks.judge import judge
from numgrade.checks.loader import Loader
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.model.errors import CourseError
from numgrade.model.grades import Grade
from numgrade.model.limits import MIB, Limits
from numgrade.model.messages import Message, say
from numgrade.model.work import Work
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.preloading import extras_for
from numgrade.sandbox.remote import RemoteSession
from numgrade.source.graded_code import graded_cells, runs_as_main
from numgrade.source.shapes import shape_of


def grade_work(plan: Plan, work: Work, sandbox: Sandbox) -> Grade:
    """Never raises: a failure of ours, or of the course's, needs attention and is nobody's zero."""
    if reason := too_much_code(work, plan.limits):
        return needs_attention(plan.max_score, reason)
    try:
        grade = _grade(plan, work, sandbox)
        solution = plan.solution or Work.from_source(work.file, plan.source)
        if _ran_out(grade) and _ran_out(_grade(replace(plan, explains=False), solution, sandbox)):
            problem = "the reference itself runs into a limit. Raise the [limits]."
            raise CourseError.at(f"exercises/{plan.name}/exercise.toml", 1, problem)
        return _with_edited_files(replace(grade, shape=shape_of(work, plan.interface.names)), work)
    except CourseError as error:
        return needs_attention(
            plan.max_score, say("A check could not judge this work: %(error)s", error=error)
        )
    except Exception as error:
        sandbox.close()  # The next work gets a new server.
        return needs_attention(plan.max_score, our_failure(error))


def too_much_code(work: Work, limits: Limits) -> Message | None:
    """Why the work is not run, if it is over the limit."""
    if sum(len(cell.code) for cell in work.cells) <= limits.source_mib * MIB:
        return None
    return say("%(file)s holds more than %(limit)s MiB of code.", file=work.file, limit=limits.source_mib)


def needs_attention(max_score: float, reason: Message) -> Grade:
    return Grade("needs-attention", None, max_score, reason=reason)


def our_failure(error: BaseException) -> Message:
    return say(
        "numgrade could not finish grading this work (%(error)s).", error=f"{type(error).__name__}: {error}"
    )


@contextmanager
def open_program(plan: Plan, work: Work, sandbox: Sandbox) -> Iterator[Program]:
    """The work in the sandbox, beside the plan's files and under its limits. None of it has run yet."""
    cells = graded_cells(work, plan.interface.names)
    sources = [statement.text for cell in cells for _, statement in cell] + list(work.modules.values())
    sources += [test.cell.code for check in plan.checks for test in check.tests]
    module_name = "__main__" if runs_as_main(work, plan.interface) else plan.name
    uploads = work.data | {name: source.encode(errors="replace") for name, source in work.modules.items()}
    server = sandbox.server(extras_for(sources))
    with RemoteSession(server, module_name, plan.limits, uploads, plan.files) as session:
        yield Loader(plan, work, session, cells)


def _grade(plan: Plan, work: Work, sandbox: Sandbox) -> Grade:
    with open_program(plan, work, sandbox) as program:
        return judge(plan, program)


def _with_edited_files(grade: Grade, work: Work) -> Grade:
    """Code that worked at home may fail here for this reason alone."""
    if not (work.edited and grade.findings):
        return grade
    told = say(
        "Your copy of %(files)s differs from the course's. Grading used the course's, so make any change in your code.",
        files=", ".join(work.edited),
    )
    first, *others = grade.findings
    return replace(grade, findings=(replace(first, details=(*first.details, told)), *others))


def _ran_out(grade: Grade) -> bool:
    return any(finding.code == "limit" for finding in grade.findings)
