import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from public_checks import sweep

from numgrade import probes, strategies
from numgrade.checks import points

samples = strategies.generators().map(lambda rng: rng.normal(3, 2, rng.integers(2, 9)).round(1))


@points(3)
@given(n=st.integers(2, 50), mean=st.floats(-9, 9), S=st.floats(1, 99), x=st.floats(-9, 9))
@example(n=0, mean=0.0, S=0.0, x=5.0)
def test_update(submission, reference, n, mean, S, x):
    """update adds one value to the count, the mean and S"""
    case = {"n": n, "mean": mean, "S": S, "x": x}
    probes.assert_matches(submission.update, reference.update, case, parts=["n", "mean", "S"])


@points(2)
@given(x=samples)
def test_values(submission, reference, x):
    """Returns the sample variance, of an array and of an iterator"""
    for values in (x, iter(x.tolist())):
        probes.assert_matches(submission.variance, reference.variance, {"values": values})


@points(4, needs=[test_values])
@given(rng=strategies.generators())
def test_stable(submission, rng):
    """Loses no more digits than the data demand"""
    probes.assert_stable(submission.variance, sweep(rng))


@points(1)
@pytest.mark.parametrize("n", [0, 1])
def test_too_few(submission, n):
    """Fewer than two values raise ValueError"""
    probes.assert_rejects(submission.variance, {"values": np.ones(n)})
