"""Deriving each submission's attempts from its kept files, and from those of the person's earlier ones."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from numgrade.course.model import Exercise
from numgrade.grading import fingerprints
from numgrade.grading.kept_files import KeptFile, as_part, kept_files, leaves
from numgrade.grading.lookup import look_up, widest
from numgrade.grading.records import NOTHING, Attempt, Records, Submission, digest, unsought
from numgrade.grading.store import Store
from numgrade.intake.finding_work import Found
from numgrade.intake.names import split_name, without_copy_marks
from numgrade.intake.uploads import Upload
from numgrade.model.limits import Limits
from numgrade.model.people import Person
from numgrade.model.work import Work


def derive_attempts(
    records: Records,
    exercises: Sequence[Exercise],
    store: Store,
    on_attempt: Callable[[Attempt], None],
) -> Records:
    """Files are read again only where they, the `exercises` or numgrade have changed."""
    limits = widest(exercise.limits for exercise in exercises)
    search = _Search({exercise.name: exercise for exercise in exercises}, limits, store)
    look = fingerprints.of_outline(exercises)
    submissions = list(records.submissions)
    for positions in _histories(submissions):
        earlier: list[Submission] = []
        for at in positions:
            submission = submissions[at]
            key = digest(look, [each.files for each in (*earlier, submission)])
            if key != submission.derived_from:
                attempts = list(search.attempts(submission, earlier))
                for attempt in attempts:
                    on_attempt(attempt)
                # An exercise may be one that its author is rewriting just now.
                attempts += [old for old in submission.attempts if old.exercise not in search.exercises]
                if not submission.derived_from:
                    attempts += [
                        unsought(submission, n) for n in records.exercises if n not in search.exercises
                    ]
                submissions[at] = replace(submission, attempts=tuple(attempts), derived_from=key)
            if not submission.withdrawn:
                earlier.append(submissions[at])
    return replace(records, submissions=tuple(submissions))


def with_unsought(records: Records, added: Collection[str]) -> Records:
    """A submission whose files were not kept cannot be searched for the exercises that have been `added`."""
    found = {(attempt.person, attempt.exercise) for attempt in records.attempts}
    submissions = []
    for submission in records.submissions:
        lacking = [name for name in added if not submission.files and (submission.person, name) not in found]
        attempts = *submission.attempts, *(unsought(submission, name) for name in lacking)
        submissions.append(replace(submission, attempts=attempts) if lacking else submission)
    return replace(records, submissions=tuple(submissions))


def _histories(submissions: Sequence[Submission]) -> Iterator[list[int]]:
    """The positions of each person's submissions with files, the earliest first as far as that is known."""
    theirs: dict[Person, list[int]] = defaultdict(list)
    for at, submission in enumerate(submissions):
        if submission.files:
            theirs[submission.person].append(at)
    for positions in theirs.values():
        ranks = {at: submissions[at].stamp.rank for at in positions}
        yield sorted(positions, key=ranks.__getitem__) if all(ranks.values()) else positions


@dataclass(frozen=True)
class _Search:
    exercises: dict[str, Exercise]
    limits: Limits
    store: Store

    def attempts(self, submission: Submission, earlier: Sequence[Submission]) -> Iterator[Attempt]:
        """For the exercises that it holds, and for those whose earlier work it changes, as a module does."""
        files = kept_files(submission.files, self.store)
        upload = self._upload(submission.person, [files])
        found = own = look_up(upload, list(self.exercises.values()))
        if older := self._not_replaced(earlier, files):
            found = look_up(self._upload(submission.person, [files, *older]), list(self.exercises.values()))
        before = {attempt.content for each in earlier for attempt in each.attempts}
        for name, one in found.items():
            if name not in own or own[name].unsure:  # Earlier work is already an attempt of its own.
                works = tuple(work for work in one.works if _content(work) not in before)
                one = replace(one, works=works) if works else own.get(name, Found())
            if one.works or one.unsure:
                yield from self._attempts_on(name, one, submission, upload)

    def _upload(self, person: Person, by_age: Sequence[Sequence[KeptFile]]) -> Upload:
        parts = (as_part(file, person, age, self.store) for age, files in enumerate(by_age) for file in files)
        return Upload(person, tuple(parts), self.limits)

    def _not_replaced(self, earlier: Sequence[Submission], newest: list[KeptFile]) -> list[list[KeptFile]]:
        """The earlier files that no later one of the same name replaces, the latest first."""
        older, names = [], _names(newest)
        for submission in reversed(earlier):
            files = [top for top in kept_files(submission.files, self.store) if not _names([top]) <= names]
            names |= _names(files)
            older += [files] if files else []
        return older

    def _attempts_on(
        self, name: str, found: Found, submission: Submission, upload: Upload
    ) -> Iterator[Attempt]:
        bare = Attempt(submission.person, name, submission.download, "", found.stamp, submission.place)
        bare = replace(bare, problem=found.unsure, stray=found.stray)
        if not found.works:
            yield replace(bare, content=upload.digest()[:8])
        for work in found.works:
            texts = {part: work.written.get(part, "").split() for part in self.exercises[name].written}
            yield replace(
                bare,
                content=_content(work),
                work=self.store.keep_work(work),
                file=work.file,
                original=self.store.keep(work.original) if work.original else "",
                answers={part: digest(words)[:8] if words else NOTHING for part, words in texts.items()},
            )


def _content(work: Work) -> str:
    data = [*map(zlib.crc32, work.data.values())]
    return digest([cell.text for cell in work.cells], work.modules, work.written, data)[:8]


def _names(files: Sequence[KeptFile]) -> set[tuple]:
    split = (split_name(file.name) for file in leaves(files))
    return {(without_copy_marks(stem).casefold(), kind) for stem, kind in split}
