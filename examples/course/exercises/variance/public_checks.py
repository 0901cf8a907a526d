import statistics

import numpy as np

from numgrade import probes


def sweep(rng):
    """Data whose mean dwarfs their spread more and more. statistics.variance is exact."""
    samples = [rng.normal(mean, 1, 20) for mean in (1e2, 1e4, 1e6, 1e8, 1e10)]
    return [probes.Problem({"values": x}, statistics.variance(x), x.mean() / x.std()) for x in samples]


def test_small_examples(submission):
    """Gets small examples right"""
    probes.assert_returns(submission.update, {"n": 1, "mean": 2.0, "S": 0.0, "x": 4.0}, (2, 3, 2))
    probes.assert_returns(submission.variance, {"values": iter([2.0, 4.0, 9.0])}, 13)


def test_large_mean(submission):
    """Keeps its digits when the mean is large"""
    probes.assert_stable(submission.variance, sweep(np.random.default_rng(0)))
