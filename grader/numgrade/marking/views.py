"""The marking page's addresses. A form that is saved leads to the page that shows it; one that is not says why."""

import io
import secrets
from dataclasses import replace
from typing import NoReturn

from flask import Blueprint, abort, g, redirect, request, send_file, url_for
from werkzeug import Response

from numgrade.course.templates import render
from numgrade.grading.records import digest
from numgrade.marking.commands import commands_for, commands_for_all, run_numgrade
from numgrade.marking.files import attachments
from numgrade.marking.hidden_names import unnamed
from numgrade.marking.piles import Pile, Queue, key_of
from numgrade.marks import questions
from numgrade.marks.adjustments import Adjustment, number
from numgrade.marks.book import Student
from numgrade.marks.open_questions import open_questions
from numgrade.marks.rubric import RubricItem
from numgrade.model.errors import UsageError
from numgrade.model.messages import Message, printable, say
from numgrade.model.work import Work
from numgrade.reports.annotations import annotated
from numgrade.reports.notebook_view import answer_beyond, answer_cells
from numgrade.reports.pages import page_environment, script_of
from numgrade.reports.results import results_of, work_of

pages = Blueprint("marking", __name__)
_ANSWER = "/answers/<exercise>/<part>/<key>"
_OUT_OF_DATE = say(
    "Someone else has changed this meanwhile. Look at it again, and repeat your step if it still applies."
)


@pages.before_request
def prepare() -> str | None:
    g.live.refresh()
    g.marker, g.browser, g.hidden = (
        request.cookies.get(name, "") for name in ("marker", "browser", "hidden")
    )
    if not g.marker and request.endpoint != "marking.settings":
        return _page("name") if request.method == "GET" else _refuse(say("Give your name first."))
    return None


@pages.errorhandler(UsageError)
@pages.errorhandler(OSError)
def not_saved(error: Exception) -> Response:
    return Response(printable(str(error)), 409, mimetype="text/plain")


@pages.post("/settings")
def settings() -> Response:
    """Keeps the marker's name, and whether students' names are hidden, in this browser's cookies."""
    response = _back()
    typed = {
        name: printable(request.form[name].strip())[:80]
        for name in ("marker", "hidden")
        if name in request.form
    }
    for name, value in (typed | {"browser": g.browser or secrets.token_hex(8)}).items():
        response.set_cookie(name, value, httponly=True, samesite="Lax")
    return response


@pages.get("/")
def overview() -> str:
    book = g.live.whole_book()
    asked = [
        each for each in open_questions(book, g.live.store.folder) if each.question != questions.UNMARKED
    ]
    return _page("overview", asked=asked, for_all=commands_for_all, for_one=commands_for)


@pages.post("/questions")
def answer_question() -> Response:
    out, offered = g.live.store.folder, []
    for asked in open_questions(g.live.whole_book(), out):
        offered += [*commands_for_all(asked), *(each for mark in asked.marks for each in commands_for(*mark))]
    command = next((each for each in offered if each.key == request.form["command"] and each.is_form), None)
    (command or _refuse(_OUT_OF_DATE)).run(out, request.form, g.marker)
    return _back()


@pages.post("/publish")
def publish() -> Response:
    run_numgrade(["adjust", str(g.live.store.folder.resolve())])
    return _back()


@pages.post("/restore")
def restore() -> Response:
    with g.live.saving():
        g.live.settle_lost(restore="restore" in request.form)
    return _back()


@pages.get("/answers/<exercise>/<part>")
def next_answer(exercise: str, part: str) -> Response:
    """Leads to the next answer that has no mark, or to the overview when none is left."""
    queue = g.live.queues.get((exercise, part)) or abort(404)
    current = queue.by_key.get(request.args.get("after", ""))
    pile = queue.next_unmarked(current, g.live.claims.of_others(g.browser, queue))
    if not (pile := pile or (queue.piles[0] if queue.piles and not current else None)):
        return redirect(url_for(".overview"))
    g.live.claims.claim(g.browser, queue, pile)
    return redirect(url_for(".answer", exercise=exercise, part=part, key=pile.key))


@pages.get(_ANSWER)
def answer(exercise: str, part: str, key: str) -> str:
    queue, pile = _pile(exercise, part, key)
    live, student = g.live, g.live.students[key]
    live.claims.claim(g.browser, queue, pile)
    work = work_of(student.marks[exercise], live.store) or Work("", ())
    cells = answer_cells(work, part)
    return _page(
        "answer",
        queue=queue,
        pile=pile,
        key=key,
        student_mark=student.marks[exercise],
        cells=cells,
        beyond_cells=answer_beyond(cells, work, part),
        attachments=attachments(pile.answers[0].text, student, live.store),
        rubric=live.rubric(queue),
        guidance=g.live.guidance(exercise, part),
        is_taken=pile in live.claims.of_others(g.browser, queue),
    )


@pages.post(_ANSWER)
def mark(exercise: str, part: str, key: str) -> Response:
    """Takes an item to apply or take off, a new item, or a score and a comment. A score replaces the items."""
    form = request.form
    with g.live.saving():
        queue, pile = _pile(exercise, part, key)
        if form["version"] != pile.version:
            _refuse(_OUT_OF_DATE)
        items = [item.name for item in pile.mark.items]
        asked = Adjustment(
            "", reason=form.get("comment", pile.mark.comment).replace("\r\n", "\n"), marker=g.marker
        )
        if "points" in form:
            items.append(g.live.set_item(queue, "", number(form["points"]), form["text"], g.marker))
        elif "item" in form:
            item = _item(queue, form["item"]).name
            items = [name for name in items if name != item] if item in items else [*items, item]
        score = number(form["score"]) if form.get("score") else None
        g.live.mark(queue, pile, replace(asked, score=score, items=tuple(items) if score is None else None))
    return _back()


@pages.post(f"{_ANSWER}/rubric")
def change_item(exercise: str, part: str, key: str) -> Response:
    form = request.form
    with g.live.saving():
        queue, _ = _pile(exercise, part, key)
        item = _item(queue, form["version"])
        g.live.set_item(queue, item.name, number(form["points"]), form["text"], g.marker)
    return _back()


@pages.post(f"{_ANSWER}/apart")
def set_apart(exercise: str, part: str, key: str) -> Response:
    g.live.set_apart(*_pile(exercise, part, key))
    return _back()


@pages.get(f"{_ANSWER}/files/<int:position>")
def attachment(exercise: str, part: str, key: str, position: int) -> Response:
    """Sends the file as a download. If it were shown at this address, a script in it could read the token."""
    _, pile = _pile(exercise, part, key)
    files = attachments(pile.answers[0].text, g.live.students[key], g.live.store)
    file = files[position] if position < len(files) else abort(404)
    name = f"{key}.{file.name.rpartition('.')[2]}" if g.hidden else file.name
    return send_file(io.BytesIO(file.content), "application/octet-stream", True, " ".join(name.split()))


@pages.get("/work/<exercise>/<key>")
def work(exercise: str, key: str) -> str:
    student = _student(exercise, key)
    (result,) = (r for r in results_of(student, g.live.book, g.live.store) if r.exercise == exercise)
    handed_in = work_of(result.mark, g.live.store)
    return _page(
        "work",
        student=student,
        result=result,
        cells=annotated(handed_in, result) if handed_in else [],
        version=digest(result.mark),
        part=request.args.get("part", ""),
        commands=commands_for(student, exercise),
    )


@pages.post("/work/<exercise>/<key>")
def adjust_work(exercise: str, key: str) -> Response:
    """Takes one check's points, or a bonus."""
    form = request.form
    with g.live.saving():
        student = _student(exercise, key)
        if form["version"] != digest(student.marks[exercise]):
            _refuse(_OUT_OF_DATE)
        asked = Adjustment(student.credited(exercise), exercise, reason=form["reason"], marker=g.marker)
        points, check = number(form["points"]), form["check"]
        g.live.adjust([replace(asked, check=check, score=points) if check else replace(asked, bonus=points)])
    return _back()


def _page(name: str, **values: object) -> str:
    templates = page_environment(g.live.course, g.live.book.records.lang)
    return render(
        templates,
        f"marking/{name}.html.j2",
        **values,
        **script_of(templates, "marking/keys.js"),
        live=g.live,
        book=g.live.book,
        marker=g.marker,
        hidden=g.hidden,
        named=lambda label: key_of(label)[:6] if g.hidden else label,
        unnamed=unnamed if g.hidden else lambda text: text,
        key_of=key_of,
        version_of=digest,
        url=lambda view, **values: url_for(f".{view}", **values),
        here=request.full_path.rstrip("?"),
    )


def _back() -> Response:
    """Leads back to the page that the form is on."""
    back = request.form.get("back", "")
    return redirect(
        back if back.startswith(url_for(".overview")) and back.isprintable() else url_for(".overview"), 303
    )


def _refuse(reason: Message) -> NoReturn:
    raise UsageError(reason.render(g.live.course.catalog(g.live.book.records.lang)))


def _pile(exercise: str, part: str, key: str) -> tuple[Queue, Pile]:
    queue = g.live.queues.get((exercise, part))
    return (queue, queue.by_key[key]) if queue and key in queue.by_key else _refuse(_OUT_OF_DATE)


def _item(queue: Queue, version: str) -> RubricItem:
    """The item that the marker saw, if it is still as they saw it."""
    item = next((item for item in g.live.rubric(queue) if digest(item) == version), None)
    return item or _refuse(_OUT_OF_DATE)


def _student(exercise: str, key: str) -> Student:
    student = g.live.students.get(key)
    return student if student and exercise in student.marks else _refuse(_OUT_OF_DATE)
