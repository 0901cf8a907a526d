"""The self-check's report, in a form that the student's console can show."""

import unicodedata
from collections.abc import Sequence

from numgrade.checks.running import Verdict
from numgrade.model.findings import Finding, Note
from numgrade.model.messages import Catalog, Message, say
from numgrade.model.wording import describe, describe_note

_SPELLED = {
    "ᵀ": "^T",
    "κ": "kappa",
    "ε": "eps",
    "λ": "lambda",
    "−": "-",
    "–": "-",
    "≤": "<=",
    "≥": ">=",
    "√": "sqrt ",
}


def checklist(verdicts: Sequence[Verdict], catalog: Catalog) -> str:
    lines = [
        say("FAILED  %(title)s", title=Message(verdict.check.title))
        if verdict.finding
        else say("passed  %(title)s", title=Message(verdict.check.title))
        for verdict in verdicts
    ]
    if not any(verdict.finding for verdict in verdicts):
        lines.append(say("No fault found. Grading tries more cases, so read the statement once more."))
    return "\n".join(line.render(catalog) for line in lines)


def cannot_check(error: Exception, catalog: Catalog) -> str:
    return say(
        "The self-check cannot judge this work. Show this to your instructor: %(error)s", error=error
    ).render(catalog)


def console_report(
    verdicts: Sequence[Verdict],
    findings: Sequence[Finding],
    notes: Sequence[Note],
    catalog: Catalog,
    encoding: str,
) -> str:
    """In English where the console has no Chinese at all, and with symbols spelled out where it lacks them."""
    if not "中".encode(encoding, "ignore"):
        catalog = {}
    parts = [describe(finding, catalog) for finding in findings] + [
        describe_note(note, catalog) for note in notes
    ]
    text = "\n\n".join([checklist(verdicts, catalog), *parts])
    return "".join(c if c.encode(encoding, "ignore") else _spelled(c) for c in text)


def _spelled(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).replace("−", "-")
    return _SPELLED.get(character) or plain.encode("ascii", "backslashreplace").decode()
