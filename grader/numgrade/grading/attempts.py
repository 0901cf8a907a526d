"""From a download to attempts, and which exercises they make the assignment."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from numgrade.course.model import Exercise
from numgrade.grading.lookup import look_up
from numgrade.grading.records import Attempt, Belonging, Download, Records, digest
from numgrade.grading.store import Store
from numgrade.intake.uploads import Upload
from numgrade.model.errors import UsageError


def identify(submissions: Path) -> tuple[str, Download]:
    """A folder that was edited is the same download. An archive is the same only if its files are."""
    path = str(submissions.resolve()).encode(errors="backslashreplace").decode()
    if submissions.is_dir():
        return digest(path), Download(path)
    with zipfile.ZipFile(submissions) as archive:
        files = archive.infolist()
    newest = "{:04}-{:02}-{:02}T{:02}:{:02}".format(*max(file.date_time for file in files))
    return digest([(file.filename, file.CRC) for file in files], newest), Download(path, newest)


def attempts_in(
    upload: Upload, exercises: Sequence[Exercise], source: str, store: Store
) -> Iterator[Attempt]:
    found = look_up(upload, exercises)
    nothing = Attempt(upload.person, "", source)
    if not found:
        yield nothing
    unread = upload.digest()[:8] if any(one.unsure for one in found.values()) else ""
    for name, one in found.items():
        attempt = replace(nothing, exercise=name, stamp=one.stamp, place=", ".join(upload.places[:5]))
        if work := one.work:
            content = digest(
                [c.text for c in work.cells],
                work.modules,
                work.written,
                [*map(zlib.crc32, work.data.values())],
            )[:8]
            answers = {part: digest(text.split())[:8] for part, text in work.written.items() if text.strip()}
            yield replace(
                attempt, content=content, work=store.keep_work(work), file=work.file, answers=answers
            )
        else:
            yield replace(attempt, content=unread, problem=one.unsure, stray=one.stray)


def merged(records: Records, read: Sequence[Attempt], source: str, download: Download) -> Records:
    """With what is new in this reading of `source`. Work that could be read is never given up."""
    here = {name for name, earlier in records.downloads.items() if earlier.path == download.path} | {source}
    before = [attempt for attempt in records.attempts if attempt.source in here and not attempt.withdrawn]
    now, people = {(a.person, a.exercise): a for a in read}, {attempt.person for attempt in read}
    # Where no earlier work is left, nothing was mended: another download has been put in its place.
    mended = {(a.person, a.work) for a in before if a.work} & {(a.person, a.work) for a in read}
    edited = bool(mended) or not any(a.work or a.source != source for a in before)

    def is_gone(attempt: Attempt) -> bool:
        if attempt.source == source:
            return now.get((attempt.person, attempt.exercise)) != attempt
        return attempt.source in here and attempt.person not in people and not attempt.person.lms_id

    kept = [
        replace(a, withdrawn=True) if edited and not a.work and is_gone(a) else a for a in records.attempts
    ]
    last = {(a.person, a.exercise): a for a in before if a.source == source}
    new = [attempt for key, attempt in now.items() if last.get(key) != attempt]
    return replace(records, attempts=(*kept, *new), downloads=records.downloads | {source: download})


def assigned(
    records: Records, read: Sequence[Attempt], named: Sequence[str], fixed: Sequence[str]
) -> dict[str, Belonging]:
    """The assignment's exercises, once `records` has the attempts just `read`. Only a person adds one."""
    known: dict[str, Belonging] = {name: sheet.belongs for name, sheet in records.sheets.items()}
    certain = set(fixed) or {name for name, sheet in records.sheets.items() if sheet.certain}
    common = _common(read)
    if not known and not named:
        known = dict.fromkeys(common, "common")
    elif not certain or certain & {*named, *common}:
        known |= dict.fromkeys(named, "named")
    elif not named and common and (fixed or not common & known.keys()):
        raise UsageError(
            f"This download is on {', '.join(sorted(common))}, but the output folder is the assignment on "
            f"{', '.join(sorted(certain))}. Give it an --out of its own, or name all the exercises with -e."
        )
    # The first download may have been a few early students', with a stray file among them.
    known |= {
        name: "doubtful" for name in known.keys() - _common(records.attempts) if known[name] == "common"
    }
    handed_in = fixed or named or {attempt.exercise for attempt in _handed_in(read)}
    return {name: known.get(name, "doubtful") for name in {*known, *handed_in, *named}}


def _handed_in(attempts: Iterable[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if attempt.exercise and not (attempt.stray or attempt.withdrawn)]


def _common(attempts: Iterable[Attempt]) -> set[str]:
    """The exercises that half of the students handed in, and at least two unless there is only one."""
    pairs = {(attempt.person, attempt.exercise) for attempt in _handed_in(attempts)}
    counts, people = Counter(name for _, name in pairs), len({person for person, _ in pairs})
    return {name for name, count in counts.items() if count >= min(people, max(2, people / 2))}
