"""What each picture shows, and that its SVG is fit to stand on a page."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.course.catalogs import load_catalog
from numgrade.course.paths import BUNDLED
from numgrade.model.findings import Picture
from numgrade.model.messages import say
from numgrade.render.pictures import svg
from numgrade.render.pictures.svg_canvas import WIDTH

EPS = 2.0**-52
PAST = [[int(row < output) for row in range(6)] for output in range(6)]
PAST_AND_PRESENT = [[int(row <= output) for row in range(6)] for output in range(6)]
SAMPLES = {
    "digits": {"kappa": [1e2, 1e6, 1e10], "error": [0.0, 1e-5, None]},
    "leak": {
        "inputs": [{"name": "y", "allowed": PAST, "moved": PAST_AND_PRESENT}],
        "outputs": [str(row) for row in range(6)],
        "timeline": True,
        "folds": [],
    },
    "splits": {"n": 6, "got": [[[0, 1, 2], [3, 4]]], "expected": [[[0, 1, 2], [4, 5]]]},
    "curve": {
        "lams": [0.1, 1.0, 10.0],
        "got": [1.0, 2.0, None],
        "expected": [3.0, 2.5, 4.0],
        "got_lam": 0.1,
        "expected_lam": 1.0,
    },
}


def drawn(kind, lang="en", **changes):
    return svg(Picture(kind, say("caption"), SAMPLES[kind] | changes), load_catalog(lang))


def words(drawing):
    return [element.text for element in ElementTree.fromstring(drawing).findall(".//{*}text")]


def points(path):
    """Of a line, its corners; of markers, their centres; of boxes, their top left corners."""
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([-\d.]+) ([-\d.]+)", path.get("d", ""))]


def first(drawing, color, having="d"):
    """The picture's own shape comes before its likeness in the key."""
    return points(ElementTree.fromstring(drawing).find(f"{{*}}path[@class='{color}'][@{having}]"))


def labels(drawing, anchor):
    found = ElementTree.fromstring(drawing).findall(f"{{*}}text[@text-anchor='{anchor}']")
    return {label.text: (float(label.get("x")), float(label.get("y")) - 4.2) for label in found}


def cells(drawing, color):
    """As (output, row), by the labels to the right of and below each box's corner."""
    across, down = labels(drawing, "middle"), labels(drawing, "end")
    return {
        (
            int(min((t for t in down if down[t][1] > y), key=lambda t: down[t][1])),
            int(min((t for t in across if t.isdigit() and across[t][0] > x), key=lambda t: across[t][0])),
        )
        for x, y in first(drawing, color)
    }


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_picture_is_one_element_with_no_ids_and_no_links(kind):
    drawing = drawn(kind)
    assert drawing.startswith("<svg")
    attributes = {name for element in ElementTree.fromstring(drawing).iter() for name in element.attrib}
    assert not [name for name in attributes if name == "id" or name.endswith("href")]


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_dark_theme_knows_every_colour(kind):
    dark = (BUNDLED / "templates" / "dark.css").read_text(encoding="utf-8")
    used = {element.get("class") for element in ElementTree.fromstring(drawn(kind))}
    assert used <= set(re.findall(r"svg \.([\w-]+)", dark))


@pytest.mark.filterwarnings("error")
def test_chinese_stays_text_in_the_terms_of_each_script():
    assert "行" in words(drawn("splits", "zh-Hans"))
    assert "列" in words(drawn("splits", "zh-Hant"))


def test_labels_stay_text():
    inputs = [{"name": "y", "allowed": [[1, 0]], "moved": [[1, 1]]}]
    assert "<b>$x$" in words(drawn("leak", inputs=inputs, outputs=["<b>$x$"]))


def test_drawing_imports_neither_numpy_nor_matplotlib():
    program = f"""
import sys
from numgrade.model.findings import Picture
from numgrade.render.pictures import svg
svg(Picture("leak", None, {SAMPLES["leak"]}), {{}})
assert "numpy" not in sys.modules and "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("power", "line"), [(1, ("blue", "stroke")), (2, ("grey", "stroke-dasharray"))])
def test_an_error_of_a_power_of_kappa_times_eps_lies_on_its_line(power, line):
    drawing = drawn("digits", kappa=[1e6], error=[1e6**power * EPS])
    (x0, y0), (x1, y1) = first(drawing, *line)
    ((x, y),) = first(drawing, "orange")
    assert y == pytest.approx(y0 + (y1 - y0) * (x - x0) / (x1 - x0), abs=0.2)


def test_only_cells_that_moved_and_were_not_allowed_are_marked_as_leaks():
    assert cells(drawn("leak"), "orange") == {(i, i) for i in range(6)}


def test_a_predictions_own_row_is_held_out_although_it_may_be_used():
    allowed = [[1, 0, 1, 0], [0, 1, 1, 0]]
    data = {"inputs": [{"name": "X", "allowed": allowed, "moved": [[1, 1, 1, 0]] * 2}], "outputs": ["0", "1"]}
    drawing = drawn("leak", **data, timeline=False)
    assert cells(drawing, "pale-blue") == {(0, 2), (1, 2)}
    assert cells(drawing, "pale-orange") == {(i, row) for i in (0, 1) for row in (0, 1, 3)}
    assert {"training row", "held-out row", "changed row of X", "↓ row of the result"} <= set(words(drawing))
    with_unused_row = drawn("leak", **data, timeline=False, held_out=[[0, 1]] * 2)
    assert cells(with_unused_row, "pale-orange") == {(i, row) for i in (0, 1) for row in (0, 1)}


def test_pictures_stored_in_format_1_still_draw():
    files = (Path(__file__).parent / "stored" / "format-1").rglob("students/*/*.json")
    findings = [f for file in files for f in json.loads(file.read_bytes())["grade"].get("findings", ())]
    pictures = [finding["picture"] for finding in findings if finding.get("picture")]
    assert {"leak", "digits"} <= {picture["kind"] for picture in pictures}
    assert all(words(svg(Picture(**picture), {})) for picture in pictures)


def test_an_input_that_does_not_leak_is_left_out():
    inputs = [{"name": "X", "allowed": PAST, "moved": PAST}, *SAMPLES["leak"]["inputs"]]
    headings = [text for text in words(drawn("leak", inputs=inputs)) if text.startswith("Rows of")]
    assert headings == ["Rows of y that move each output row"]


def test_of_many_outputs_those_around_the_leak_are_shown():
    allowed = [[int(row < output) for row in range(60)] for output in range(60)]
    moved = [*allowed[:40], [1] * 60, *allowed[41:]]
    drawing = drawn("leak", inputs=[{"name": "y", "allowed": allowed, "moved": moved}], outputs=range(60))
    assert list(labels(drawing, "end")) == [str(output) for output in range(32, 48)]


def test_outputs_are_gathered_by_fold():
    drawing = drawn("leak", timeline=False, folds=[1, 0, 1, 0, 1, 0])
    assert list(labels(drawing, "end")) == ["1", "3", "5", "0", "2", "4"]
    assert len([text for text in words(drawing) if text.startswith("fold")]) == 2


def test_rows_that_differ_from_the_expected_split_are_marked():
    drawing = drawn("splits")
    marked = [x for x, _ in first(drawing, "orange")]
    assert marked == pytest.approx([labels(drawing, "middle")[row][0] for row in ("3", "5")], abs=0.1)


def test_a_split_that_only_one_side_has_is_named():
    assert words(drawn("splits", got=[]))[:3] == ["Your splits", "no such split", "split 1"]


def test_of_many_splits_the_first_wrong_one_is_shown():
    expected = [[list(range(row)), [row]] for row in range(1, 40)]
    got = [*expected[:30], [[0], [31]], *expected[31:]]
    assert "differs from the expected split" in words(drawn("splits", n=40, got=got, expected=expected))


def test_each_choice_of_lambda_stands_over_its_value():
    drawing = drawn("curve")
    choices = [first(drawing, color, "stroke-dasharray")[0][0] for color in ("orange", "blue")]
    assert choices == pytest.approx([labels(drawing, "middle")[lam][0] for lam in ("0.1", "1")], abs=0.1)


NUMBERS = st.none() | st.floats(allow_nan=False, allow_infinity=False)
ROWS = st.lists(st.integers(-3, 9), max_size=8)
RETURNED = st.one_of(
    st.tuples(st.just("digits"), st.fixed_dictionaries({"error": st.lists(st.none() | st.floats(0))})),
    st.tuples(st.just("splits"), st.fixed_dictionaries({"got": st.lists(st.tuples(ROWS, ROWS))})),
    st.tuples(st.just("curve"), st.fixed_dictionaries({"got": st.lists(NUMBERS), "got_lam": NUMBERS})),
    st.tuples(st.just("curve"), st.fixed_dictionaries({"got": st.lists(NUMBERS), "expected": st.just([])})),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(RETURNED)
def test_whatever_the_student_returned_stays_within_the_picture(case):
    kind, changes = case
    picture = ElementTree.fromstring(drawn(kind, **changes))
    height = float(picture.get("viewBox").split()[3])
    assert all(0 <= x <= WIDTH and 0 <= y <= height for path in picture for x, y in points(path))
    assert not re.search("nan|inf", "".join(path.get("d", "") for path in picture))
