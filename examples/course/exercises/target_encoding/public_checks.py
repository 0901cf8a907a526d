import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade import probes, strategies


@st.composite
def cases(draw, cities=("Oslo", "Lima") * 5 + ("Oslo", "Pune"), shuffle_index=False):
    """By default Pune occurs once, so it is unseen in its own fold."""
    rng = draw(strategies.generators())
    X = pd.DataFrame({"city": rng.permutation(cities)}, rng.permutation(12) if shuffle_index else None)
    y = pd.Series(rng.normal(50, 10, 12).round(1), X.index)
    folds = strategies.make_folds(rng, [4, 4, 4], unused=1)
    return {"X": X, "y": y, "folds": folds, "weight": draw(st.sampled_from([0.5, 2.0, 10.0]))}


def assert_stays_in_folds(encode, case):
    train = probes.training_rows(case["folds"], len(case["y"]))
    probes.assert_no_leak(encode, case, {"X": probes.with_own_row(train), "y": train})


def test_small_example(submission):
    """Encodes a table that can be checked by hand"""
    X, y = pd.DataFrame({"city": ["Oslo", "Lima", "Oslo", "Pune"]}), pd.Series([2.0, 6, 8, 4])
    first, second = np.array([0, 1]), np.array([2, 3])
    case = {"X": X, "y": y, "folds": [(second, first), (first, second)], "weight": 1.0}
    probes.assert_returns(submission.encode, case, [7, 6, 3, 4])


@settings(max_examples=1)
@given(case=cases())
def test_folds(submission, case):
    """Held-out rows stay out of the codes"""
    assert_stays_in_folds(submission.encode, case)
