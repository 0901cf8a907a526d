"""The self-check of final_evaluation."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following, passes

PARTS = ("lam", "cv_mse", "test_mse")
FIRST = 7  # Of the hard cases, those that no branch in the code need announce.
ONE_DIP = [
    [4, 2, 1, 3],
    [1, 2, 3],
    [3, 2, 1],
    [3, 1, 2],
    [2, 1, 3, 4, 5],
    [9, 8, 7, 6, 5, 4, 3, 2, 1.5, 1, 1.2],
]
MORE_DIPS = [
    [1, 3, 2],
    [2, 3, 1],
    [2, 3, 1, 4],
    [4, 1, 3, 2],
    [5, 1, 4, 2, 3],
    [6, 3, 7, 2, 5, 1, 4],
    [2, 3, 4, 1],
]


def curves(orders):
    """Each order in ordinary units, with faint dips, and very large. An error may be 0."""

    def build(rng):
        step = round(rng.uniform(0.2, 0.9), 2)
        usual = [step * (np.array(order) - 1) for order in orders]
        faint = [1 + np.array(order) / 2**40 for order in orders]
        return [{"errors": errors} for errors in [*usual, *faint, 1e15 * usual[0], 1e15 * usual[-1]]]

    return build


def evaluation(data, test, k, lams):
    return {"X": data["X"], "y": data["y"], "test": np.array(test), "k": k, "lams": np.array(lams, float)}


def hard_cases(rng):
    def data(n, p, pattern=0):
        return strategies.steady_data(rng, n, p, pattern)

    test = [11, 3, 16, 0]
    tails = strategies.with_outliers(data(60, 2), scored=[1, 2], trained=[20, 21])
    repeats = strategies.with_repeats(data(18, 2))
    repeats["X"][:, 3] = np.arange(18) == 17  # Constant outside the last block.
    return [
        evaluation(data(18, 6, 12), test, 4, [20, 0.01, 3, 1000]),
        evaluation(tails, [1, 2, *range(59, 5, -6)], 2, [3]),
        evaluation(repeats, test, 3, [0.005, 0.001, 0.005, 0.002]),
        # Curves with two dips: a scan from either end must not stop at the first.
        evaluation(data(18, 8, 726), test, 4, [0.003, 0.1, 3, 20]),
        evaluation(data(18, 6, 587), test, 4, [1000, 20, 3, 0.01]),
        evaluation(data(9, 2), [8], 2, [0.5, 0.5]),
        # Only when few rows are left does a Python set of them lose their order.
        evaluation(data(44, 2), np.setdiff1d(range(44), range(2, 44, 5)), 3, [0.5, 8]),
        evaluation(data(12, 2), [9, 10, 11], 9, [0.5, 30, 3]),
        evaluation(data(14, 20), [0, 1, 2], 3, [30, 2]),
        evaluation(data(26, 1), [25, 3, 4], 10, [1, 8]),
        evaluation(data(16, 3), range(0, 16, 2), 2, np.geomspace(1e-3, 1e5, 12)),
        evaluation(data(260, 3), range(200, 260), 5, [1, 300]),
    ]


def twins(rng):
    """The same call with one thing changed at a time."""
    case = evaluation(strategies.steady_data(rng, 11, 2), [9, 4], 2, [2])
    *calls, last = strategies.near_twins(case, "y", "X")[:-1]
    changes = {"lams": np.array([2.01]), "test": np.array([9, 5]), "k": 3}
    return [*calls, last, *({**last, name: value} for name, value in changes.items())]


def ties(rng):
    """CV errors that tie exactly, or differ in the ninth digit, while the test error favours a small lambda."""
    # One block is all zeros, and the other has mean zero. So by any method, every lambda predicts 0 for both.
    x = np.array([0.0, 0, 0, 0, -1, 1, -2, 2, -3, 3, -1, 1])
    y = rng.integers(8, 40) * x + rng.integers(1, 5) * np.array([0, 0, 0, 0, 1, -2, 2, -1, 0, 0, 1, -1])
    tied = [
        evaluation({"X": x[:, None], "y": y}, range(8, 12), 2, lams) for lams in ([2, 8, 0.5, 4], [0.5, 8])
    ]
    # Under huge penalties the errors are close, which is no tie. The test rows contradict the others.
    X = strategies.steady_data(rng, 12, 1)["X"]
    opposed = {"X": X, "y": np.where(np.arange(12) < 8, X[:, 0], 2 * X.mean().round(2) - X[:, 0])}
    return [*tied, evaluation(opposed, range(8, 12), 2, [4e9, 1e9, 16e9])]


def with_test_rows(X, y, k, lam):
    """These rows to cross-validate, and three more to test."""
    data = {"X": np.r_[X, X[-3:] + 1], "y": np.r_[y, 1, 2, 4]}
    return evaluation(data, len(y) + np.arange(3), k, [lam])


def assert_same(submission, reference, case, **options):
    probes.assert_matches(
        submission.final_evaluation, reference.final_evaluation, case, parts=PARTS, **options
    )


def assert_choice_ignores_test_rows(final_evaluation, case):
    others = ~np.isin(np.arange(len(case["y"])), case["test"])
    may_depend = dict.fromkeys(["y", "X"], [others, others, np.ones(len(others))])
    probes.assert_no_leak(final_evaluation, case, may_depend, parts=PARTS)


def assert_all_held_out(final_evaluation, reference, cases, tied):
    pool = following(final_evaluation, cases[:2] + tied + cases[2:], first=3 + len(tied))
    for case in probes.suspect_cases(final_evaluation, reference, pool, most=2):
        test = np.sort(case["test"])
        assert_choice_ignores_test_rows(final_evaluation, case)
        # Predictions and targets in two different orders are no leak, so the test rows are sorted.
        if len(test) >= 3:
            options = {"scored": test, "held_out": dict.fromkeys(["X", "y"], test), "part": (2,), "read": 2}
            probes.assert_only_scored(final_evaluation, {**case, "test": test}, target="y", **options)
        probes.assert_blocks_held_out(final_evaluation, with_test_rows, part=(1,))
        data = strategies.with_constant(strategies.steady_data(np.random.default_rng(0), 11, 1))
        level = evaluation(data, [8, 9, 10], 2, [2])
        if passes(probes.array_from, final_evaluation, level, (3,)):
            assert_choice_ignores_test_rows(final_evaluation, level)


def test_review_examples(submission):
    """review_curve judges a few short curves"""
    for errors, warnings in [([3, 1, 2], set()), ([3, 2, 1], {"edge"}), ([2, 3, 1, 4], {"jagged"})]:
        probes.assert_returns(submission.review_curve, {"errors": np.array(errors, float)}, warnings)


@strategies.drawn(cases=curves(ONE_DIP + MORE_DIPS))
def test_any_curve(submission, reference, cases):
    """review_curve is right on curves of every shape, and leaves them unchanged"""
    for case in cases:
        probes.assert_matches(submission.review_curve, reference.review_curve, case)
    probes.assert_inputs_unchanged(submission.review_curve, cases[0])


def test_example(submission):
    """final_evaluation handles a small example that can be checked by hand, and leaves it unchanged"""
    X, y = np.c_[[9.0, 1, 3, 1, 3, 2], np.full(6, 7)], np.array([10.0, 2, 6, 2, 6, 4])
    case = {"X": X, "y": y, "test": np.array([5, 0]), "k": 2, "lams": np.array([6.0, 4])}
    probes.assert_returns(submission.final_evaluation, case, (4, 16 / 9, 0.5), parts=PARTS)
    probes.assert_inputs_unchanged(submission.final_evaluation, case)


@strategies.drawn(cases=hard_cases, tied=ties)
def test_leak(submission, reference, cases, tied):
    """Neither the test rows nor a validation block influences the model that is scored on it"""
    assert_all_held_out(submission.final_evaluation, reference.final_evaluation, cases, tied)


@strategies.drawn(cases=hard_cases, repeated=twins, tied=ties)
def test_any_evaluation(submission, reference, cases, repeated, tied):
    """final_evaluation is right on ordinary data, on awkward data, and on a tie"""
    pool = repeated + tied + cases
    for case in following(submission.final_evaluation, pool, first=len(repeated + tied) + FIRST):
        assert_same(submission, reference, case)
