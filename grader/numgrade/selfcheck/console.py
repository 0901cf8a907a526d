"""The self-check's report, in a form that the student's console can show."""

import sys
import unicodedata
from collections.abc import Iterator, Sequence

from numgrade.model.findings import Picture
from numgrade.model.grades import Grade
from numgrade.model.messages import Catalog, Message, say
from numgrade.render.plain_text import describe, describe_note

_SPELLED = {
    "ᵀ": "^T",
    "κ": "kappa",
    "ε": "eps",
    "λ": "lambda",
    "−": "-",
    "–": "-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "√": "sqrt ",
}
# These stop any check that meets them. "FAILED  Does not leak" would then accuse the student of a leak.
_BLOCKING = {"missing", "error", "limit", "wrong-result"}


def _checklist(grade: Grade, catalog: Catalog) -> str:
    lines, blocking = [], set[int]()
    for check in grade.checks:
        if check.reason:
            lines.append(say("UNSURE  %(title)s  %(reason)s", title=check.title, reason=check.reason))
        elif not check.findings:
            lines.append(say("passed  %(title)s", title=check.title))
        elif blocking.issuperset(check.findings):
            lines.append(say("later   %(title)s (mend the failure above first)", title=check.title))
        else:
            lines.append(say("FAILED  %(title)s", title=check.title))
        blocking.update(i for i in check.findings if grade.findings[i].code in _BLOCKING)
    if not grade.findings and not grade.doubt:
        lines.append(say("No fault found. Grading tries more cases, so read the statement once more."))
    return "\n".join(line.render(catalog) for line in lines)


def cannot_check(error: BaseException, catalog: Catalog) -> str:
    return say(
        "The self-check cannot judge this work. Show this to your instructor: %(error)s", error=error
    ).render(catalog)


def report_parts(
    grade: Grade, catalog: Catalog, warnings: Sequence[Message] = ()
) -> Iterator[tuple[str, Picture | None]]:
    """The report's paragraphs, each with its picture.

    They are in English where the console has no Chinese at all, and symbols that it lacks are spelled out.
    """
    encoding = sys.stdout.encoding or "ascii"
    if not "中".encode(encoding, "ignore"):
        catalog = {}
    parts: list[tuple[str, Picture | None]] = [(_checklist(grade, catalog), None)]
    parts += [(describe(finding, catalog), finding.picture) for finding in grade.findings]
    parts += [(describe_note(note, catalog), None) for note in grade.notes]
    parts += [(say("Warning: %(text)s", text=warning).render(catalog), None) for warning in warnings]
    for text, picture in parts:
        yield "".join(c if c.encode(encoding, "ignore") else _spelled(c) for c in text), picture


def _spelled(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).replace("−", "-")
    return _SPELLED.get(character) or plain.encode("ascii", "backslashreplace").decode()
