from public_checks import PARTS, assert_parts, awkward_cases, case_of, noise_levels, usual_cases

from numgrade import probes, strategies
from numgrade.checks import points


def one_point(rng):
    """With one test point, a mean over the wrong points does no harm."""
    return case_of(rng, [4, 4, 4], 1)


@points(2.5)
@strategies.drawn(case=one_point)
def test_one_point(submission, reference, case):
    """Finds the three numbers at a single test point"""
    probes.assert_same_numbers(submission.decompose, reference.decompose, case, parts=PARTS)


@points(2)
@strategies.drawn(pool=usual_cases)
def test_bias(submission, reference, pool):
    """The squared bias is taken at each test point, then averaged"""
    assert_parts(submission, reference, pool, only="bias2")


@points(2)
@strategies.drawn(pool=usual_cases)
def test_variance(submission, reference, pool):
    """The variance is taken across the data sets with ddof=0, then averaged"""
    assert_parts(submission, reference, pool, only="variance")


@points(1)
@strategies.drawn(pool=noise_levels)
def test_noise(submission, reference, pool):
    """The noise is the square of noise_sd"""
    assert_parts(submission, reference, pool, only="noise")


@points(2)
@strategies.drawn(pool=awkward_cases)
def test_awkward_inputs(submission, reference, pool):
    """Works with single and repeated data sets and test points, and for similar calls in a row"""
    assert_parts(submission, reference, pool)


@points(0.5)
@strategies.drawn(pool=usual_cases)
def test_inputs_unchanged(submission, pool):
    """Leaves the data sets, t_test and f_test unchanged"""
    probes.assert_inputs_unchanged(submission.decompose, pool[0][0])
