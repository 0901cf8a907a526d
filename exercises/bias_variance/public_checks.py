"""The self-check of bias_variance.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

PARTS = ("bias2", "variance", "noise")
LINE = strategies.Formula("lambda t, y, t_test: np.polyval(np.polyfit(t, y, 1), t_test)")
KERNEL = strategies.Formula("lambda t, y, t_test: np.exp(-np.subtract.outer(t_test, t) ** 2) @ y / len(t)")
EXAMPLE = {
    "fit_predict": strategies.Formula("lambda t, y, t_test: np.mean(y) + 2 * t_test"),
    "datasets": [(np.array([0.0, 1]), np.array([0.0, 2])), (np.array([0.0, 1]), np.array([4.0, 6]))],
    "t_test": np.array([0.0, 1]),
    "f_test": np.array([2.0, 6]),
    "noise_sd": 0.5,
}


def case_of(rng, lengths, points, learner=LINE):
    """A data set of each length, with its points in no order. noise_sd is 1, which is its own square."""
    grids = [(np.roll(np.linspace(0, 2, n), 1) + rng.uniform(0, 0.2, n)).round(2) for n in lengths]
    datasets = [
        (t, (np.sin(3 * t) + level + rng.normal(0, 0.5, len(t))).round(2)) for level, t in enumerate(grids)
    ]
    t_test = (np.roll(np.linspace(-0.5, 2.5, points), 1) + rng.uniform(0, 0.2, points)).round(2)
    f_test = (np.sin(3 * t_test) - 1).round(2)
    return {"fit_predict": learner, "datasets": datasets, "t_test": t_test, "f_test": f_test, "noise_sd": 1.0}


def usual_cases(rng):
    """A square table of predictions hides a wrong axis from the shapes, and the other does not."""
    return [case_of(rng, [4, 3, 5], 4), case_of(rng, [4, 4, 4], 3, KERNEL)], []


def awkward_cases(rng):
    """Single entries, repeats, an outlier, small numbers, and calls in a row that differ in one argument."""
    case = case_of(rng, [3, 4, 3], 4)
    (t, y), second, (_, other_y) = datasets = case["datasets"]
    again = [0, 2, 0, 0, 1]
    many = case_of(rng, [3] * 70, 2, KERNEL)
    usual = [
        case_of(rng, [4], 3),
        case_of(rng, [3, 4], 1),
        case_of(rng, [3], 1),
        {**case, "t_test": case["t_test"][again], "f_test": case["f_test"][again]},
        {**case, "datasets": [(t, y), second, (t, y), (t, other_y)], "f_test": np.zeros(4)},
        {**case, "datasets": [(t, y / 1000) for t, y in datasets], "f_test": case["f_test"] / 1000},
        {**many, "datasets": [*many["datasets"], (t, y + 500)]},
        *strategies.near_twins(case, "f_test", "t_test"),
        {**case, "fit_predict": KERNEL},
    ]
    return usual, [case_of(rng, [1, 2], 2, KERNEL), case_of(rng, [3] * 300, 3), case_of(rng, [3, 60], 150)]


def noise_levels(rng):
    case = case_of(rng, [3, 3], 2)
    return [{**case, "noise_sd": sd} for sd in (round(rng.uniform(0.2, 0.8), 2), 2.5, 0.0, 1e-4)], []


def assert_parts(submission, reference, pool, only=None):
    usual, rare = pool
    for case in following(submission.decompose, usual + rare, first=len(usual)):
        probes.assert_matches(submission.decompose, reference.decompose, case, parts=PARTS, only=only)


def test_example(submission):
    """Decomposes a small example that can be checked by hand"""
    probes.assert_returns(submission.decompose, EXAMPLE, (1, 4, 0.25), parts=PARTS)


@strategies.drawn(usual=usual_cases, noise=noise_levels, awkward=awkward_cases)
def test_values(submission, reference, usual, noise, awkward):
    """Is right for any number of data sets and test points, repeated or not"""
    for pool in (usual, noise, awkward):
        assert_parts(submission, reference, pool)


@strategies.drawn(pool=usual_cases)
def test_inputs(submission, pool):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.decompose, pool[0][0])
