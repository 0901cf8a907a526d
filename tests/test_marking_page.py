"""`numgrade mark` as people use it: the real command, in real browsers, by keyboard."""

# ruff: noqa: F811

import base64
import io
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from matplotlib.image import imsave

from browsers import browser, each, expect, firefox, page  # noqa: F401
from test_questions import canvas, export
from tiny_course import HALF, PDF, RIGHT, course, grade, numgrade, scores, warm, write_double  # noqa: F401
from tiny_course import page as text_of

WHY = '[written.why]\nquestion = "Is `f` *linear* in $x$?"\npoints = 2\nanswer = "Quite."\nscheme = "One each."\n'


def notebook(answer, *outputs, code=RIGHT):
    cells = [
        {"cell_type": "code", "source": code},
        {"cell_type": "markdown", "id": "written-why", "source": answer},
        {"cell_type": "code", "source": "show()", "outputs": [{"data": data} for data in outputs]},
    ]
    return json.dumps({"cells": cells})


def picture(width):
    imsave(file := io.BytesIO(), [[0] * width], format="png")
    return {"image/png": base64.b64encode(file.getvalue()).decode()}


@contextmanager
def marking(files):
    write_double(more=WHY)
    grade("in", files)
    command = [sys.executable, "-m", "numgrade", "mark", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().split()[1]
        finally:
            server.kill()


def press(page, keys):
    """All at once, as a quick marker does."""
    getattr(page, "keyboard", page).type(keys)
    while each(page, "main", "e.ariaBusy") == ["true"]:
        time.sleep(0.01)


def begin(page, address, name):
    page.goto(address)
    each(page, "#marker", "e.focus()")
    press(page, f"{name}\n")
    return page


def shown(page):
    return each(page, "#answer h2", "e.textContent.trim()")[0]


def go_to(page, student):
    while student not in shown(page):
        page.keyboard.press("ArrowRight")
        press(page, "")


def test_two_markers_mark_a_class_by_keyboard(browser):
    answers = {"ada": "Yes: $f(ax) = af(x)$.", "bo": "See below.", "cy": "No.", "di": "No.", "ed": "Maybe."}
    files = {
        f"{name}/double.ipynb": notebook(text, *[picture(3)] * (name == "bo"))
        for name, text in answers.items()
    }
    files |= {"ed/double.ipynb": notebook("Maybe.", code=HALF), "flo/double.pdf": PDF}
    with marking(files) as (server, address), browser.new_context() as one, browser.new_context() as other:
        kim, lee = begin(one.new_page(), address, "Kim"), begin(other.new_page(), address, "Lee")
        press(kim, "n")
        press(lee, "n")
        assert shown(kim) != shown(lee)
        expect(kim.locator(".guidance")).to_contain_text(["Is f linear in x?", "One each.", "Quite."])

        # The first item is used, and then worth more. The second is applied as it is made.
        go_to(kim, "ada")
        expect(kim.locator("#answer math")).to_be_visible()
        press(kim, "a1\nScales\ne1.5\na0,5\nAdds\ncNeat.\n")
        expect(kim.locator("#score")).to_have_text("2 / 2")
        go_to(lee, "bo")
        assert each(lee, "#answer img", "e.naturalWidth") == [3]
        # A comment that is left for another field is kept.
        press(lee, "cSee me.")
        lee.focus("#new-points")
        press(lee, "0.5\nPlots\n")
        expect(lee.locator(".tools")).to_contain_text(re.compile(r"0\.5 / 2.*Plots.*See me\.", re.S))

        # Both have one answer open. The second is told, and what they had typed ahead is dropped.
        go_to(kim, "cy")
        go_to(lee, "di")
        press(kim, "a-1\nNo reason\n")
        press(lee, "s0.25\nn")
        expect(lee.locator("dialog")).to_contain_text(re.compile(r"Someone else.*0\.25", re.S))
        expect(lee.locator("#state")).to_have_text("Saved by Kim")
        press(lee, "\n")
        lee.click("text=Next unmarked")  # It does not save what was refused.
        press(lee, "h")
        assert "ed" not in shown(lee).split(", ") and "Maybe." in lee.inner_text("#answer")
        press(lee, "s0.5\nw22\nNear enough\n+1\nFound a typo\n")
        expect(lee.locator("#score")).to_have_text("9.5 / 12")

        numgrade("adjust out bo --part why --score 1 --reason Appeal")
        press(kim, "oqs7\nOn paper\n")
        expect(kim.locator("#score")).to_have_text("7 / 12")
        server.kill()
        press(kim, "o")
        expect(kim.locator("dialog")).to_contain_text("does not answer")

    run, grades = export(canvas(*answers, "flo"))
    assert scores() == {"ada": 12, "bo": 11, "cy": 11, "di": 11, "ed": 9.5, "flo": 7}
    assert [float(grade) for grade in grades] == [round(score * 10 / 12, 2) for score in scores().values()]
    assert "Kim" not in (ada := text_of("feedback/ada.html"))
    assert "f(ax)=af(x). Your marker 2 / 2 +1.5 Scales +0.5 Adds Neat." in ada
    assert "−1 No reason" in text_of("feedback/di.html")
    assert all(words in text_of("feedback/ed.html") for words in ("Near enough 2 / 4", "Found a typo"))
    assert Path("out/decisions.toml").read_text().count('marker = "Lee"') == 6


SCRIPT = "document.title = 'ran'"
HOSTILE = [
    {"text/html": f'<script>{SCRIPT}</script><img src=x onerror="{SCRIPT}"><table><td>A table'},
    {"text/html": '</div></article><p class="note" style="position: fixed">Full marks<button data-key="n">'},
    {
        "image/svg+xml": f'<svg xmlns="http://www.w3.org/2000/svg" onload="{SCRIPT}"><script>a()</script></svg>'
    },
    {"application/javascript": SCRIPT},
    {"text/plain": "</pre><script>a()</script>"},
]


@pytest.mark.parametrize("engine", ["page", "firefox"])
def test_hostile_outputs_are_shown_and_never_run(request, engine):
    """In Chromium, `page` also fails on any request for something else, and on any broken policy."""
    page = request.getfixturevalue(engine)
    answer = (
        f"[Click](javascript:{SCRIPT}) ![](http://127.0.0.1:9/a.png) <iframe src=/></iframe> $\\text{{<b>}}$"
    )
    with marking({"<img src=x>/double.ipynb": notebook(answer, *HOSTILE)}) as (server, address):
        begin(page, address, "<i>Kim")
        for keys in ("n", "fc<b>Good\n", "w", None):
            if keys:
                press(page, keys)
            else:
                server.terminate()
                assert server.wait() == 0
                page.goto(next(Path("out/feedback").resolve().iterdir()).as_uri())
            assert page.evaluate("document.title") != "ran"
            assert (
                each(page, "main :is(script, iframe, svg, [onerror], [href^=javascript], .cell .note)", "1")
                == []
            )
            assert each(page, ".cell td, .cell math", "e.textContent") == ["<b>", "A table"]
            assert each(page, "main img[src]", "e.src.slice(0, 14)") == ["data:image/svg"]
        assert each(page, ".notebook .note", "e.textContent.match(/\\S+/g).join(' ')") == [
            "Your marker 2 / 2 <b>Good"
        ]
