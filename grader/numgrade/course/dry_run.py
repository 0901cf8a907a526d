"""Running checks on the reference, which shows that they are sound and which calls they compare."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.util import decode_source

from numgrade.checks.importing import beside, import_file, importing_from
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
from numgrade.checks.queries import queries_in
from numgrade.checks.reference import KnownAnswers, key_of
from numgrade.checks.runner import CheckRun, CheckRunner
from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.model.errors import CourseError
from numgrade.model.limits import MIB
from numgrade.model.work import Interface
from numgrade.runtime.interpreter import Request
from numgrade.runtime.session import Session
from numgrade.runtime.state import reseed
from numgrade.source.statements import split_statements


def checks_of(exercise: Exercise, file_name: str, seed: str, twice: bool = False) -> tuple[Check, ...]:
    """The checks in one file. They may import supplied modules, and those directly under `exercises/`."""
    from numgrade.checks.collecting import collect_checks  # Workers unpickle plans, and need no pytest.

    file = exercise.folder / file_name
    if not exercise.names and not file.exists():  # It has written parts alone.
        return ()
    with importing_from(exercise.folder.parent), beside(exercise.files):
        return collect_checks(file, seed, twice)


def bare_plan(exercise: Exercise) -> Plan:
    """The exercise with its reference loaded, and no checks yet."""
    interface = Interface(exercise.functions, exercise.classes, exercise.variables, (*exercise.written,))
    plan = Plan(exercise.name, interface, exercise.hints, exercise.limits, (), {}, files=exercise.files)
    if not interface.names:
        return plan
    reseed(0)  # As before a student's first statement.
    with beside(exercise.files), redirect_stdout(io.StringIO()):
        namespace = vars(import_file(exercise.reference))
    for name in interface.names:
        value = namespace.get(name, ...)
        if value is ... or (name not in interface.variables and not callable(value)):
            raise CourseError.at(
                exercise.reference, 1, f"the stub has {name}, but the reference does not. Add it."
            )
    reference = {name: namespace[name] for name in interface.names}
    return replace(plan, reference=reference, source=decode_source(exercise.reference.read_bytes()))


def dry_run(exercise: Exercise, plan: Plan) -> list[CheckRun]:
    """The reference's runs, from which the plan learns its queries. Raises CourseError if a check fails."""
    session = Session({"__name__": "__main__", **plan.reference}, plan.limits.output_mib * MIB)
    # A probe may run them again.
    statements = [("<reference>", each) for each in split_statements(plan.source)]
    runner = CheckRunner(plan, Program(session, statements=statements))
    with beside(plan.files):
        runs = [runner.run(check) for check in plan.checks]
    for run in runs:
        if run.unjudged:
            raise run.check.mistake(f"cannot judge the reference: {run.unjudged}")
        if finding := run.finding:
            place = f"{exercise.reference}:{finding.place.line if finding.place else 1}"
            cure = f"{finding.picture.caption} " if finding.picture else ""
            cure += "Correct one of the two."
            if finding.code == "error":
                cure += " Where the call should raise, use probes.assert_rejects."
            raise run.check.mistake(f"fails the reference ({place}): {finding.message} {cure}")
    solutions = known_solutions(exercise) if plan.interface.names and plan.explains else []
    sources = {"": plan.source} | {s.near_miss: s.source for s in solutions if s.near_miss}
    # Running a whole program again for its classes or variables is worth it only to name a mistake.
    for name in plan.interface.names if len(sources) > 1 else plan.interface.functions:
        asked = (q for run in runs for q in queries_in(run.entries, name))
        if distinct := {key_of(Request(name, args=query)): query for query in asked}:
            plan.known[name] = KnownAnswers(tuple(distinct.values()), sources)
    return runs
