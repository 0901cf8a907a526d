"""What `numgrade leaks` has found: as a few lines of text, as JSON and as a page."""

import json
import textwrap
from collections.abc import Sequence

from numgrade import __version__
from numgrade.course.model import Course
from numgrade.course.templates import render
from numgrade.grading.studies import StudyResult
from numgrade.model.messages import Catalog, Message, printable, say
from numgrade.render.plain_text import describe
from numgrade.reports.pages import page_environment
from numgrade.reports.results_json import finding_json

_STATUS = {"leak": say("leak"), "none-found": say("no leak found"), "unjudged": say("cannot tell")}
_MOST_SHOWN = 3


def result_text(result: StudyResult, catalog: Catalog) -> str:
    lines = [describe(finding, catalog) for finding in result.findings]
    lines += [message.render(catalog) for message in _remarks(result)]
    heading = f"{printable(result.file)}: {_STATUS[result.status].render(catalog)}"
    return "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])


def summary(results: Sequence[StudyResult]) -> Message:
    leaks, none, unjudged = (sum(result.status == status for result in results) for status in _STATUS)
    return say(
        "With a leak: %(leaks)s. No leak found: %(none)s. Cannot tell: %(unjudged)s.",
        leaks=leaks,
        none=none,
        unjudged=unjudged,
    )


def leaks_json(results: Sequence[StudyResult], catalog: Catalog) -> bytes:
    entries = [
        {
            "file": result.file,
            "status": result.status,
            "findings": [finding_json(finding, catalog) for finding in result.findings],
            "remarks": [message.render(catalog) for message in _remarks(result)],
        }
        for result in results
    ]
    return json.dumps({"numgrade": __version__, "results": entries}, indent=1).encode()


def leaks_page(results: Sequence[StudyResult], course: Course, lang: str) -> bytes:
    shown = [(result, _STATUS[result.status], _remarks(result)) for result in results]
    shown.sort(key=lambda each: ("leak", "unjudged", "none-found").index(each[0].status))
    page = render(page_environment(course, lang), "leaks.html.j2", shown=shown, summary=summary(results))
    return page.encode(errors="replace")


def _remarks(result: StudyResult) -> list[Message]:
    remarks = [result.reason] if result.reason else []
    remarks += [
        say("Examined: %(place)s  `%(code)s`", place=place.label, code=place.text)
        for place in result.examined
    ][-_MOST_SHOWN:]
    if not result.findings:
        remarks += [
            say("%(place)s  %(note)s", place=note.place.label, note=note.message) for note in result.notes
        ][:_MOST_SHOWN]
    return remarks
