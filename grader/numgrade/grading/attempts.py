"""Deriving each hand-in's attempts from its kept files, and from those of the person's earlier ones."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from numgrade.course.model import Exercise
from numgrade.grading import fingerprints
from numgrade.grading.kept_files import KeptFile, as_part, kept_files, leaves
from numgrade.grading.lookup import look_up, widest
from numgrade.grading.records import NOTHING, Attempt, HandIn, Records, digest, unsought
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
    deriver = _Deriver({exercise.name: exercise for exercise in exercises}, limits, store)
    look = fingerprints.of_outline(exercises)
    hand_ins = list(records.hand_ins)
    for positions in _histories(hand_ins):
        earlier: list[HandIn] = []
        for at in positions:
            hand_in = hand_ins[at]
            key = digest(look, [each.files for each in (*earlier, hand_in)])
            if key != hand_in.derived_from:
                attempts = list(deriver.attempts(hand_in, earlier))
                for attempt in attempts:
                    on_attempt(attempt)
                # An exercise may be one that its author is rewriting just now.
                attempts += [old for old in hand_in.attempts if old.exercise not in deriver.exercises]
                if not hand_in.derived_from:
                    attempts += [
                        unsought(hand_in, n) for n in records.exercises if n not in deriver.exercises
                    ]
                hand_ins[at] = replace(hand_in, attempts=tuple(attempts), derived_from=key)
            if not hand_in.withdrawn:
                earlier.append(hand_ins[at])
    return replace(records, hand_ins=tuple(hand_ins))


def with_unsought(records: Records, added: Collection[str]) -> Records:
    """A hand-in whose files were not kept cannot be searched for the exercises that have been `added`."""
    found = {(attempt.person, attempt.exercise) for attempt in records.attempts}
    hand_ins = []
    for hand_in in records.hand_ins:
        lacking = [name for name in added if not hand_in.files and (hand_in.person, name) not in found]
        attempts = *hand_in.attempts, *(unsought(hand_in, name) for name in lacking)
        hand_ins.append(replace(hand_in, attempts=attempts) if lacking else hand_in)
    return replace(records, hand_ins=tuple(hand_ins))


def _histories(hand_ins: Sequence[HandIn]) -> Iterator[list[int]]:
    """The positions of each person's hand-ins with files, the earliest first as far as that is known."""
    theirs: dict[Person, list[int]] = defaultdict(list)
    for at, hand_in in enumerate(hand_ins):
        if hand_in.files:
            theirs[hand_in.person].append(at)
    for positions in theirs.values():
        ranks = {at: hand_ins[at].stamp.rank for at in positions}
        yield sorted(positions, key=ranks.__getitem__) if all(ranks.values()) else positions


@dataclass(frozen=True)
class _Deriver:
    exercises: dict[str, Exercise]
    limits: Limits
    store: Store

    def attempts(self, hand_in: HandIn, earlier: Sequence[HandIn]) -> Iterator[Attempt]:
        """For the exercises that it holds, and for those whose earlier work it changes, as a module does."""
        files = kept_files(hand_in.files, self.store)
        upload = self._upload(hand_in.person, [files])
        found = own = look_up(upload, list(self.exercises.values()))
        if older := self._not_replaced(earlier, files):
            found = look_up(self._upload(hand_in.person, [files, *older]), list(self.exercises.values()))
        before = {attempt.content for each in earlier for attempt in each.attempts}
        for name, one in found.items():
            if name not in own or own[name].unsure:  # Earlier work is already an attempt of its own.
                works = tuple(work for work in one.works if _content(work) not in before)
                one = replace(one, works=works) if works else own.get(name, Found())
            if one.works or one.unsure:
                yield from self._attempts_on(name, one, hand_in, upload)

    def _upload(self, person: Person, by_age: Sequence[Sequence[KeptFile]]) -> Upload:
        parts = (as_part(file, person, age, self.store) for age, files in enumerate(by_age) for file in files)
        return Upload(person, tuple(parts), self.limits)

    def _not_replaced(self, earlier: Sequence[HandIn], newest: list[KeptFile]) -> list[list[KeptFile]]:
        """The earlier files that no later one of the same name replaces, the latest first."""
        older, names = [], _names(newest)
        for hand_in in reversed(earlier):
            files = [top for top in kept_files(hand_in.files, self.store) if not _names([top]) <= names]
            names |= _names(files)
            older += [files] if files else []
        return older

    def _attempts_on(self, name: str, found: Found, hand_in: HandIn, upload: Upload) -> Iterator[Attempt]:
        bare = Attempt(hand_in.person, name, hand_in.download, "", found.stamp, hand_in.place)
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
