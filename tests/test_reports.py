"""The student's page, results.json, grades.csv and the class report, from stored results."""

import csv
import json
import re
import tracemalloc
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from numgrade import __version__
from numgrade.course.model import load_course
from numgrade.grading.store import Store
from numgrade.marks.book import slug
from numgrade.model.findings import CODES, Example, Finding, Note, Picture, Place
from numgrade.model.grades import CheckResult, Grade
from numgrade.model.messages import say
from numgrade.reports import publish as publishing
from published import publish_grades

SEED = 918273645
PLACE = Place("qr.ipynb", 3, 2, ("", "    G = A.T @ A", "    return solve(G, b)", ""), 1)
GRAM = Finding(
    "normal-equations",
    say("It forms a Gram matrix."),
    "solve",
    PLACE,
    picture=Picture("digits", say("One digit is left."), {"kappa": [1e8], "error": [0.1]}),
    hint=say("Stack the penalty."),
)
WRONG = Finding("wrong-result", say("It is too small."), "solve", example=Example("solve(1)", "2.0", "1.0"))


def graded(*outcomes, findings=()):
    checks = tuple(
        CheckResult(f"test_{i}", say(f"Check {i}"), 2.5, outcome, (0,) * (outcome == "failed"))
        for i, outcome in enumerate(outcomes)
    )
    return Grade("graded", 2.5 * outcomes.count("passed"), 2.5 * len(outcomes), checks, findings)


RIGHT = graded("passed", "passed", "passed", "passed")
PARTLY = graded("passed", "failed", "failed", "withheld", findings=(GRAM, WRONG))
MISSING = Grade("missing", 0, 10)
STUCK = Grade("needs-attention", None, 10, reason=say("hidden_checks.py:7 raised KeyError."))


@pytest.fixture
def publish(tmp_path):
    """Stores `{student: {exercise: grade}}`, and writes every report."""

    def publish(students, lang="en", confined=True):
        book = publish_grades(tmp_path, students, lang, SEED, confined)
        return SimpleNamespace(
            folder=tmp_path, book=book, page=lambda name: tmp_path / f"feedback/{slug(name)}.html"
        )

    return publish


def parse(file):
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")


def texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def spreadsheet(store):
    with (store.folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_page_gives_points_and_then_each_cause_once(publish):
    page = parse(publish({"ada": {"qr": PARTLY}}).page("ada"))
    assert texts(page, "#qr .score") == ["2.5 / 10"]
    assert texts(page, ".points") == ["2.5 / 2.5", "0 / 2.5", "0 / 2.5", "0 / 2.5"]
    assert texts(page, ".message") == ["It forms a Gram matrix.", "It is too small."]
    assert [link["href"] for link in page.select(".failed a")] == ["#qr-1", "#qr-1"]
    assert texts(page, ".withheld small") == ["Builds on a check that failed"]


def test_a_finding_shows_its_evidence(publish):
    page = parse(publish({"ada": {"qr": PARTLY}}).page("ada"))
    assert texts(page, "#qr-1 .file") == ["qr.ipynb, cell 2, line 3"]
    assert texts(page, "#qr-1 mark[data-line='3']") == ["return solve(G, b)"]
    assert texts(page, "#qr-1 figure:has(svg) figcaption") == ["One digit is left."]
    assert texts(page, "#qr-1 .hint") == ["Hint Stack the penalty."]
    assert str(GRAM.why) in page.text
    assert texts(page, "#qr-2 dd") == ["solve(1)", "2.0", "1.0"]


def test_a_page_shows_callers_and_statements_passed_over(publish):
    caller = Place("w.py", 9, excerpt=("    return helper(A)",), excerpt_start=9)
    error = Finding("error", say("It raised."), place=PLACE, trace=(caller, PLACE))
    grade = replace(graded("failed", findings=(error,)), notes=(Note(say("It waits for input."), caller),))
    page = parse(publish({"ada": {"qr": grade}}).page("ada"))
    assert texts(page, ".caller") == ["Called from w.py:9 return helper(A)"]
    assert texts(page, ".notes .detail") == ["It waits for input."]


def test_every_code_has_a_name_of_its_own(publish):
    findings = tuple(Finding(code, say("Something.")) for code in CODES)
    page = parse(publish({"ada": {"qr": graded("failed", findings=findings)}}).page("ada"))
    assert len({name.split(maxsplit=1)[1] for name in texts(page, ".finding h3")}) == len(CODES)


def test_work_that_needs_attention_has_no_score_and_the_student_no_total(publish):
    page = parse(publish({"ada": {"qr": RIGHT, "cv": STUCK}}).page("ada"))
    awaiting = "Awaiting your instructor"
    assert texts(page, "header .score") == [awaiting, "10 / 10", awaiting]


def test_a_page_holds_no_secret_and_no_other_student(publish):
    store = publish({"ada": {"qr": PARTLY, "cv": STUCK}, "grace": {"qr": RIGHT}})
    source = store.page("ada").read_text(encoding="utf-8")
    assert not re.search(f"{SEED}|grace|hidden_checks|index.html", source)


@pytest.mark.parametrize(("lang", "name"), [("zh-Hans", "正规方程"), ("zh-Hant", "正規方程")])
def test_pages_are_in_the_language_of_the_run(publish, lang, name):
    store = publish({"ada": {"qr": PARTLY}}, lang)
    for page in map(parse, (store.page("ada"), store.folder / "index.html")):
        assert page.html["lang"] == lang
        assert name in page.text


def test_students_text_stays_text(publish):
    markup = '"></title></pre><blink>'
    message = say("%(text)s", text=markup)
    place = Place(markup, 1, excerpt=(markup,))
    example = Example(markup, markup, markup)
    finding = Finding("error", message, markup, place, (message,), example, (place,), None, message, message)
    grade = graded("failed", findings=(finding, replace(finding, place=None)))
    grade = replace(grade, notes=(Note(message, place),))
    store = publish({markup: {"qr": grade, "cv": replace(STUCK, reason=message)}})
    for file in (store.page(markup), store.folder / "index.html"):
        assert "<blink" not in file.read_text(encoding="utf-8")
        assert markup in parse(file).text


def test_results_json_is_flat_and_worded(publish):
    store = publish({"ada": {"qr": PARTLY, "cv": STUCK}})
    document = json.loads((store.folder / "results.json").read_bytes())
    partly, stuck = document.pop("results")
    assert document == {"format": 3, "seed": SEED, "version": __version__, "protections": {}}
    assert partly.items() >= {"student": "ada", "exercise": "qr", "status": "graded", "score": 2.5}.items()
    assert [(f["code"], f["message"], f["cell"], f["line"]) for f in partly["findings"]] == [
        ("normal-equations", "It forms a Gram matrix.", 2, 3),
        ("wrong-result", "It is too small.", None, None),
    ]
    assert (stuck["score"], stuck["reason"]) == (None, "hidden_checks.py:7 raised KeyError.")


def test_an_empty_class_has_reports_too(publish):
    store = publish({})
    assert json.loads((store.folder / "results.json").read_bytes())["results"] == []
    assert spreadsheet(store) == [["student", "total"]]


def test_grades_csv_is_blank_where_there_is_no_grade(publish):
    store = publish(
        {
            "王芳": {"qr": RIGHT, "cv": replace(PARTLY, score=0.1 + 0.2)},
            "Bo": {"qr": RIGHT, "cv": STUCK},
            "ada": {"qr": PARTLY, "cv": MISSING},
        }
    )
    assert (store.folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert spreadsheet(store) == [
        ["student", "qr", "cv", "total"],
        ["ada", "2.5", "0", "2.5"],
        ["Bo", "10", "", ""],
        ["王芳", "10", "0.3", "10.3"],
    ]


def test_grades_csv_holds_no_formula(publish):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t1", "\r1", " =1"]
    store = publish({name: {"qr": RIGHT} for name in [*formulas, "a;=1", "Anne-Marie"]})
    names = {row[0] for row in spreadsheet(store)[1:]}
    assert names == {*(f"'{formula}" for formula in formulas), "a;'=1", "Anne-Marie"}


def test_the_class_report_counts_graded_work_alone(publish, tmp_path):
    near = replace(WRONG, near_miss=say("You left out the root."))
    twice = graded("failed", "passed", "passed", "passed", findings=(GRAM, near, near))
    grades = {"ada": PARTLY, "bo": twice, "cy": RIGHT, "di": RIGHT, "ed": MISSING, "flo": STUCK}
    page = parse(publish({name: {"qr": grade} for name, grade in grades.items()}).folder / "index.html")
    assert page.section["id"] == "attention"
    assert texts(page, "#attention .card") == [
        f"hidden_checks.py:7 raised KeyError. flo qr Give your own score "
        f"numgrade adjust {tmp_path} flo -e qr --score N --reason TEXT"
    ]
    assert texts(page, ".histogram .count") == ["", "", "1", "", "", "", "", "1", "", "", "2"]
    assert texts(page, ".rate") == ["75%", "75%", "75%", "75%"]
    assert texts(page, ".mistakes li") == [
        "2 Normal equations qr: solve It forms a Gram matrix. ada bo",
        "1 Wrong result qr: solve It is too small. ada",
        "1 Wrong result qr: solve You left out the root. bo",
    ]


def test_every_link_of_the_class_report_leads_somewhere(publish):
    store = publish({"王 芳#?": {"qr": PARTLY, "cv": STUCK}, "ada": {"qr": RIGHT, "cv": PARTLY}})
    links = {link["href"] for link in parse(store.folder / "index.html").select("a")}
    assert "feedback/ada.html#cv-2" in links
    for link in links:
        file, _, anchor = link.partition("#")
        target = store.folder / unquote(file or "index.html")
        assert parse(target).find(id=anchor) if anchor else target.exists()


@pytest.mark.parametrize("confined", [True, False])
def test_the_class_report_says_when_code_ran_unconfined(publish, confined):
    store = publish({"ada": {"qr": RIGHT}}, confined=confined)
    assert bool(parse(store.folder / "index.html").select("#unconfined")) != confined


def test_the_summary_does_not_hold_the_class_in_memory(publish):
    size, students = 50_000, 100
    bulky = graded("failed", findings=(replace(WRONG, example=Example("x" * size)),))
    published = publish({f"s{number}": {"qr": bulky} for number in range(students)})
    tracemalloc.start()
    publishing.publish(Store(published.folder), published.book, load_course())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size * students / 4


def test_a_mistake_lists_all_who_made_it_in_natural_order_whatever_their_numbers(publish):
    def off_by(number, text="It is off by %(n)s."):
        return {"qr": graded("failed", findings=(replace(WRONG, message=say(text, n=number)),))}

    students = {f"s{n}": off_by(n / 7) for n in range(20, 0, -1)} | {"zed": off_by(1, "It has %(n)s rows.")}
    page = parse(publish(students).folder / "index.html")
    first, second = page.select(".mistakes li")
    assert (texts(first, "a"), texts(second, "a")) == ([f"s{n}" for n in range(1, 21)], ["zed"])
    assert texts(page, "th .most") == ["/ 2.5", "/ 2.5"]


def test_one_cause_is_one_row_and_two_leaks_are_two(publish):
    def leak(moved):
        data = {"inputs": [{"name": "X", "allowed": [[0, 0]], "moved": [moved]}], "outputs": ["0"]}
        picture = Picture("leak", say("It moved."), data | {"timeline": False, "folds": []})
        return Finding("leak", say("It leaks."), "solve", PLACE, picture=picture)

    findings = [replace(GRAM, message=say(f"It is passed to {solver}.")) for solver in ("inv", "solve", "lu")]
    findings += [Finding("forbidden-call", say("It calls lstsq."), "solve")] * 2 + [
        leak([1, 0]),
        leak([1, 1]),
    ]
    store = publish({f"s{n}": {"qr": graded("failed", findings=(f,))} for n, f in enumerate(findings)})
    report = parse(store.folder / "index.html")
    assert texts(report, ".mistakes b") == [
        "3",
        "Normal equations",
        "2",
        "Forbidden routine",
        *["1", "Data leak"] * 2,
    ]


def test_only_the_instructor_learns_of_code_that_no_case_reached(publish):
    published = publish({"ada": {"qr": replace(RIGHT, unreached=(Place("w.py", 17),))}})
    assert texts(parse(published.folder / "index.html"), "#unreached .links") == ["ada qr w.py:17"]
    assert "w.py:17" not in parse(published.page("ada")).text
