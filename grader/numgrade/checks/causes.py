"""Merging the failed checks' findings into one for each cause, most basic first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from numgrade.checks.failures import NO_VALUE
from numgrade.checks.harness import root_of
from numgrade.checks.runner import CheckRun
from numgrade.model.findings import CODES, Example, Finding
from numgrade.model.messages import Message, say

_HINTS = {
    "missing": say(
        "Keep the name and the parameters that the stub gives, and replace its last line with your code."
    ),
    "limit": say("Look for a loop whose condition never changes, or an array far larger than the data."),
    "mutates-input": say("Slices and np.asarray share memory with the argument. Work on a copy."),
}


def causes(runs: Sequence[CheckRun], hints: Mapping[str, str]) -> tuple[list[Finding], dict[str, int]]:
    """A finding with a hint for each cause, and by each failed check's name the position of its cause."""
    failed = {run.check.name: run.finding for run in runs if run.finding}
    known = {(finding.code, finding.function) for finding in failed.values()}
    keys = {name: cause_of(finding, known) for name, finding in failed.items()}
    groups: dict[tuple, list[Finding]] = {}
    for name, finding in failed.items():
        groups.setdefault(keys[name], []).append(finding)
    order = sorted(groups, key=lambda key: CODES.index(key[0]))
    findings = [_with_hint(_merged(key[0], groups[key]), hints) for key in order]
    return findings, {name: order.index(key) for name, key in keys.items()}


def is_wrong_value(finding: Finding) -> bool:
    """Whether the finding is about a returned value, and not about a missing exception."""
    return finding.code == "wrong-result" and bool(finding.example and finding.example.got)


def cause_of(finding: Finding, known: Collection[tuple[str, str]] = ()) -> tuple:
    """A key that is equal for findings of one cause. `known` has the code and function of all findings."""
    code, function = finding.code, finding.function
    if code == "unstable" and ("normal-equations", function) in known:
        return "normal-equations", function
    if is_wrong_value(finding):
        if ("leak", function) in known:
            return "leak", function
        return code, finding.near_miss.text if finding.near_miss else function
    if code == "wrong-result":
        return code, function, finding.message.text
    if code == "error" and finding.place:
        return code, finding.place
    return code, function


def _merged(code: str, group: list[Finding]) -> Finding:
    """The clearest finding with this `code`, with a picture or an example from the others in its `group`."""
    own = [finding for finding in group if finding.code == code]
    cause = min(own, key=lambda finding: clearest_first(finding, own[0]))
    for symptom in group:
        if code == "normal-equations" and symptom.code == "unstable" and not cause.picture:
            cause = replace(cause, picture=symptom.picture)
        elif is_wrong_value(symptom) and not cause.example:
            also = say("The values are wrong too, as this call on other data shows.")
            cause = replace(cause, details=(*cause.details, also), example=symptom.example)
    return cause


def clearest_first(finding: Finding, earliest: Finding) -> tuple:
    """A sort key. The part of a result that failed `earliest` comes first: later parts often build on it."""
    if finding.code == "limit":  # They keep their order: only the first call had all of its time.
        return ()
    example = finding.example or Example("")
    is_later_part = finding.message.values.get("subject") != earliest.message.values.get("subject")
    return not finding.place, not finding.picture, not example.expected, is_later_part, len(example.call)


def _with_hint(finding: Finding, hints: Mapping[str, str]) -> Finding:
    """`finding` with the course's hint or ours, unless it has a hint or a near miss, which say more."""
    if finding.hint or finding.near_miss:
        return finding
    name, code = finding.function, finding.code
    hint = hints.get(f"{name}.{code}") or hints.get(f"{root_of(name)}.{code}") or hints.get(code)
    if finding.message.text == NO_VALUE.text and not hint:
        return replace(finding, hint=say("Assign your answer to this very name, outside any function."))
    return replace(finding, hint=Message(hint) if hint else _HINTS.get(code))
