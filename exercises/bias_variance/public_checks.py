"""The self-check of bias_variance."""

import numpy as np

from numgrade import probes, strategies

PARTS = ("bias2", "variance", "noise")
EXAMPLE = {
    "fit_predict": strategies.Formula("lambda t, y, t_test: np.full(len(t_test), np.mean(y))"),
    "datasets": [(np.array([0.0, 1]), np.array([0.0, 2])), (np.array([0.0, 1]), np.array([4.0, 6]))],
    "t_test": np.array([0.0, 1]),
    "f_test": np.array([2.0, 6]),
    "noise_sd": 0.5,
}


def test_example(submission):
    """Decomposes a small example that can be checked by hand"""
    probes.assert_returns(submission.decompose, EXAMPLE, (5, 4, 0.25), parts=PARTS)


def test_inputs(submission):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.decompose, EXAMPLE)
