"""The self-check of ridge_or_lasso."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import fail, following, say
from numgrade.strategies import Formula, drawn

RIDGE = Formula("lambda X, y, lam: np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)")
MARGINAL = Formula("lambda X, y, lam: X.T @ y / (lam + np.sum(X**2))")
LASSO = Formula(  # For one column.
    "lambda X, y, lam: np.sign(X.T @ y) * np.maximum(np.abs(X.T @ y) - lam / 2, 0) / np.sum(X**2)"
)
FITTERS = {"ridge": RIDGE, "marginal": MARGINAL}
LAMS = np.array([2.0, 30, 0.1])


def selection(maker, *attributes):
    """A function that fits a Selector, and returns these attributes."""

    def select(fitters, lams, X, y, folds):
        model = maker(fitters, lams)
        model.fit(X, y, folds)
        return tuple(getattr(model, name) for name in attributes)

    return select


def data(rng, sizes, columns=3, unused=0):
    folds = strategies.make_folds(rng, sizes, unused=unused)
    return {**strategies.regression_data(rng, sum(sizes), columns), "folds": folds}


def opposed(rng):
    """The validation rows undo the training rows, so the lasso on all rows ends at a far smaller lam.

    The second lam lies between the two ends. The first lies beyond both, and its model of zeros is the best.
    """
    x = np.tile(np.linspace(1, 2, 7), 2) + rng.uniform(-0.02, 0.02, 14)
    y = np.repeat([2, -1.8], 7) * x + np.cos(np.arange(14)) / 4
    return {
        "fitters": {"ridge": RIDGE, "lasso": LASSO},
        "lams": np.array([200, 30, 0.1]),
        "X": x.round(2)[:, None],
        "y": y.round(2),
        "folds": [(np.arange(7), np.arange(7, 14))],
    }


def fold_cases(rng):
    mixed, *others = ({"fitters": FITTERS, "lams": LAMS, **case} for case in strategies.fold_cases(rng))
    return [mixed, opposed(rng), *others]


def disc_cases(rng, lengths):
    """Vectors that are these multiples of the radius long."""
    cases = []
    for n, share in [(2, 1), (5, 0.02), (1, 1), (3, 0.1), (40, 1)]:
        v = (share * strategies.clear_of_zero(rng, n)).round(4)
        cases += [{"v": v, "radius": round(float(np.linalg.norm(v)) / length, 7)} for length in lengths]
    return cases


def diamond_cases(rng):
    """Vectors outside the diamond, of which some entries survive: all, several or one."""
    vectors = [strategies.clear_of_zero(rng, n) for n in (4, 2, 1)]
    vectors += [np.array([1, -1, 0, 0.5, -0.5, 1]) * abs(vectors[0][0])]  # Ties, and a zero.
    # Here the entries drop out over several rounds, if the excess is shared among those that are left.
    long = [rng.permutation(np.linspace(-4, 5, n) + rng.uniform(0, 0.05, n)).round(2) for n in (12, 70)]
    vectors += [(v + 0.001).round(3) for v in long]  # No two of either sign have the same size.
    cases = []
    for v in vectors:
        for share in (0.55, 0.97, 0.02):
            theta = (
                round(share * np.abs(v).max(), 2) + 0.003
            )  # Never an entry's size, where rounding would decide.
            cases.append({"v": v, "radius": round(float((np.abs(v) - theta).clip(0).sum()), 3)})
    return cases


def correlation_cases(rng):
    """Each column in turn is the one that gives way first, with either sign."""
    cases = []
    for m, n in strategies.shapes():
        X, y = (strategies.clear_of_zero(rng, shape) for shape in [(m, n), m])
        for sign, column in [(-1, -1), (1, 0), (-1, n // 2)][: 3 if n == 3 else 1]:
            cases.append({"X": X.copy(), "y": y})
            cases[-1]["X"][:, column] = sign * (4 + abs(X[:, column])) * np.sign(y)
    return cases


def assert_exact_zeros(submission, reference, case):
    expected = reference.project_l1(**case)
    probes.assert_returns(submission.project_l1, case, expected)
    if probes.array_from(submission.project_l1, case, case["v"].shape)[np.equal(expected, 0)].any():
        fail(submission.project_l1, case, say("An entry that belongs at zero is tiny, but not exactly 0."))


def last_errors(maker):
    def errors_of(fitters, lams, X, y, folds):
        [errors] = selection(maker, "errors_")(fitters, lams, X, y, folds)
        return errors.get(list(fitters)[-1]) if isinstance(errors, dict) else errors

    return errors_of


def assert_errors_held_out(submission, case):
    probes.assert_folds_held_out(last_errors(submission.Selector), case, part=(1,))


def assert_keeps_the_contract(submission, rng):
    first = data(rng, [6, 6])
    first["y"] = first["X"] @ [1, -1, 0.5]
    # The same rows validate with the opposite sign: the errors are larger, and the other fitter wins.
    X, y = first["X"][:6], 50 * first["y"][:6]
    second = {"X": np.vstack([X, X]), "y": np.r_[y, -y], "folds": [(np.arange(6), np.arange(6, 12))]}
    fitters = {"ridge": RIDGE, "faint": Formula("lambda X, y, lam: np.array([1, -1, 0.5]) / (50 + lam)")}
    probes.assert_estimator(submission.Selector, {"fitters": fitters, "lams": LAMS}, first, second)


def assert_arguments_unchanged(submission, rng):
    v, case = strategies.clear_of_zero(rng, 5), data(rng, [4, 4])
    for project in (submission.project_l2, submission.project_l1):
        probes.assert_inputs_unchanged(project, {"v": v, "radius": 1.0})
    probes.assert_inputs_unchanged(
        prediction(submission.Selector), {"fitters": FITTERS, "lams": LAMS, **case, "new": case["X"]}
    )


def prediction(maker):
    def predict(fitters, lams, X, y, folds, new):
        model = maker(fitters, lams)
        model.fit(X, y, folds)
        return model.predict(new)

    return predict


@drawn(cases=lambda rng: disc_cases(rng, [2.5, 0.8]))
def test_disc(submission, reference, cases):
    """project_l2 finds the nearest point of the disc"""
    probes.assert_returns(submission.project_l2, {"v": np.array([3.0, -4]), "radius": 2.5}, [1.5, -2])
    for case in cases:
        probes.assert_matches(submission.project_l2, reference.project_l2, case)


@drawn(cases=diamond_cases)
def test_diamond(submission, reference, cases):
    """project_l1 finds the nearest point of the diamond"""
    for radius, expected in [(3.0, [1, -2, 0]), (9.0, [3, -4, 1])]:
        probes.assert_returns(
            submission.project_l1, {"v": np.array([3.0, -4, 1]), "radius": radius}, expected
        )
    for case in cases:
        assert_exact_zeros(submission, reference, case)


@drawn(cases=correlation_cases)
def test_where_the_lasso_ends(submission, reference, cases):
    """lasso_lam_max is the least lam that leaves no coefficient"""
    for case in following(submission.lasso_lam_max, cases, first=8):
        probes.assert_matches(submission.lasso_lam_max, reference.lasso_lam_max, case)
    probes.assert_inputs_unchanged(submission.lasso_lam_max, cases[0])


def test_selector_example(submission):
    """Selector handles a small example that can be checked by hand"""
    fitters = {"mean": Formula("lambda X, y, lam: np.full(1, np.mean(y) / lam)"), "ridge": RIDGE}
    folds = [(np.array([2, 1]), np.array([0])), (np.array([0]), np.array([2, 1]))]
    case = {
        "fitters": fitters,
        "lams": np.array([2.0, 1, 4]),
        "X": np.ones((3, 1)),
        "y": np.array([6.0, 12, 12]),
        "folds": folds,
    }
    parts = ("errors_", "name_", "lam_", "coef_")
    expected = ({"mean": [40.5, 36, 59.625], "ridge": [50, 42.5, 60.32]}, "mean", 1, [10])
    probes.assert_returns(selection(submission.Selector, *parts), case, expected, parts=parts)
    probes.assert_returns(
        prediction(submission.Selector), {**case, "new": np.array([[2.0], [-1]])}, [20, -10]
    )


@drawn(cases=fold_cases)
def test_leak(submission, cases):
    """The CV errors come from fits that have not seen the held-out rows"""
    for case in cases[:2]:
        assert_errors_held_out(submission, case)


@drawn(rng=lambda rng: rng)
def test_objects(submission, rng):
    """fit returns the object and starts afresh, and objects keep to themselves"""
    assert_keeps_the_contract(submission, rng)


@drawn(rng=lambda rng: rng)
def test_inputs(submission, rng):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(submission, rng)
