"""What each picture shows, and that its SVG is fit to stand on a page."""

import math
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.course.catalogs import load_catalog
from numgrade.model.findings import Picture
from numgrade.model.messages import say
from numgrade.probes.pictures import backend, curve, digits, leak, splits, svg
from numgrade.probes.pictures.sheet import BLUE, FAULT, GREY, ORANGE, WIDTH, Label, Lines, Marks, Sheet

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
    backend.to_svg.cache_clear()
    return svg(Picture(kind, say("caption"), SAMPLES[kind] | changes), load_catalog(lang))


def words(drawing):
    return [element.text for element in ElementTree.fromstring(drawing).findall(".//{*}text")]


def shapes(layout, **data):
    sheet = Sheet({})
    layout.draw(sheet, **data)
    return sheet.shapes


def first(found, kind, color):
    """The picture's own shape comes before its likeness in the key."""
    return next(shape for shape in found if isinstance(shape, kind) and shape.color == color)


def labels(found, align):
    return {shape.text: shape.at for shape in found if isinstance(shape, Label) and shape.align == align}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_picture_is_one_element_with_no_ids_and_no_links(kind):
    drawing = drawn(kind)
    assert drawing.startswith("<svg")
    attributes = {name for element in ElementTree.fromstring(drawing).iter() for name in element.attrib}
    assert not [name for name in attributes if name == "id" or name.endswith("href")]


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_notebooks_style_neither_changes_a_picture_nor_is_changed(kind):
    plain = drawn(kind)
    style = {"text.usetex": True, "text.color": "white", "font.size": 30, "svg.fonttype": "path"}
    with matplotlib.rc_context(style):
        assert drawn(kind) == plain
        assert matplotlib.rcParams["svg.fonttype"] == "path"


@pytest.mark.filterwarnings("error")
def test_chinese_stays_text_in_the_terms_of_each_script():
    assert "行" in words(drawn("splits", "zh-Hans"))
    assert "列" in words(drawn("splits", "zh-Hant"))


def test_labels_stay_text():
    inputs = [{"name": "y", "allowed": [[1, 0]], "moved": [[1, 1]]}]
    assert "<b>$x$" in words(drawn("leak", inputs=inputs, outputs=["<b>$x$"]))


def test_matplotlib_is_imported_only_to_draw_and_pyplot_never():
    program = f"""
import sys
from numgrade.model.findings import Picture
from numgrade.probes.pictures import svg
assert "matplotlib" not in sys.modules
svg(Picture("digits", None, {SAMPLES["digits"]}), {{}})
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("power", "color"), [(1, BLUE), (2, GREY)])
def test_an_error_of_a_power_of_kappa_times_eps_lies_on_its_line(power, color):
    found = shapes(digits, kappa=[1e6], error=[1e6**power * EPS])
    line = next(s for s in found if isinstance(s, Lines) and s.color == color and s.width > 1)
    (((x0, y0), (x1, y1)),) = line.lines
    ((x, y),) = first(found, Marks, ORANGE).points
    assert y == pytest.approx(y0 + (y1 - y0) * (x - x0) / (x1 - x0))


def test_only_cells_that_moved_and_were_not_allowed_are_marked_as_leaks():
    found = shapes(leak, **SAMPLES["leak"])
    crosses = first(found, Marks, FAULT.color).points
    across, down = labels(found, "center"), labels(found, "right")
    assert crosses == tuple(pytest.approx((across[str(i)][0], down[str(i)][1])) for i in range(6))


def test_an_input_that_does_not_leak_is_left_out():
    inputs = [{"name": "X", "allowed": PAST, "moved": PAST}, *SAMPLES["leak"]["inputs"]]
    headings = [text for text in words(drawn("leak", inputs=inputs)) if text.startswith("Rows of")]
    assert headings == ["Rows of y that move each output row"]


def test_outputs_are_gathered_by_fold():
    found = shapes(leak, **SAMPLES["leak"] | {"timeline": False, "folds": [1, 0, 1, 0, 1, 0]})
    assert list(labels(found, "right")) == ["1", "3", "5", "0", "2", "4"]
    assert len([text for text in labels(found, "left") if text.startswith("fold")]) == 2


def test_rows_that_differ_from_the_expected_split_are_marked():
    found = shapes(splits, **SAMPLES["splits"])
    marked = [x for x, _ in first(found, Marks, ORANGE).points]
    assert marked == pytest.approx([labels(found, "center")[row][0] for row in ("3", "5")])


def test_a_split_that_only_one_side_has_is_named():
    assert words(drawn("splits", got=[]))[:3] == ["Your splits", "no such split", "split 1"]


def test_of_many_splits_the_first_wrong_one_is_shown():
    expected = [[list(range(row)), [row]] for row in range(1, 40)]
    got = [*expected[:30], [[0], [31]], *expected[31:]]
    assert "differs from the expected split" in words(drawn("splits", n=40, got=got, expected=expected))


def test_each_choice_of_lambda_stands_over_its_value():
    found = shapes(curve, **SAMPLES["curve"])
    choices = {s.color: s.lines[0][0][0] for s in reversed(found) if isinstance(s, Lines) and s.dashes}
    ticks = labels(found, "center")
    assert choices == pytest.approx({ORANGE: ticks["0.1"][0], BLUE: ticks["1"][0]})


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
    paths = " ".join(path.get("d") for path in picture.findall(".//{*}path"))
    numbers = [float(word) for word in paths.split() if word not in "MLCz"]
    assert all(0 <= x <= WIDTH for x in numbers[::2])
    assert all(0 <= y <= math.ceil(float(picture.get("viewBox").split()[3])) for y in numbers[1::2])
