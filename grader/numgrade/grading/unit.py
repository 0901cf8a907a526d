"""The unit of work: one student's work on one exercise, to a grade."""

from dataclasses import replace

from numgrade.checks.judge import judge
from numgrade.checks.plan import Plan
from numgrade.checks.program import load_program, statements_of
from numgrade.model.errors import CourseError
from numgrade.model.grades import Grade
from numgrade.model.limits import MIB
from numgrade.model.messages import Message, say
from numgrade.model.work import Work
from numgrade.sandbox.libraries import extras_for
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.remote import RemoteSession


def grade_work(plan: Plan, work: Work, sandbox: Sandbox) -> Grade:
    """Never raises: a failure of ours, or of the course's, needs attention and is nobody's zero."""
    if sum(len(cell.code) for cell in work.cells) > plan.limits.source_mib * MIB:
        reason = say(
            "%(file)s holds more than %(limit)s MiB of code.", file=work.file, limit=plan.limits.source_mib
        )
        return needs_attention(plan.max_score, reason)
    try:
        grade = _grade(plan, work, sandbox)
        if _ran_out(grade) and _ran_out(
            _grade(replace(plan, explains=False), Work.from_source(work.file, plan.source), sandbox)
        ):
            problem = "the reference itself runs into a limit. Raise the [limits]."
            raise CourseError.at(f"exercises/{plan.name}/exercise.toml", 1, problem)
        return _with_edited_files(grade, work)
    except CourseError as error:
        return needs_attention(
            plan.max_score, say("A check could not judge this work: %(error)s", error=error)
        )
    except Exception as error:
        sandbox.close()  # The next work gets a new server.
        return needs_attention(plan.max_score, our_failure(error))


def needs_attention(max_score: float, reason: Message) -> Grade:
    return Grade("needs-attention", None, max_score, reason=reason)


def our_failure(error: BaseException) -> Message:
    return say(
        "numgrade could not finish grading this work (%(error)s).", error=f"{type(error).__name__}: {error}"
    )


def _grade(plan: Plan, work: Work, sandbox: Sandbox) -> Grade:
    statements = statements_of(work)
    sources = [statement.text for _, statement in statements] + list(work.modules.values())
    module_name = "__main__" if work.runs_as_main(plan.interface) else plan.name
    uploads = work.data | {name: source.encode(errors="replace") for name, source in work.modules.items()}
    with RemoteSession(
        sandbox.server(extras_for(sources)), module_name, plan.limits, uploads, plan.files
    ) as session:
        return judge(plan, load_program(work, statements, session, plan.interface, plan.limits))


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
