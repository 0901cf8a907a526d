"""Which of a student's attempts are the latest. Only evidence about that student puts two in order."""

from collections.abc import Collection, Sequence

from numgrade.grading.records import NOTHING, Attempt, Download
from numgrade.marks.identity import folded
from numgrade.model.people import EARLIEST, Person


def latest_attempts(
    attempts: Sequence[Attempt], downloads: Sequence[Download], groups: Collection[Person]
) -> tuple[Attempt, ...]:
    """Those that no other is known to follow. `attempts` are in the order in which they were read."""

    def group(attempt: Attempt) -> str:
        return folded(attempt.person.name) if attempt.person in groups else ""

    def follows(a: Attempt, b: Attempt) -> bool:
        if group(a) != group(b):  # A group's work never replaces a member's own, nor the reverse.
            return False
        if gap := _gap(a, b):
            return gap > 0
        # A folder counts as it is now. A zip file of the same name may be another download, or a mended one.
        here, there = downloads[a.download], downloads[b.download]
        return a.download > b.download and here.path == there.path and (here.is_folder or bool(b.problem))

    latest = tuple(b for b in attempts if not any(follows(a, b) for a in attempts if a is not b))
    return latest or tuple(attempts)


def about(attempts: Sequence[Attempt]) -> str:
    """How a decision names the attempts that it is about."""
    return " ".join(sorted({attempt.content for attempt in attempts})) or NOTHING


def _gap(a: Attempt, b: Attempt) -> int:
    """Above 0 if the downloads say that `a` is the later, below if `b` is, and 0 if they do not say."""
    ranks = a.stamp.rank, b.stamp.rank
    comparable = EARLIEST in ranks or (all(ranks) and a.person.system == b.person.system)
    return ranks[0] - ranks[1] if comparable else 0
