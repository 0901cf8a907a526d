import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from public_checks import PARTS

from numgrade import probes, strategies
from numgrade.checks import points

LEARNERS = [
    strategies.Formula("lambda t, y, t_test: np.polyval(np.polyfit(t, y, 1), t_test)"),
    strategies.Formula("lambda t, y, t_test: np.interp(t_test, t, y)"),
]


@st.composite
def cases(draw, count, test_points):
    rng, noise_sd = draw(strategies.generators()), draw(st.sampled_from([0.2, 0.7, 1.5]))
    grids = [(np.linspace(0, 2, n) + rng.uniform(0, 0.2, n)).round(2) for n in rng.integers(3, 6, count)]
    datasets = [(t, (np.sin(3 * t) + rng.normal(0, noise_sd, len(t))).round(2)) for t in grids]
    t_test = rng.uniform(0, 2, test_points).round(2)
    data = {
        "datasets": datasets,
        "t_test": t_test,
        "f_test": np.sin(3 * t_test).round(2),
        "noise_sd": noise_sd,
    }
    return {"fit_predict": draw(st.sampled_from(LEARNERS)), **data}


usual = st.sampled_from([(3, 4), (4, 4), (5, 3)]).flatmap(lambda sizes: cases(*sizes))


def assert_part(submission, reference, case, part):
    probes.assert_matches(submission.decompose, reference.decompose, case, parts=PARTS, only=part, atol=1e-12)


@points(3.5)
@settings(max_examples=4)
@given(case=usual)
def test_bias(submission, reference, case):
    """The squared bias is taken at each test point, then averaged"""
    assert_part(submission, reference, case, "bias2")


@points(3.5)
@settings(max_examples=4)
@given(case=usual)
def test_variance(submission, reference, case):
    """The variance is taken across the data sets with ddof=0, then averaged"""
    assert_part(submission, reference, case, "variance")


@points(1)
@settings(max_examples=1)
@given(case=usual)
def test_noise(submission, reference, case):
    """The noise is the square of noise_sd"""
    for noise_sd in (0.3, 2.5, 0.0):
        assert_part(submission, reference, {**case, "noise_sd": noise_sd}, "noise")


@points(1.5)
@settings(max_examples=1)
@given(one_set=cases(1, 3), one_point=cases(3, 1))
def test_smallest_inputs(submission, reference, one_set, one_point):
    """Works with a single data set, and with a single test point"""
    for case in (one_set, one_point):
        probes.assert_matches(submission.decompose, reference.decompose, case, parts=PARTS, atol=1e-12)


@points(0.5)
@settings(max_examples=1)
@given(case=usual)
def test_inputs_unchanged(submission, case):
    """Leaves the data sets, t_test and f_test unchanged"""
    probes.assert_inputs_unchanged(submission.decompose, case)
