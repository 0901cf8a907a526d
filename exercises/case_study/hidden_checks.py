import numpy as np
from public_checks import (
    LAMS,
    as_numbers,
    assert_fits_without_gram,
    assert_keeps_the_contract,
    coefficients,
    gram_cases,
    predictions,
    sample,
    sweep,
)

from numgrade import probes, strategies
from numgrade.checks import following, passes, points, say
from numgrade.model.findings import CheckFailed
from numgrade.model.grades import CannotTell
from numgrade.strategies import drawn

DRIFT = np.loadtxt("drift.csv", delimiter=",", skiprows=1)
TRAIN, TEST = (DRIFT[DRIFT[:, 2] == is_test, :2] for is_test in (0, 1))
# About 4 digits, as the statement says. The normal equations keep more on this grid, and so are charged once.
DIGITS = {"rtol": 1e-3, "atol": 0}


def usual_cases(rng):
    case = {"degree": 3, "lam": 0.3, **sample(rng, 9)}
    return [
        {"degree": 9, "lam": 1e-3, **sample(rng, 30, 0, 1)},
        *strategies.near_twins(case, "lam", "y", "t"),
    ]


def odd_cases(rng):
    """A constant, one point, fewer points than coefficients, repeats, zeros, outliers; then other sizes."""
    points = sample(rng, 8)
    repeats = {**points, "t": np.r_[points["t"][:3], 0, 0, points["t"][:3]]}
    wild = {"t": np.r_[points["t"][:-1], 12], "y": np.r_[-900, points["y"][1:]]}
    kinds = [
        (0, points),
        (2, sample(rng, 1)),
        (5, sample(rng, 3)),
        (4, repeats),
        (1, wild),
        (2, {**points, "t": np.full(8, 2.0)}),
    ]
    kinds += [(n - 1, sample(rng, m, -1, 1)) for m, n in strategies.shapes()]
    return [
        {"degree": degree, "lam": lam, **case}
        for (degree, case), lam in zip(kinds, np.resize([2.5, 0.04, 700], len(kinds)).tolist())
    ]


def assert_same_coefficients(submission, reference, cases, first):
    for case in following(submission.PolyRidge, cases, first):
        probes.assert_matches(coefficients(submission.PolyRidge), coefficients(reference.PolyRidge), case)


def held_out_mse(maker, lam, fitted, held):
    predicted = as_numbers(predictions(maker)(9, lam, *fitted.T.copy(), held[:, 0].copy()), (len(held),))
    return np.nan if predicted is None else np.mean((predicted - held[:, 1]) ** 2)


def leave_one_out(maker, lam):
    return np.mean(
        [held_out_mse(maker, lam, np.delete(TRAIN, i, axis=0), TRAIN[[i]]) for i in range(len(TRAIN))]
    )


def error_on_test_points(lam):
    stacked = np.r_[np.vander(TRAIN[:, 0], 10), np.sqrt(lam) * np.eye(10)]
    coef = np.linalg.lstsq(stacked, np.r_[TRAIN[:, 1], np.zeros(10)], rcond=None)[0]
    return np.mean((np.polyval(coef, TEST[:, 0]) - TEST[:, 1]) ** 2)


def curves_from_test_points():
    """The test error for each of LAMS; then leave-one-out on the whole file, scored on all or a part of it."""
    yield np.array([error_on_test_points(lam) for lam in LAMS])
    U, s, _ = np.linalg.svd(np.vander(DRIFT[:, 0], 10), full_matrices=False)
    hats, y = (U * (s**2 / (s**2 + lam)) @ U.T for lam in LAMS), DRIFT[:, 1]
    squares = np.array([((y - hat @ y) / (1 - hat.diagonal())) ** 2 for hat in hats])
    for scored in (slice(None), DRIFT[:, 2] == 0, DRIFT[:, 2] == 1):
        yield squares[:, scored].mean(axis=1)


def assert_follows(submission, name, right, from_own_work, leaky=()):
    """The variable is right, or follows rightly from the student's earlier work: one mistake is charged once."""
    got = as_numbers(getattr(submission, name), np.shape(right))

    def agrees(value):
        return got is not None and np.allclose(got, value, **DIGITS)

    found = []
    if got is not None and not agrees(right):
        # Set aside, since these calls must neither fail this check nor show that the class works.
        passes(lambda maker: found.extend(filter(agrees, from_own_work(maker))), submission.PolyRidge)
    probes.assert_variable(submission, name, found[0] if found else right, leaky=leaky, **DIGITS)


def assert_no_leak_shown(submission):
    """The right value is known, so whatever else the experiment finds is left to the comparison with it."""
    try:
        probes.assert_held_out(submission, "test_mse", table="drift.csv", target="y")
    except CannotTell:
        pass
    except CheckFailed as failed:
        if failed.finding.code == "leak":
            raise


def own_best_lam(submission):
    errors = as_numbers(submission.loo_errors, LAMS.shape)
    return [] if errors is None or len(set(errors)) < len(LAMS) else [LAMS[errors.argmin()]]


@points(0.5)
@drawn(cases=lambda rng: [{"degree": d, "lam": 1.0, **sample(rng, n)} for d, n in [(1, 5), (4, 12)]])
def test_unit_penalty(submission, reference, cases):
    """With lam = 1, coef_ is the ridge solution, lowest power first"""
    assert_same_coefficients(submission, reference, cases, first=2)


@points(0.5)
@drawn(cases=usual_cases)
def test_any_penalty(submission, reference, cases):
    """coef_ is the ridge solution for any lam"""
    assert_same_coefficients(submission, reference, cases, first=len(cases))


@points(0.5)
@drawn(cases=odd_cases)
def test_any_points(submission, reference, cases):
    """fit takes degree 0, few points and repeated ones"""
    assert_same_coefficients(submission, reference, cases, first=7)


@points(0.5)
@drawn(cases=odd_cases, new=lambda rng: strategies.clear_of_zero(rng, 3))
def test_predict(submission, reference, cases, new):
    """predict returns the fitted polynomial's values"""
    lists = strategies.awkward_lists(new + [0, 0.001, 0.002])
    for case, at in following(submission.PolyRidge, zip(cases[:1] + cases[2:], lists), first=4):
        case_at, expected = {**case, "new": at}, predictions(reference.PolyRidge)(**case, new=at)
        got = as_numbers(predictions(submission.PolyRidge)(**case_at), at.shape)
        if got is not None and np.allclose(got, expected, rtol=1e-6, atol=0):
            continue
        # The student's own coefficients count too, so that a wrong fit is charged once.
        coef = as_numbers(coefficients(submission.PolyRidge)(**case), (case["degree"] + 1,))
        if coef is not None and coef.any():
            expected = np.polynomial.polynomial.polyval(at, coef)
        probes.assert_returns(predictions(submission.PolyRidge), case_at, expected)


@points(1.5, needs=[test_unit_penalty])
@drawn(cases=gram_cases)
def test_no_normal_equations(submission, cases):
    """Avoids the normal equations"""
    for case in following(submission.PolyRidge, cases, first=3):
        assert_fits_without_gram(submission, case)


@points(1.5, needs=[test_no_normal_equations])
@drawn(problems=sweep, cases=usual_cases)
def test_stability(submission, reference, problems, cases):
    """Is stable on ill-conditioned problems"""
    # The sweep's penalties are so small that a wrong one would look like lost digits.
    assert_same_coefficients(submission, reference, cases[1:2], first=1)
    probes.assert_stable(coefficients(submission.PolyRidge), problems)


@points(0.5)
@drawn(rng=lambda rng: rng)
def test_contract(submission, rng):
    """fit returns the object and forgets an earlier fit, objects share nothing, and arguments stay unchanged"""
    assert_keeps_the_contract(submission, rng)


@points(1)
def test_loo_errors(submission, reference):
    """loo_errors holds the leave-one-out error for each of LAMS"""
    assert_follows(
        submission,
        "loo_errors",
        reference.loo_errors,
        lambda maker: [[leave_one_out(maker, lam) for lam in LAMS]],
        leaky=curves_from_test_points(),
    )


@points(0.5)
def test_best_lam(submission, reference):
    """best_lam has the least leave-one-out error"""
    assert_follows(submission, "best_lam", reference.best_lam, lambda _: own_best_lam(submission))


@points(0.5)
def test_test_mse(submission, reference):
    """test_mse is the test error of the model that was chosen and refitted without the test points"""

    def errors(maker):
        lams = [reference.best_lam, *own_best_lam(submission), as_numbers(submission.best_lam, ())]
        return [held_out_mse(maker, float(lam), TRAIN, TEST) for lam in lams if lam]

    got = as_numbers(submission.test_mse, ())
    # A leak may move the error by less than the digits that are compared.
    if got is not None and not np.isclose(got, reference.test_mse, rtol=1e-8, atol=0):
        assert_no_leak_shown(submission)
    assert_follows(submission, "test_mse", reference.test_mse, errors)


@points(0.5)
def test_penalty_choice(submission, reference):
    """Which penalty suits which problem"""
    why_not = {
        "a": say(
            "Ridge sets no coefficient to 0, so in problem 1 it does not say which five columns matter."
        ),
        "b": say(
            "Ridge would keep all 500 columns, and the lasso would pick among the thermometers almost by chance."
        ),
        "d": say(
            "Among nearly equal columns the lasso picks almost by chance, so in problem 2 its "
            "coefficients are not steady."
        ),
    }
    probes.assert_choice(submission, "penalty_choice", reference.penalty_choice, why_not)


@points(0.5)
def test_jagged_choice(submission, reference):
    """What a jagged CV curve says"""
    why_not = {
        "b": say("A finer grid scores the same rows again, so it repeats their noise and confirms nothing."),
        "c": say(
            "A leak tends to make the errors too low. Several dips appear without any leak when the rows are few."
        ),
        "d": say("Underfitting makes the whole curve high. It does not make it go up and down."),
    }
    probes.assert_choice(submission, "jagged_choice", reference.jagged_choice, why_not)


@points(0.5)
def test_report_choice(submission, reference):
    """Which error may be reported"""
    why_not = {
        "a": say(
            "The model was fitted to those very points, noise and all, so this error is too low for new ones."
        ),
        "b": say(
            "This error chose lam. The least of eleven noisy estimates is least partly by luck, and so "
            "tends to flatter."
        ),
        "c": say(
            "Taking the least lets the test points choose lam, and then they are no longer a fair test."
        ),
    }
    probes.assert_choice(submission, "report_choice", reference.report_choice, why_not)
