"""What a marker can decide, by the page's forms and by command, and who is let in."""

# ruff: noqa: F811

import json
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from bs4 import BeautifulSoup

from numgrade.marking import live_book
from numgrade.marking.server import make_app, serving
from numgrade.marks import book
from numgrade.marks.rubric import RubricItem, rubric_score
from numgrade.model.errors import UsageError
from source_notebooks import answer, edited, graded, marked, saved
from test_questions import WHY, groups, load, save
from tiny_course import (  # noqa: F401
    HALF,
    HALVE,
    PDF,
    RIGHT,
    WRONG,
    course,
    grade,
    numgrade,
    page,
    regrade,
    results,
    scores,
    warm,
    write_double,
)


class Marker:
    """Follows the page's own links, and sends its own forms."""

    def __init__(self, part="double/why"):
        self.client = make_app(live_book.LiveBook(Path("out")), "secret").test_client()
        self.client.set_cookie("marker", "Kim")
        self.open(f"/secret/answers/{part}")

    def open(self, address):
        return self._show(self.client.get(address, follow_redirects=True))

    def press(self, key, **typed):
        element = self.page.select_one(f'[data-key="{key}"]')
        if element.name == "a":
            return self.open(element["href"])
        form = element.find_parent("form")
        fields = {
            field["name"]: field.get("value", "")
            for field in (*form.select("[type=hidden]"), element)
            if field.get("name")
        }
        return self._show(self.client.post(form["action"], data=fields | typed, follow_redirects=True))

    def _show(self, response):
        if response.status_code == 200:
            self.page = BeautifulSoup(response.text, "html.parser")
        return response


def answering(**answers):
    write_double(more=WHY.format(2))
    grade("in", {f"{name}/double.py": f"{RIGHT}why = {text!r}\n" for name, text in answers.items()})


def settled():
    numgrade("adjust out")
    return scores()


@pytest.mark.parametrize(
    ("points", "score"),
    [([1, 0.5], 1.5), ([-0.5, 0], 1.5), ([0], 0), ([1, -0.5], 0.5), ([2, 2], 2), ([-3], 0)],
)
def test_items_add_up_within_the_maximum(points, score):
    assert rubric_score([RubricItem("", "", "", each, "") for each in points], 2) == score


def test_an_item_that_is_changed_or_taken_back_changes_every_mark():
    answering(ada="One", bo="Two")
    marker = Marker()
    marker.press("a", points="-0.5", text="Thin")
    marker.press("n")
    marker.press("1")
    assert settled() == {"ada": 11.5, "bo": 11.5}
    file = Path("out/decisions.toml")
    file.write_text(file.read_text().replace("-0.5", "-2"))
    assert "from 11.5 of 12 to 10 of 12" in numgrade("adjust out").stdout
    assert results()[0]["written"][0]["comment"] == "Thin"
    numgrade("adjust out --undo", numgrade("adjust out --list").stdout.split()[2])
    assert scores() == {"ada": None, "bo": None}


def test_identical_answers_are_marked_once_unless_they_are_set_apart():
    answering(ada="Same", bo="Same", cy="Same")
    marker = Marker()
    marker.press("f")
    marker.press("x")
    for key in "0ou":
        marker.press(key)
    marker.open("/secret/answers/double/why")
    assert sorted(scores().values()) == [10, 12, 12]
    marker.press("c", comment="Unsure", score="")
    assert list(settled().values()).count(None) == 1


def test_a_group_is_marked_as_one():
    answering(reds="Ours", cy="Mine")
    numgrade("assignment out --roster", groups(ada="reds", bo="reds", cy=""))
    marker = Marker()
    for _ in range(2):
        marker.press("f" if "reds" in marker.page.select_one("#answer h2").text else "0")
        marker.press("n")
    assert settled() == {"ada": 12, "bo": 12, "cy": 10}


def test_nothing_is_saved_over_what_a_command_did_meanwhile():
    answering(ada="One")
    marker = Marker()
    numgrade("adjust out ada --part why --score 1 --marker Lee")
    assert marker.press("f").status_code == 409
    marker.press("ArrowRight")
    assert "Saved by Lee" in marker.page.text
    answering(ada="Other words")
    assert marker.press("f").status_code == 409
    marker.press("ArrowRight")
    assert "between 0 and 2" in marker.press("c", score="3").text
    assert settled() == {"ada": None}


def test_a_command_reports_a_change_of_a_mark_that_the_page_has_just_saved():
    answering(ada="One")
    Marker().press("f")
    assert "from 12 of 12 to 11 of 12" in numgrade("adjust out ada --part why --score 1").stdout
    answering(ada="Two")
    Marker().press("0")
    assert "from 10 of 12 to no score" in grade("in", {"ada/double.py": f"{RIGHT}why = 'Three'"}).stdout


def test_a_task_is_marked_on_each_whole_notebook_and_its_scheme_is_not_handed_back():
    scheme = "=== BEGIN MARK SCHEME ===\nOne for a docstring.\n=== END MARK SCHEME ==="
    cells = [
        answer("f", "def f():", "    return 7041307"),
        graded("works", 2, "", "assert f() == 7041307"),
        marked("tidy", f"Be tidy.\n{scheme}", "markdown", task=True, locked=True, points=1),
    ]
    Path("hw.ipynb").write_text(saved(cells))
    numgrade("import hw.ipynb --course course")
    works = {name: edited(cells, f=f"def f(): '{name}'", works="", tidy="Be tidy.") for name in ("ada", "bo")}
    grade("in", {f"{name}/hw.ipynb": saved(work) for name, work in works.items()})
    marker = Marker("hw/tidy")
    name = marker.page.select_one("#answer h2").text.strip()
    assert f"'{name}'" in marker.page.select_one("#answer .source").text and "docstring" in marker.page.text
    marker.press("f")
    numgrade("adjust out")
    assert scores("hw") == {"ada": None, "bo": None, name: 1}
    back = page(f"feedback/{name}.html")
    assert back.endswith("Be tidy. Your marker 1 / 1") and not re.search(
        r"docstring|7041307|\[notebook", back
    )


def test_an_item_is_not_applied_once_it_is_not_what_the_marker_saw():
    answering(ada="One", bo="Two")
    marker = Marker()
    marker.press("a", points="1", text="Fair")
    marker.press("n")
    file = Path("out/decisions.toml")
    file.write_text(file.read_text().replace("points = 1.0", "points = 0.25"))
    assert marker.press("1").status_code == 409


def test_a_mark_out_of_an_earlier_maximum_is_asked_about_beside_its_answer():
    answering(ada="One")
    Marker().press("f")
    write_double(more=WHY.format(3))
    regrade()
    assert "out of 2, and it is now out of 3" in Marker().page.text


@pytest.mark.parametrize(("key", "score"), [("r", 11), ("l", 12)])
def test_marks_that_an_older_copy_of_the_decisions_lacks_can_be_saved_again(key, score):
    answering(ada="One")
    marker, file = Marker(), Path("out/decisions.toml")
    marker.press("f")
    older = file.read_bytes()
    marker.press("a", points="1", text="Thin")
    file.write_bytes(older)
    assert "gone from decisions.toml: 2" in marker.press("o").text
    assert "gone from" not in marker.press(key).text
    assert settled() == {"ada": score}


def test_a_stale_table_does_not_overrule_the_rubric():
    answering(ada="One")
    head, row = load("out/answers.csv")
    Marker().press("a", points="2", text="")
    with pytest.raises(UsageError, match="has been given 2 since"):
        numgrade("adjust out --from", save("mine.csv", [head, [*row[:5], 1, *row[6:]]]))


def test_saving_and_going_on_touch_only_that_student(monkeypatch):
    answering(ada="One", bo="Two", cy="Three")
    marker, derived = Marker(), []
    for module in (book, live_book):
        monkeypatch.setattr(
            module, "derive_student", lambda *a, f=module.derive_student: derived.append(a) or f(*a)
        )
    marker.press("a", points="1", text="New")
    marker.press("n")
    marker.press("1")
    assert len(derived) == 2


def test_files_beside_the_work_are_shown_or_saved():
    write_double(more=WHY.format(2))
    grade("in", {"ada/double.py": RIGHT, "ada/photo.png": "PNG", "ada/report.pdf": PDF})
    marker = Marker()
    assert marker.page.select_one("#answer img")["src"] == "data:image/png;base64,UE5H"
    file = marker.client.get(marker.page.select_one("a[download]")["href"])
    assert (file.text, file.headers["Content-Disposition"]) == (PDF, "attachment; filename=report.pdf")


def test_hidden_names_are_not_sent():
    write_double(more=WHY.format(2))
    files = {"double.py": f"{RIGHT}why = 'One'", "lovelace.pdf": PDF, "lovelace.png": "PNG"}
    grade(
        "in", {f"lovelace/{name}": text for name, text in files.items()} | {"bo/lovelace_double.ipynb": "{"}
    )
    marker = Marker()
    assert all("lovelace" not in marker.press(key).text for key in "hwoq")
    assert "….ipynb could not be read" in marker.page.text
    assert "lovelace" in marker.press("h").text


def test_only_our_own_page_with_the_token_is_served():
    answering(ada="One")
    client = Marker().client
    assert {
        client.get(address).status_code for address in ("/", "/wrong/", "/é/", "/wrong/answers/double/why")
    } == {404}
    assert client.get("/secret/", headers={"Host": "elsewhere.test"}).status_code == 404
    assert client.post("/secret/publish", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.post("/secret/settings", data={"back": "//elsewhere.test"}).location == "/secret/"
    assert client.get("/secret/").headers["Referrer-Policy"] == "no-referrer"
    with serving(Path("out"), 0) as address:
        port = urlsplit(address).port
        assert {c.laddr.ip for c in psutil.Process().net_connections() if c.laddr.port == port} == {
            "127.0.0.1"
        }
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="Give another"):
        numgrade(f"mark out --port {taken.getsockname()[1]}")


def test_one_checks_points_follow_a_regrade_but_not_other_work():
    grade("in", {"ada/double.py": HALF})
    for options, refusal in (
        ("test_none --score 1", "There are: test_pos"),
        ("test_negative --score 5", "0 and 4"),
    ):
        with pytest.raises(UsageError, match=refusal):
            numgrade(f"adjust out ada --reason Close --check {options}")
    numgrade("adjust out ada --reason Close --check test_negative --score 3")
    assert (scores(), [check["score"] for check in results()[0]["checks"]]) == ({"ada": 9}, [6, 3])
    checks = Path("course/exercises/double/hidden_checks.py")
    checks.write_text(checks.read_text().replace("x=-3.0", "x=0.0"))
    regrade()
    assert scores() == {"ada": 9}
    assert "--check test_negative --score N" in grade("in", {"ada/double.py": WRONG}).stdout
    assert scores() == {"ada": None}


def test_the_last_bonus_counts_and_may_pass_the_maximum():
    grade("in", {"ada/double.py": RIGHT})
    for bonus, total in (("1", 11), ("0,5", 10.5), ("0", 10)):
        numgrade(f"adjust out ada --bonus {bonus} --reason Typo")
        assert scores() == {"ada": total}
        assert ("bonus" in page("feedback/ada.html")) == (total > 10)


def test_a_total_without_an_exercise_shows_its_own_maximum():
    grade("in", {"ada/double.py": HALF, "ada/halve.py": HALVE})
    numgrade("adjust out ada -e halve --excuse --reason Ill")
    assert "ada6 / 10" in page("index.html")


def test_each_finding_stands_at_its_cell():
    cells = ["x = 1", "def double(x):\n    return x.missing\n", "def halve(x):\n    return 0\n", "y = 2"]
    grade("in", {"ada/hw.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": c} for c in cells]})})
    back = BeautifulSoup(Path("out/feedback/ada.html").read_bytes(), "html.parser")
    assert [note.find_previous(class_="cell-number").text for note in back.select(".note")] == ["2", "3"]
    assert back.select_one(".notebook mark").text.strip() == "return x.missing"
