"""The reports in a real browser: the demo's, and those of a large class."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numgrade.marks.summary import write_summary

from numgrade.course.model import load_course
from numgrade.grading.store import Store
from numgrade.model.grades import Grade, Result, Run
from numgrade.model.messages import say

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

# Chromium otherwise calls its maker's servers as it starts.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def page(browser):
    """Fails the test on any console message, script error, or request for anything but a page."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: is_local_page(request) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def is_local_page(request):
    return request.url.startswith("file:") and request.is_navigation_request()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser") / "demo"
    subprocess.run([Path(sys.executable).with_name("numgrade"), "demo", folder], check=True)
    (report,) = folder.rglob("index.html")
    return report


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
    page.wait_for_function("() => document.querySelector('#name').value")
    expect(page.locator("tbody th")).to_have_text([student])


def test_every_page_of_the_demo_fits_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    for file in [report, *report.parent.glob("feedback/*.html")]:
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360, file.name
        cut_off = page.locator("svg text").evaluate_all(
            """labels => labels.filter(label => {
                const box = label.getBBox();
                return box.x < 0 || box.x + box.width > label.ownerSVGElement.viewBox.baseVal.width;
            }).map(label => label.textContent)"""
        )
        assert cut_off == [], file.name


def test_a_large_class_sorts_and_filters_beyond_the_rows_on_show(page, tmp_path):
    store = Store(tmp_path)
    store.save_run(Run(0, "en", "1.0"))
    grades = {f"s{number:03}": Grade("graded", number, 300) for number in range(300)}
    grades["Zoë"] = Grade("needs-attention", None, 300, reason=say("Unreadable."))
    for student, grade in grades.items():
        store.save(Result(student, "qr", say("QR"), 0, grade, 0))
    write_summary(store, load_course())

    page.goto((tmp_path / "index.html").as_uri())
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
