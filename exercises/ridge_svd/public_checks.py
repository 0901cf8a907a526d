"""The self-check of ridge_svd.

A pool is two lists of cases: those that always run, and those that run while a branch has not been reached.
"""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

FORBIDDEN = ["sklearn.*", "*.lstsq", "*.pinv", "*.pinvh", "*.?gels*"]
SVD = ["*.svd", "*.svdvals", "*.svds", "*.?gesvd", "*.?gesdd", "*.?gejsv"]
RTOL = 1e-4  # Lost digits are the stability check's business, and are charged there alone.
LISTS = strategies.awkward_lists([0.04, 2.5, 30.0])


def singular_values(rng):
    return np.array([40, 2, 0.3]) * rng.uniform(0.7, 1.4, 3).round(2)


def usual_factors(rng):
    s = singular_values(rng)
    return [{"s": s, "lam": 0.3}, {"s": s[1:2], "lam": 5.0}, {"s": s[[0, 1, 1]], "lam": 5.0}]


def extreme_factors(rng):
    s = singular_values(rng)
    cases = [
        {"s": values, "lam": lam}
        for values in (s, np.r_[s[0], 0, 0], np.zeros(1), s * [1, 1e-10, 1e-20])
        for lam in (0.7, 0.0)
    ]
    return cases + [scaled for case in cases[:2] for scaled in strategies.rescaled(case, s=1, lam=2)]


def case_of(rng, A, lams):
    return {"A": A, "b": strategies.clear_of_zero(rng, len(A)), "lams": lams}


def shaped(rng):
    matrices = [strategies.easy_system(rng, *shape)["A"] for shape in strategies.shapes()]
    odd = strategies.coincidences(strategies.easy_system(rng, 7, 3)["A"])
    usual = [*matrices[:6], odd[0], *odd[3:], odd[4].T.copy(), np.zeros((3, 2))]
    rare = matrices[6:] + odd[1:3] + strategies.special_matrices(rng)
    # Equal singular values, and a b of zeros.
    level = case_of(rng, 2 * np.eye(4, 3), LISTS[0])
    return (
        [*(case_of(rng, A, LISTS[0]) for A in usual), level, {**level, "b": np.zeros(4)}],
        [case_of(rng, A, LISTS[0]) for A in rare],
    )


def listed(rng):
    """Every kind of list, then tiny and huge data. A rounded key takes the calls in a row for one."""
    tall, wide = (strategies.easy_system(rng, m, n) for m, n in [(5, 3), (2, 4)])
    small = {**tall, "A": tall["A"] / 100, "lams": LISTS[0] / 1e4}  # So that the tiny ones lie below even ε.
    tiny, huge = strategies.rescaled(small, A=1, b=1, lams=2)
    twins = strategies.near_twins(tiny, "b", "lams", "A")
    usual = [{**tall, "lams": lams} for lams in LISTS[1:3] + LISTS[-1:]] + [{**wide, "lams": LISTS[1]}]
    rare = [{**system, "lams": lams} for system in (tall, wide) for lams in [*LISTS, np.array([1e-9, 1e6])]]
    return [*usual, *twins, huge], rare + strategies.rescaled({**wide, "lams": LISTS[0]}, A=1, b=1, lams=2)


def method_cases(systems):
    """A path of many lambdas, one of a single lambda and then of three; other lists; tiny and huge data."""

    def path(system, steps):
        return {"A": system["A"], "b": system["b"], "lams": (system["lam"] or 0.1) * np.array(steps)}

    lists = [np.geomspace(1, 0.01, 20), [1], [1, 2], [0.5, 1, 3]]
    cases = [path(system, lists[i] if i < 2 else [1, 0.5, 3]) for i, system in enumerate(systems)]
    cases += [path(system, steps) for system in systems[:2] for steps in lists]
    return cases + strategies.rescaled(cases[0], A=1, b=1, lams=2)


def path_problems(problems):
    """Those with a penalty, each as a path of one lambda."""
    cases = [({"A": p.case["A"], "b": p.case["b"], "lams": np.array([p.case["lam"]])}, p) for p in problems]
    return [probes.Problem(case, [p.exact], p.kappa) for case, p in cases if p.case["lam"] > 0]


def assert_factors(submission, reference, cases):
    for case in cases:
        probes.assert_matches(submission.filter_factors, reference.filter_factors, case, atol=0)


def assert_paths(submission, reference, pool):
    usual, rare = pool
    for case in following(submission.ridge_path, usual + rare, first=len(usual)):
        probes.assert_matches(submission.ridge_path, reference.ridge_path, case, rtol=RTOL)


def assert_own_solver(ridge_path, cases):
    for case in following(ridge_path, cases, first=4):
        probes.assert_no_gram(ridge_path, case, avoiding=FORBIDDEN)


def assert_one_svd(ridge_path, cases):
    for case in following(ridge_path, cases, first=1):
        failure = ridge_path.attempt(case).failure
        if not failure or failure.kind != "raised":  # The other checks charge for an exception.
            probes.assert_at_most(ridge_path, case, SVD, calls=1)


def assert_keeps_digits(submission, reference, problems):
    probes.assert_stable(submission.ridge_path, following(submission.ridge_path, problems, first=8))
    # A large lambda in the same path must not cost the small one its weak directions.
    hard = problems[6].case
    case = {**hard, "lams": np.r_[0.5, hard["lams"], 1e-14]}
    probes.assert_matches(submission.ridge_path, reference.ridge_path, case, rtol=1e-3)


def test_factors_examples(submission):
    """filter_factors handles small examples, with a zero singular value"""
    probes.assert_returns(submission.filter_factors, {"s": np.array([4.0, 1, 0]), "lam": 4.0}, [0.2, 0.2, 0])
    probes.assert_returns(submission.filter_factors, {"s": np.array([2.0, 0]), "lam": 0.0}, [0.5, 0])


def test_path_example(submission):
    """ridge_path handles a small wide example that can be checked by hand"""
    case = {"A": np.array([[1.0, 2]]), "b": np.array([42.0]), "lams": np.array([2.0, 9, 1])}
    probes.assert_returns(submission.ridge_path, case, [[6, 12], [3, 6], [7, 14]])


@strategies.drawn(usual=usual_factors, extreme=extreme_factors)
def test_factors(submission, reference, usual, extreme):
    """filter_factors is right for singular values of every size"""
    assert_factors(submission, reference, usual + extreme)


@strategies.drawn(shapes=shaped, lists=listed)
def test_paths(submission, reference, shapes, lists):
    """ridge_path is right for every shape, rank, scale and list of lambdas"""
    assert_paths(submission, reference, shapes)
    assert_paths(submission, reference, lists)


@strategies.drawn(cases=strategies.method_systems().map(method_cases))
def test_method(submission, cases):
    """ridge_path uses one SVD at most, no normal equations and no ready-made solver"""
    assert_own_solver(submission.ridge_path, cases)
    assert_one_svd(submission.ridge_path, cases)


@strategies.drawn(problems=strategies.ridge_sweeps().map(path_problems))
def test_stable(submission, reference, problems):
    """ridge_path loses no more digits than the condition number demands"""
    assert_keeps_digits(submission, reference, problems)


@strategies.drawn(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.filter_factors, {"s": np.array([3.0, 0]), "lam": 1.0})
    probes.assert_inputs_unchanged(submission.ridge_path, {**system, "lams": LISTS[0]})
