"""The self-check. Students get this file, so it has no points and no reference."""

import numpy as np

from numgrade import probes


def test_small_example(submission):
    """Centres a vector that can be checked by hand"""
    probes.assert_returns(submission.centre, {"x": np.array([1.0, 2, 6])}, [-2, -1, 3])


def test_input(submission):
    """Does not change its argument"""
    probes.assert_inputs_unchanged(submission.centre, {"x": np.array([1.0, 2, 6])})
