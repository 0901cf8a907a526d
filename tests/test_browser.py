"""The pages in real browsers, Chromium and Firefox: the demo's, and those of a large class."""

# ruff: noqa: F811

import io
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pypdf
import pytest

from browsers import browser, each, expect, firefox, page  # noqa: F401
from numgrade.model.findings import Finding, Place
from numgrade.model.grades import CheckResult, Grade
from numgrade.model.messages import say
from numgrade.render.pictures.svg_canvas import WIDTH
from published import publish_grades


@pytest.fixture(params=["chromium", "firefox"])
def phone(request):
    """Each browser, at a phone's width and with a dark theme."""
    page = request.getfixturevalue("page" if request.param == "chromium" else "firefox")
    if request.param == "chromium":
        page.emulate_media(color_scheme="dark")
    page.goto("about:blank")
    page.set_viewport_size({"width": 360, "height": 740})
    return page


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser") / "demo"
    subprocess.run([Path(sys.executable).with_name("numgrade"), "demo", folder], check=True)
    (report,) = folder.rglob("index.html")
    return report


def publish(folder, grades, exercises):
    students = {s: {name: grade(n) for n, name in enumerate(exercises)} for s, grade in grades.items()}
    publish_grades(folder, students, title="An exercise")
    return folder / "index.html"


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Twelve students and fourteen exercises. Student 3 has 3.25 in the first, and 133.25 in the last."""
    grades = {f"s{n}": lambda i, n=n: Grade("graded", 10 * i + n % 10 + 0.25, 200) for n in range(1, 13)}
    grades["Zoë"] = lambda _: Grade("needs-attention", None, 200, reason=say("Unreadable."))
    return publish(tmp_path_factory.mktemp("term"), grades, [f"fold_preprocessing_{i}" for i in range(14)])


def names(page):
    return page.locator("tbody th:visible").all_inner_texts()


def test_from_the_demos_report_to_a_students_picture(page, report):
    page.goto(report.as_uri())
    everyone = names(page)
    page.get_by_label("Filter by finding").select_option(label="Normal equations")
    student, *_ = found = names(page)
    assert set(found) < set(everyone)
    page.get_by_label("Filter by name").fill(student.upper())
    assert names(page) == [student]

    page.locator("tbody").get_by_role("link", name=student).click()
    expect(page.locator("h1")).to_contain_text(student)
    finding = page.locator(".finding", has=page.get_by_role("heading", name="Normal equations")).first
    expect(finding.locator("mark")).to_be_visible()
    expect(finding.locator("svg").get_by_text("condition number κ")).to_be_visible()
    expect(finding.locator("figcaption")).to_contain_text("digit")

    page.go_back()
    expect(page.locator("tbody th")).to_have_text([student])


def test_every_page_of_the_demo_fits_a_phone(phone, report):
    for file in [report, *report.parent.glob("feedback/*.html")]:
        phone.goto(file.as_uri())
        assert each(phone, "html", "e.scrollWidth - e.clientWidth") == [0], file.name
        labels = each(phone, "svg text", "[e.textContent, e.getBBox().x, e.getBBox().width]")
        assert [text for text, left, width in labels if left < 0 or left + width > WIDTH] == []


def luminance(color):
    """Of "rgb(r, g, b)", as WCAG defines it, near enough."""
    channels = [float(channel) / 255 for channel in re.findall(r"[\d.]+", color)]
    return sum(weight * channel**2.2 for weight, channel in zip((0.2126, 0.7152, 0.0722), channels))


def test_a_dark_theme_gives_dark_pages_and_legible_pictures(phone, report):
    for file in [report, report.parent / "feedback" / "leaky.html"]:
        phone.goto(file.as_uri())
        grounds = each(
            phone, "html, .card, .finding, mark, .hint, select", "getComputedStyle(e).backgroundColor"
        )
        grounds += each(phone, "svg rect", "getComputedStyle(e).color")
        inks = each(phone, "p, a, td, mark, select, svg text", "getComputedStyle(e).color")
        assert (min(map(luminance, inks)) + 0.05) / (max(map(luminance, grounds)) + 0.05) > 4.5
    assert each(phone, "svg rect", "1")


def test_a_long_line_of_code_goes_on_under_its_own_indent(phone, tmp_path):
    lines = ("def f(X):", "    for train, test in folds:", "        total = " + " + ".join(["X[train]"] * 12))
    place = Place("f.py", 3, excerpt=lines)
    found = Finding(
        "leak",
        say("A leak."),
        "f",
        place,
        (say("`a<b` leaks."), say("One ` alone.")),
        also=(replace(place, line=2),),
        printed="<b>3</b>\n",
    )
    findings = (found, Finding("wrong-result", say("No line is known."), "g"))
    checks = (CheckResult("test_f", say("Works"), 10, "failed", (0, 1)),)
    publish(tmp_path, {"ann": lambda _: Grade("graded", 0, 10, checks, findings)}, ["f"])
    phone.goto((tmp_path / "feedback" / "ann.html").as_uri())
    # Where each character but a space lies.
    _, loop, long = each(
        phone,
        "[data-line]",
        """[...e.textContent.matchAll(/\\S/g)].map(({index}) => {
            const range = new Range();
            range.setStart(e.firstChild, index), range.setEnd(e.firstChild, index + 1);
            return [...range.getClientRects()].at(-1).left;
        })""",
    )
    assert loop[0] < long[0] == min(long) and max(long) < 360
    assert each(phone, ".caller code, .printed pre", "e.textContent") == [lines[1].strip(), "<b>3</b>"]
    assert each(phone, ".detail", "e.innerHTML") == ["<code>a&lt;b</code> leaks.", "One ` alone."]
    assert each(phone, ".finding", "e.querySelectorAll('mark').length") == [1, 0]


def test_names_stay_in_view_when_the_table_scrolls(phone, term):
    phone.goto(term.as_uri())
    before = each(phone, "tbody th", "e.getBoundingClientRect().left")
    assert each(phone, ".scroll", "(e.scrollLeft = 9999, e.scrollLeft)")[0] > 360
    assert each(phone, "tbody th", "e.getBoundingClientRect().left") == pytest.approx(before, abs=1)
    assert "rgba(0, 0, 0, 0)" not in each(phone, "tbody th", "getComputedStyle(e).backgroundColor")


def test_order_and_filter_survive_a_visit_to_a_student(phone, term):
    phone.goto(term.as_uri())
    assert each(phone, "tbody th", "e.textContent")[:12] == [f"s{n}" for n in range(1, 13)]
    each(phone, "#name", "(e.value = 's1', e.dispatchEvent(new Event('input')))")
    each(phone, "thead th:last-child button", "(e.click(), e.click())")
    chosen = each(phone, "tbody th", "e.textContent")
    assert chosen == ["s12", "s1", "s11", "s10"]
    # A page that listens for this is loaded afresh on the way back, as any page may be.
    phone.evaluate("addEventListener('unload', () => {})")
    each(phone, "tbody tr:first-child th a", "e.click()")
    phone.wait_for_function("document.title.includes('s12') && document.readyState == 'complete'")
    phone.go_back()
    phone.wait_for_function("document.title == 'Class report' && document.readyState == 'complete'")
    assert each(phone, "tbody th", "e.textContent") == chosen
    assert each(phone, "#name", "e.value") == ["s1"]


def test_each_printed_sheet_can_be_read_by_itself_and_has_every_column(phone, tmp_path):
    wrong = Grade("graded", 0, 10, findings=(Finding("wrong-result", say("It is too small."), "f"),))
    grades = [Grade("missing", 0, 10), wrong, *(Grade("graded", 100 + i + 0.25, 200) for i in range(12))]
    students = dict.fromkeys([*(f"s{n:03}" for n in range(40)), "other"], grades.__getitem__)
    report = publish(tmp_path, students, [f"fold_preprocessing_{i}" for i in range(14)])
    phone.goto(report.as_uri())
    each(phone, "#name", "(e.value = 's0', e.dispatchEvent(new Event('input')))")
    sheets, sizes = [], []

    def measure(text, matrix, text_matrix, font, size):
        if "handed" in text:
            sizes.append(abs(size * matrix[0] * text_matrix[0]))

    for sheet in pypdf.PdfReader(io.BytesIO(phone.pdf())).pages:
        sheets.append("".join(sheet.extract_text(visitor_text=measure).split()))
    of_table = [text for text in sheets if re.search(r"\d\.25", text)]
    assert len(of_table) > 1
    assert all("Total" in text and "Notthewholeclass.Filteredby:s0(40/41)" in text for text in of_table)
    assert "".join(sheets).count("other") == 1, "the folded lists of who made each mistake"
    assert all(f"{100 + i}.25" in text for i in range(12) for text in of_table)
    assert min(sizes) >= 7


def test_a_large_class_sorts_and_filters_beyond_the_rows_on_show(page, tmp_path):
    grades = {f"s{number:03}": lambda _, n=number: Grade("graded", n, 300) for number in range(300)}
    grades["Zoë"] = lambda _: Grade("needs-attention", None, 300, reason=say("Unreadable."))
    page.goto(publish(tmp_path, grades, ["qr"]).as_uri())
    assert len(names(page)) == 200
    page.get_by_role("button", name="Total").click()
    assert names(page)[:4] == ["Zoë", "s000", "s001", "s002"]
    page.get_by_role("button", name="Total").click()
    assert names(page)[:2] == ["s299", "s298"]
    page.get_by_label("Filter by name").fill("zoe")
    assert names(page) == ["Zoë"]
    page.get_by_label("Filter by name").clear()
    page.get_by_role("button", name="Show all rows").click()
    assert len(names(page)) == 301
