"""The work in one upload. An exercise is missing only where everything was read and it is not there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from numgrade.course.model import Exercise
from numgrade.intake.alignment import defined_names
from numgrade.intake.candidates import RESEMBLES, Candidate, candidates_in, ranked, versions
from numgrade.intake.contents import File, list_files
from numgrade.intake.data import data_files, edited_supplies, read_data
from numgrade.intake.definitions import attempted_in
from numgrade.intake.documents import NOT_PYTHON, Document, could_not_read, read_documents
from numgrade.intake.handed_out import handed_out
from numgrade.intake.modules import Modules
from numgrade.intake.names import CODE, Kind
from numgrade.intake.uploads import Upload
from numgrade.intake.written import is_answer_sheet, written_answer
from numgrade.model.errors import Unreadable
from numgrade.model.messages import Message, say
from numgrade.model.people import Stamp
from numgrade.model.work import Work

_MAY_HOLD_CODE = (*CODE, Kind.ARCHIVE, Kind.OTHER_ARCHIVE)


@dataclass(frozen=True)
class Found:
    """What an upload holds for one exercise."""

    works: tuple[Work, ...] = ()  # The candidates, best first. There is exactly one unless we are `unsure`.
    unsure: Message | None = None  # Why a person must look.
    stamp: Stamp = Stamp()
    stray: bool = False  # The only sign of it is a file that was not handed in for this exercise alone.

    @property
    def work(self) -> Work | None:
        """The work that can be graded without asking anyone."""
        return None if self.unsure else self.works[0]


def find_work(upload: Upload, exercises: Sequence[Exercise]) -> dict[str, Found]:
    """By exercise. One that is left out is missing: nothing in the upload could be its work."""
    files = list_files(upload)
    documents = read_documents(files, exercises, upload.limits)
    helpers = {name for e in exercises for parameters in e.functions.values() for name in parameters}
    search = _ReadUpload(files, documents, Modules(documents), helpers)
    found = {exercise.name: one for exercise in exercises if (one := search.find(exercise))}
    if all(one.stray for one in found.values()):
        for document in documents:
            if unsure := _leads_elsewhere(document):
                return {e.name: Found((), unsure, document.file.stamp, stray=True) for e in exercises} | found
    return found


@dataclass(frozen=True)
class _ReadUpload:
    """One upload, read."""

    files: list[File]
    documents: list[Document]
    modules: Modules
    helpers: set[str]  # A function whose name is also a parameter's, like `cv_error`, is often a helper.

    def find(self, exercise: Exercise) -> Found | None:
        chosen = versions(ranked(exercise, self.documents, self.modules, self.helpers))
        unsure, stamps, stray = None, [], False
        if len(chosen) > 1:
            files = ", ".join(candidate.path for candidate in chosen)
            unsure = say(
                "These files hold different solutions: %(files)s. Keep the one that counts.", files=files
            )
        elif doubt := next(self._doubts(exercise, chosen[0] if chosen else None), None):
            document, unsure = doubt
            stamps, stray = [document.file.stamp], not chosen and exercise.name not in document.named_for
            if all(document is not candidate.document for candidate in chosen):
                chosen += [c for c in candidates_in(document, exercise, self.modules) if c.solved]
        elif not chosen:
            return None
        works = []
        for candidate in chosen:
            try:
                works.append(self._work(candidate))
            except Unreadable as error:
                unsure = unsure or could_not_read(candidate.path, error.cause)
        stamp = _latest([*map(self._stamp, chosen), *stamps])
        return Found(tuple(works), unsure, stamp, stray)

    def _doubts(self, exercise: Exercise, best: Candidate | None) -> Iterator[tuple[Document, Message]]:
        """The files that may hold what `best` lacks, or a later version of it, each with the reason."""
        named_first = sorted(self.documents, key=lambda document: exercise.name not in document.named_for)
        for document in named_first:
            if document.unread and _may_matter(document, exercise, best):
                yield document, could_not_read(document.file.path, document.unread)
            yield from ((document, reason) for reason in self._ungraded(document, exercise, best))
        for note in () if best else named_first:
            is_named = exercise.name in note.named_for and not note.is_plot
            if not note.file.set_aside and (is_named or is_answer_sheet(exercise, note)):
                yield note, could_not_read(note.file.path, NOT_PYTHON)

    def _ungraded(self, document: Document, exercise: Exercise, best: Candidate | None) -> Iterator[Message]:
        """A reason for each definition that is not graded: in prose, a backup or another exercise's file."""
        path, variables = document.file.path, document.may_be_for(exercise)
        if exercise.notebook and not best and _may_be_a_copy(document, exercise):
            yield say("%(file)s may be the work on this exercise, but was not taken for it.", file=path)
        for name in attempted_in(document.prose, exercise, self.helpers, variables):
            if not best or document.file.age < best.document.file.age or _lacks(best, name):
                yield say("%(file)s holds %(name)s as text, where it does not run.", file=path, name=name)
        # In the graded file's own code, a misspelt or misplaced name gets a finding that says so.
        if not (best and document.file.entry is best.document.file.entry):
            for name in attempted_in(document.all_code, exercise, self.helpers, variables):
                if not best or _lacks(best, name):
                    yield say(
                        "%(file)s defines %(name)s, but was not taken for the work on this exercise.",
                        file=path,
                        name=name,
                    )

    def _work(self, candidate: Candidate) -> Work:
        """Raises `Unreadable` if a module or data file that it needs cannot be read."""
        exercise, document = candidate.exercise, candidate.document
        for module in candidate.modules.values():
            if module.unread:
                raise Unreadable(
                    say("it imports %(file)s (%(cause)s)", file=module.file.path, cause=module.unread)
                )
        data = data_files(candidate, self.files)
        beside = [other for other in self.documents if other.file not in data.values()]
        answers = {part: written_answer(exercise, part, document, beside) for part in exercise.written}
        return replace(
            candidate.as_work(),
            modules={path: module.code for path, module in sorted(candidate.modules.items())},
            data=read_data(candidate, data),
            written={part: text for part, (text, _) in answers.items() if text},
            edited=edited_supplies(candidate, self.files),
            original=document.original,
            written_cells={part: cells for part, (text, cells) in answers.items() if text},
        )

    def _stamp(self, candidate: Candidate) -> Stamp:
        """Work is as new as the newest file that it uses."""
        own = candidate.document.file.stamp
        used = [
            *(module.file for module in candidate.modules.values()),
            *data_files(candidate, self.files).values(),
        ]
        return replace(
            _latest([own, *(file.stamp for file in used)]), attachment=own.attachment, file=own.file
        )


def _may_matter(unread: Document, exercise: Exercise, best: Candidate | None) -> bool:
    """Whether a file that could not be read may hold more of the work than `best` does."""
    file, is_named = unread.file, exercise.name in unread.named_for
    holds_code = file.kind in _MAY_HOLD_CODE
    if unread.is_plot or not unread.may_be_for(exercise) or (file.set_aside and (best or not holds_code)):
        return False
    if not best or file.kind is Kind.DATA:
        return not best
    later_by = best.document.file.age - file.age
    if (later_by > 0 and (is_named or holds_code)) or (later_by == 0 and is_named and file.kind in CODE):
        return True
    # Beside half a solution, a damaged notebook or archive may hold the whole. A report does not.
    return best.is_unfinished and (holds_code or not best.solved)


def _may_be_a_copy(document: Document, exercise: Exercise) -> bool:
    """Whether a file that was not taken for this notebook exercise looks like it.

    A file named for another exercise must be nearly the same. Any other needs half of its text or its names.
    """
    assert exercise.notebook
    resemblance = handed_out(exercise).resemblance(document.text)
    if document.named_for:
        return resemblance > 0.9
    solutions = "\n".join(cell.solved for cell in exercise.notebook.cells if cell.is_code)
    asked = defined_names(solutions)
    return resemblance >= RESEMBLES or 2 * len(asked & defined_names(document.code)) > len(asked)


def _leads_elsewhere(document: Document) -> Message | None:
    """Why a person must look at an upload without work: it has a link, or text typed into the LMS."""
    if re.search(r"https?://\w", document.prose + document.code):
        return say("%(file)s holds no work, but a link that may lead to it.", file=document.file.path)
    is_typed = document.file.kind is Kind.WEB_PAGE and document.prose.strip()
    return could_not_read(document.file.path, NOT_PYTHON) if is_typed else None


def _lacks(candidate: Candidate, name: str) -> bool:
    return name in candidate.exercise.names and name not in candidate.solved


def _latest(stamps: list[Stamp]) -> Stamp:
    return max(stamps, key=lambda stamp: stamp.rank)
