"""Real browsers for the tests of pages. They skip where the browser is absent."""

import re
import shutil

import pytest

from firefox import firefox_page

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect

CHROMIUM, FIREFOX = shutil.which("chromium"), shutil.which("firefox-esr")

# Chromium otherwise calls its maker's servers as it starts.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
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


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("there is no firefox-esr on PATH")
    with firefox_page(FIREFOX, tmp_path_factory.mktemp("firefox")) as page:
        yield page


def is_local_page(request):
    is_ours = re.match(r"file:|http://127\.0\.0\.1:\d+/[-\w]{32}/", request.url)
    return is_ours and request.resource_type in ("document", "fetch")


def each(page, selector, expression):
    return page.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")
