"""Grading a download into an output folder, or regrading what it holds."""

from contextlib import ExitStack
from pathlib import Path

from numgrade.grading.folder import claim, has_results, require_results
from numgrade.grading.job import Job, Progress
from numgrade.grading.run import Run, open_download
from numgrade.grading.scheduler import Scheduler
from numgrade.marks.book import make_book
from numgrade.marks.decisions import read_decisions
from numgrade.workflow.report import Summary, changes_since, read_book, report

_FEW = 3  # Uploads, which do not repay starting other processes.


def grade_class(job: Job, progress: Progress = lambda done, total: None) -> Summary:
    if not job.submissions:
        require_results(job.out)
    with ExitStack() as stack:
        uploads = stack.enter_context(open_download(job)) if job.submissions else None
        few = uploads and len(uploads) <= _FEW and not has_results(job.out)
        store = stack.enter_context(claim(job.out))
        before = read_book(store, job.preview)
        hidden = [*job.course.secrets, job.out, *filter(None, [job.submissions])]
        hidden += [Path(earlier.path) for earlier in before.records.downloads if earlier.path]
        scheduler = stack.enter_context(
            Scheduler(1 if few else job.jobs, job.confined, hidden, job.scheduler)
        )

        run = Run(job, store, scheduler, before.records, before.policy.exercises or ())
        records = run.records(uploads, progress)
        # A long run may outlast an edit of decisions.toml.
        book = make_book(records, before.decisions if job.preview else read_decisions(job.out))
        if job.preview:
            found = changes_since(before, book, store)
        else:
            store.save(records)
            found = report(store, before, book, job.course, scheduler.submit if scheduler.jobs > 1 else None)
            store.forget_other_verdicts(records)
        return Summary(book, found, graded=run.graded, unchanged=run.unchanged)
