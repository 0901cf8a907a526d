"""Taking a download in: what is new in it is kept, and what the instructor has removed is withdrawn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from numgrade.grading.kept_files import keep_files, kept_files, leaves
from numgrade.grading.records import Download, HandIn, Records
from numgrade.grading.store import Store
from numgrade.intake.uploads import Upload
from numgrade.model.messages import printable
from numgrade.model.people import Person


def take_in(records: Records, path: Path, uploads: Sequence[Upload], store: Store) -> Records:
    """`records` with the download at `path`. The new hand-ins have no attempts yet."""
    download = Download(str(path.resolve()).encode(errors="backslashreplace").decode(), path.is_dir())
    read = [each for upload in uploads for each in _hand_ins_in(upload, len(records.downloads), store)]
    here = [old for old in records.hand_ins if records.downloads[old.download].path == download.path]
    removed = set(map(id, _removed(here, read, download, store)))
    kept = [replace(old, withdrawn=True) if id(old) in removed else old for old in records.hand_ins]

    # A hand-in is new if it differs from the last of its rank, or with no rank from the last at this path.
    comparable = (
        old for old in kept if old.stamp.rank or records.downloads[old.download].path == download.path
    )
    last = {(old.person, old.stamp.rank): old for old in comparable if not old.withdrawn}
    known = {(old.person, old.files) for old in last.values()}
    new = [hand_in for hand_in in read if (hand_in.person, hand_in.files) not in known]
    downloads = (*records.downloads, download) if new else records.downloads
    return replace(records, downloads=downloads, hand_ins=(*kept, *new))


def _hand_ins_in(upload: Upload, download: int, store: Store) -> Iterator[HandIn]:
    """The earliest first."""
    for age in sorted({part.age for part in upload.parts}, reverse=True):
        parts = [part for part in upload.parts if part.age == age]
        stamp = max((part.stamp for part in parts), key=lambda stamp: stamp.rank)
        place = printable(", ".join(part.entry.name for part in parts[:5]))
        yield HandIn(upload.person, download, stamp, place, keep_files(parts, upload.limits, store))


def _removed(
    earlier: Sequence[HandIn], read: Sequence[HandIn], download: Download, store: Store
) -> Iterator[HandIn]:
    """Those `earlier` hand-ins at this path that had a problem, and that a person has since cut or deleted."""
    now: dict[Person, list[HandIn]] = defaultdict(list)
    for hand_in in read:
        now[hand_in.person].append(hand_in)
    # Where no earlier work is left, nothing was deleted: another download has been put in its place.
    with_work = [old for old in earlier if any(attempt.work for attempt in old.attempts)]
    is_same_download = not with_work or any(old.person in now for old in with_work)

    for old in earlier:
        if old.attempts and not any(attempt.problem for attempt in old.attempts):
            continue
        if old.person not in now:
            if is_same_download and (download.is_folder or not old.person.lms_id):
                yield old
        elif any(_is_cut_from(new, old, store) for new in now[old.person]):
            yield old


def _is_cut_from(new: HandIn, old: HandIn, store: Store) -> bool:
    if not old.files:
        return old.place in ("", new.place)

    def files(hand_in: HandIn) -> set[tuple]:
        tops = kept_files(hand_in.files, store)
        return {(top.stamp, file.name, file.content) for top in tops for file in leaves([top])}

    return new.files != old.files and files(new) < files(old)
