"""A finding as plain text, the same in the self-check and in nbgrader's feedback."""

import textwrap

from numgrade.model.findings import Example, Finding, Note
from numgrade.model.messages import Catalog, say


def describe(finding: Finding, catalog: Catalog) -> str:
    lines = [f"> {finding.place.text}"] if finding.place and finding.place.text else []
    by_the_line = int(finding.code == "leak" and bool(finding.place))  # That detail names the leaking value.
    lines += [detail.render(catalog) for detail in finding.details[:by_the_line]]
    for place in finding.also:
        lines += [say("Also involved: %(place)s", place=place.label).render(catalog), f"> {place.text}"]
    evidence = (
        finding.near_miss,
        finding.picture and finding.picture.caption,
        *finding.details[by_the_line:],
    )
    lines += [message.render(catalog) for message in evidence if message]
    callers = [place for place in finding.trace if place != finding.place]
    lines += [say("Called from %(place)s", place=place.label).render(catalog) for place in reversed(callers)]
    if finding.example:
        lines += _example(finding.example, catalog)
    if finding.printed:
        lines += [
            say("Your code printed:").render(catalog),
            textwrap.indent(finding.printed.rstrip(), "    "),
        ]
    if finding.why:
        lines.append(finding.why.render(catalog))
    if finding.hint:
        lines.append(say("Hint: %(hint)s", hint=finding.hint).render(catalog))
    where = f"{finding.place.label.render(catalog)}  " if finding.place else ""
    heading = f"[{finding.code}] {where}{finding.message.render(catalog)}"
    return heading + "\n" + textwrap.indent("\n".join(lines), "    ")


def describe_note(note: Note, catalog: Catalog) -> str:
    return f"{note.place.label.render(catalog)}  {note.message.render(catalog)}"


def _example(example: Example, catalog: Catalog) -> list[str]:
    parts = [
        (say("Call:"), example.call),
        (say("Expected:"), example.expected),
        (say("Returned:"), example.got),
    ]
    return [f"{label.render(catalog)}\n{textwrap.indent(text, '    ')}" for label, text in parts if text]
