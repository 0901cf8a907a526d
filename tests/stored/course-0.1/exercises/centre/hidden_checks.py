"""The marking scheme. Students see each check's title, but not its code."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from numgrade import probes, strategies
from numgrade.checks import points


@st.composite
def vectors(draw):
    n, rng = draw(st.integers(3, 8)), draw(strategies.generators())
    return rng.normal(5, 2, n).round(2)


@points(4)
@given(x=vectors())
@example(x=np.array([7.0]))  # Each edge that the statement names needs an example.
def test_values(submission, reference, x):
    """Subtracts the mean"""
    probes.assert_matches(submission.centre, reference.centre, {"x": x})


# Finding no fault earns points only if a check of the function's values passed too.
@points(1)
@given(x=vectors())
def test_input_unchanged(submission, x):
    """Leaves x unchanged"""
    probes.assert_inputs_unchanged(submission.centre, {"x": x})
