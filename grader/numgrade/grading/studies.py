"""Looking for leaks in notebooks and scripts, confined and with no course: the work of `numgrade leaks`."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Literal

from numgrade.checks.plan import Plan
from numgrade.grading import worker
from numgrade.grading.scheduler import Scheduler
from numgrade.grading.unit import open_program, our_failure
from numgrade.instrument.studies.held_out import Declared, HeldOut
from numgrade.intake.documents import could_not_read
from numgrade.intake.studies import Study
from numgrade.model.errors import Unreadable
from numgrade.model.findings import Finding, Note, Place
from numgrade.model.limits import Limits
from numgrade.model.messages import Message, printable, say
from numgrade.model.work import Work
from numgrade.probes.leaks.programs import columns_of, examine, finding_of, reason_of
from numgrade.source.graded_code import graded_cells


@dataclass(frozen=True)
class StudyResult:
    file: str
    status: Literal["leak", "none-found", "unjudged"]
    findings: tuple[Finding, ...] = ()
    reason: Message | None = None  # Why it is unjudged, or a remark that is no fault.
    examined: tuple[Place, ...] = ()  # The scores in which no leak was found.
    notes: tuple[Note, ...] = ()  # The statements that did not run.


def limits_for(seconds: float) -> Limits:
    """Real projects have larger data than exercises do."""
    return Limits(
        total_cpu_seconds=3 * seconds, memory_mib=4096, scratch_mib=1024, file_mib=500, archive_mib=4096
    )


def examine_studies(studies: Sequence[Study], watch: HeldOut, scheduler: Scheduler) -> Iterator[StudyResult]:
    """In order. Only a few are read ahead, since each carries its data."""
    running: deque[Future[StudyResult]] = deque()
    for study in studies:
        try:
            work = study.work(limits_for(watch.seconds))
            running.append(scheduler.submit(_examine, scheduler.settings, study.name, work, watch))
        except Unreadable as error:
            reason = could_not_read(study.file.name, error.cause)
            running.append(Future())
            running[-1].set_result(StudyResult(study.name, "unjudged", reason=reason))
        while running and (running[0].done() or len(running) > 4 * scheduler.jobs):
            yield running.popleft().result()
    yield from (each.result() for each in running)


def _examine(settings: worker.WorkerSettings, name: str, work: Work, watch: HeldOut) -> StudyResult:
    worker.protections(settings)
    sandbox = worker.current(settings).sandbox
    try:
        watch = _with_times(watch, work)
        with open_program(Plan("study", limits=limits_for(watch.seconds)), work, sandbox) as program:
            verdict = examine(program, watch, [each for cell in graded_cells(work, ()) for each in cell])
    except Exception as error:
        sandbox.close()  # The next study gets a new server.
        return StudyResult(name, "unjudged", reason=our_failure(error))
    notes = tuple(
        Note(say("This statement did not run: %(error)s", error=printable(error)), place)
        for line, error in verdict.failures
        if (place := program.place(line))
    )
    if verdict.kind:
        return StudyResult(name, "leak", (finding_of(verdict, program, watch.report),), notes=notes)
    if verdict.undecided:
        return StudyResult(name, "unjudged", reason=reason_of(verdict), notes=notes)
    remark = (
        say("Held-out rows reach a fit, but move none of its predictions.") if verdict.reached_a_fit else None
    )
    examined = tuple(dict.fromkeys(filter(None, map(program.place, reversed(verdict.scored_at)))))
    return StudyResult(name, "none-found", (), remark, examined, notes)


def _with_times(watch: HeldOut, work: Work) -> HeldOut:
    """The program need not load the time column, so its cells come from the file."""
    for name, content in work.data.items() if watch.time else ():
        if (
            watch.time
            and name.lower().endswith(".csv")
            and (cells := columns_of(content).get(watch.time.name))
        ):
            return replace(watch, time=Declared(watch.time.name, cells))
    return watch
