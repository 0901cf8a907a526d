"""Which exercises make up an output folder's assignment. Where the downloads leave that open, a person says."""

from collections import Counter
from collections.abc import Iterable, Sequence

from numgrade.grading.records import Attempt, Belonging, Records
from numgrade.model.errors import UsageError


def belonging(
    records: Records, read: Sequence[Attempt], named: Sequence[str], fixed: Sequence[str]
) -> dict[str, Belonging]:
    """`read` are the attempts of the download, `named` what -e says, and `fixed` what was decided before."""
    known: dict[str, Belonging] = {name: graded.belongs for name, graded in records.exercises.items()}
    certain = set(fixed) or {name for name, graded in records.exercises.items() if graded.certain}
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
    handed_in = fixed or named or {attempt.exercise for attempt in read if not attempt.stray}
    return {name: known.get(name, "doubtful") for name in {*known, *handed_in, *named}}


def _common(attempts: Iterable[Attempt]) -> set[str]:
    """The exercises that half of the students handed in, and at least two unless there is only one."""
    pairs = {(attempt.person, attempt.exercise) for attempt in attempts if not attempt.stray}
    counts, people = Counter(name for _, name in pairs), len({person for person, _ in pairs})
    return {name for name, count in counts.items() if count >= min(people, max(2, people / 2))}
