"""Whatever table a student makes is judged, and the finding says how it differs."""

import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from numgrade.model.findings import CheckFailed
from numgrade.probes import assert_variable
from numgrade.runtime.codec import decode, encode

RIGHT = pd.DataFrame({"mean": [7.25, 8.25], "std": [3.25, 4.25]}, pd.Index(["eu", "us"], name="origin"))
DAYS = pd.to_datetime(["2020-01-01", "2020-01-02"])
LABELS = [
    pd.MultiIndex.from_tuples([("mpg", "mean"), ("mpg", "std")]),
    pd.MultiIndex.from_tuples([("a", np.nan, 1), ("a", "b", 2)]),
    pd.Index([("a", 1), ("b", 2)], tupleize_cols=False),
    pd.Index(["a", "a"]),
    pd.Index([1.5, np.nan]),
    pd.Index([1, 2]),
    pd.Index(["1", "2"]),
    pd.CategoricalIndex(["x", None]),
    pd.interval_range(0, 2),
    DAYS,
    DAYS.tz_localize("UTC"),
    pd.to_timedelta([1, None], unit="D"),
]


def told(expected, got):
    try:
        assert_variable(SimpleNamespace(t=decode(encode(got))), "t", expected)
    except CheckFailed as failed:
        return str(failed)
    return ""


def test_each_table_equals_itself_and_no_other():
    tables = [RIGHT, RIGHT[:0], RIGHT[[]], RIGHT["mean"], RIGHT[["mean"]], pd.DataFrame()]
    tables += [RIGHT.set_axis(labels, axis=axis) for labels in LABELS[:2] + LABELS[3:] for axis in (0, 1)]
    tables += [RIGHT.assign(std=cells) for cells in (DAYS, [(1, 2), (3, 4)], ["a", None], [{}, [1]])]
    for expected, got in itertools.product(tables, repeat=2):
        assert bool(told(expected, got)) == (expected is not got), (expected, got)
    assert told(RIGHT, RIGHT.set_axis(LABELS[2]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [([1, 2], [1.0, 2.0]), ([1.5, np.nan],) * 2, (DAYS.as_unit("s"), DAYS.as_unit("ns")), (LABELS[1],) * 2],
)
def test_equal_labels_match_in_any_order(ours, theirs):
    assert not told(RIGHT.set_axis(ours), RIGHT.set_axis(theirs).iloc[::-1])


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (RIGHT, RIGHT.reset_index(), "extra columns ['origin']"),
        (
            RIGHT["std"],
            RIGHT["std"].reset_index(),
            "a Series, not a DataFrame with the columns ['origin', 'std']",
        ),
        (RIGHT, RIGHT.rename(columns={"std": "sd"}), "columns ['sd'], where ['std']"),
        (RIGHT, RIGHT.set_axis(LABELS[0], axis=1), "('mpg', 'mean')"),
        (RIGHT, RIGHT[:1], "lacks the rows ['us']"),
        (RIGHT, RIGHT[:1].reset_index(drop=True), "shape (1, 2)"),
        (RIGHT, 3, "pandas.DataFrame"),
        (RIGHT, RIGHT * 0, "right value"),
    ],
)
def test_the_finding_names_the_difference_but_no_value(expected, got, words):
    assert words in told(expected, got) and ".25" not in told(expected, got)
