"""What an instructor does to an output folder in a term: grade, regrade and decide."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from numgrade.course.model import Course, is_course, load_course
from numgrade.course.paths import BUNDLED
from numgrade.grading.job import Job, Progress
from numgrade.grading.records import FORMAT, Records
from numgrade.grading.store import Store, claim
from numgrade.marks.book import Book, make_book
from numgrade.marks.changes import Change, changes, changes_csv
from numgrade.marks.decisions import Decision, add_decisions, read_decisions, remove_decisions
from numgrade.marks.publishing import publish
from numgrade.model.errors import UsageError
from numgrade.model.files import write_whole
from numgrade.model.people import Person

_FEW = 3


@dataclass(frozen=True)
class Summary:
    book: Book
    changes: list[Change]
    set_aside: Sequence[Path] = ()  # Tables that a person had edited.
    decided: Sequence[Decision] = ()
    undone: Sequence[Decision] = ()
    graded: int = 0
    unchanged: int = 0


def course_of(out: Path, given: Path | None) -> Course:
    """The course that was given, else the current folder's, else the one that `out` was graded with."""
    store = Store(out)
    if given or is_course(Path.cwd()) or store.format != FORMAT or not (known := store.course()):
        return load_course(given)
    if not is_course(Path(known)):
        raise UsageError(f"{out} was graded with the course {known}, which is gone. Give --course.")
    return load_course(Path(known))


def grade_class(job: Job, progress: Progress = lambda done, total: None) -> Summary:
    """Grade a download into `job.out`, or with none regrade what it holds."""
    # Deciding needs none of these, and they take longer to import than it does to run.
    from numgrade.grading.run import open_download, run
    from numgrade.grading.scheduler import Scheduler

    with ExitStack() as stack:
        if not job.submissions:
            Store(job.out).require_results()
        download = stack.enter_context(open_download(job)) if job.submissions else None
        # Another process must first import what this one has, which a few works do not repay.
        few = download and len(download.uploads) <= _FEW and not Store(job.out).format
        store = stack.enter_context(claim(job.out))
        before = make_book(store.load(), read_decisions(job.out))
        hidden = [*job.course.secrets, job.out, *filter(None, [job.submissions])]
        hidden += [Path(earlier.path) for earlier in before.records.downloads.values()]
        scheduler = stack.enter_context(
            Scheduler(1 if few else job.jobs, job.confined, hidden, job.scheduler)
        )
        fixed = before.policy.exercises or ()
        done = run(job, store, before.records, fixed, download, scheduler, progress)
        after = make_book(done.records, read_decisions(job.out))
        works = done.graded + done.unchanged
        graded = min(works, max(done.graded, _graded_anew(before.records, done.records)))
        summary = Summary(after, changes(before, after, store), graded=graded, unchanged=works - graded)
        if job.preview:
            return summary
        if summary.changes:  # First, since after the next line nothing tells what the marks were.
            write_whole(job.out / "changes.csv", changes_csv(summary.changes))
        store.save(done.records)
        set_aside = publish(
            store, after, job.course, scheduler.submit if scheduler.jobs > 1 else None, before
        )
        store.forget_other_verdicts(done.records)
        return replace(summary, set_aside=set_aside)


def _graded_anew(before: Records, after: Records) -> int:
    """With the verdicts that a preview had made: they are reused, but new to the marks."""
    return sum(
        not score.verdict or score.verdict != old.scores[work].verdict
        for name, sheet in after.sheets.items()
        if (old := before.sheets.get(name)) and old.fingerprint != sheet.fingerprint
        for work, score in sheet.scores.items()
        if work in old.scores
    )


def adjust(
    out: Path,
    decide: Callable[[Book], Sequence[Decision]] = lambda book: (),
    undo: Sequence[str] = (),
    roster: Sequence[Person] | None = None,
    entered: Path | None = None,
) -> Summary:
    """Record decisions, undo some, or store a roster, and bring the pages and tables up to date."""
    Store(out).require_results()
    with claim(out) as store:
        before = make_book(records := store.load(), read_decisions(out))
        decided = decide(before)
        undone = [decision for decision in before.decisions if decision.code in undo]
        unknown = set(undo) - {decision.code for decision in undone}
        if roster is not None:
            store.save(records := replace(records, roster=tuple(roster)))
        if undo and not unknown:
            remove_decisions(out, undo)
        add_decisions(out, decided)
        after = make_book(records, read_decisions(out), before)
        # Where the course has moved, its own templates and translations are missed until the next run.
        course = load_course(
            Path(records.course) if records.course and is_course(Path(records.course)) else BUNDLED
        )
        set_aside = publish(store, after, course, before=before, entered=entered)
        if unknown:  # Only now, so that an undo that was killed is finished by the same command.
            raise UsageError(f"No decision is called {min(unknown)}, or it has been undone. See --list.")
        return Summary(after, changes(before, after, store), set_aside, decided, undone)
