"""The self-check of case_study."""

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import say
from numgrade.strategies import drawn

LAMS = np.logspace(-8, 2, 11)


def coefficients(maker):
    """A function that fits a PolyRidge, and returns its coef_."""

    def fit(degree, lam, t, y):
        model = maker(degree, lam)
        model.fit(t, y)
        return model.coef_

    return fit


def predictions(maker):
    def predict(degree, lam, t, y, new):
        model = maker(degree, lam)
        model.fit(t, y)
        return model.predict(new)

    return predict


def sample(rng, n, low=-1, high=1.5):
    """Noisy points, well apart and in no order."""
    t = rng.permutation(low + (high - low) * (np.arange(n) + rng.uniform(0.2, 0.8, n)) / n).round(3)
    return {"t": t, "y": (np.sin(3 * t) + rng.normal(2, 0.3, n)).round(2)}


def sweep(rng):
    """Problems with a known answer and a tiny residual, from κ of a few hundred to about 1e9."""
    problems = []
    for degree, n in [(4, 30), (5, 6), (7, 12), (9, 30), (12, 30)]:
        t, coef = sample(rng, n, 0, 1)["t"], strategies.clear_of_zero(rng, degree + 1)
        falling = strategies.polynomial_bases(t, degree)[0]
        values = np.linalg.svd(falling, compute_uv=False)
        lam = float(values[-1] ** 2)
        # This residual pulls on the coefficients exactly as hard as the penalty does.
        y = falling @ coef + lam * np.linalg.lstsq(falling.T, coef, rcond=None)[0]
        case = {"degree": degree, "lam": lam, "t": t, "y": y}
        problems.append(probes.Problem(case, coef[::-1], values[0] / np.sqrt(2 * lam)))
    return problems


def gram_cases(rng):
    """Easy and hard, tall and wide, with a small and a large penalty."""
    kinds = [
        (5, 0.3, 12, -1),
        (7, 0.1, 6, -1),
        (9, 1e-6, 30, 0),
        (6, 20.0, 90, -1),
        (2, 1.0, 9, -1),
        (6, 1e-3, 7, -1),
    ]
    return [{"degree": degree, "lam": lam, **sample(rng, n, low, 1.2)} for degree, lam, n, low in kinds]


def assert_fits_without_gram(submission, case):
    bases = strategies.polynomial_bases(case["t"], case["degree"])
    probes.assert_no_gram(coefficients(submission.PolyRidge), case, of={"V": bases}, inside_sklearn=True)


def assert_keeps_the_contract(submission, rng):
    probes.assert_estimator(
        submission.PolyRidge, {"degree": 3, "lam": 0.5}, sample(rng, 8), sample(rng, 8, 0, 2)
    )
    case = {"degree": 3, "lam": 0.5, **sample(rng, 7), "new": np.array([1.0, -2, 0.5])}
    probes.assert_inputs_unchanged(predictions(submission.PolyRidge), case)


def as_numbers(value, shape):
    """`value` as finite floats of that shape, or None."""
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError):
        return None
    return array if array.shape == shape and np.isfinite(array).all() else None


def test_examples(submission):
    """PolyRidge handles small examples that can be checked by hand"""
    points = {"t": np.array([1.0, -1, 0, 0]), "y": np.array([7.0, -1, 4, 2])}
    for degree, expected in [(0, [1.5]), (1, [1.5, 4 / 3]), (2, [15 / 11, 4 / 3, 6 / 11])]:
        probes.assert_returns(
            coefficients(submission.PolyRidge), {"degree": degree, "lam": 4.0, **points}, expected
        )
    case = {"degree": 1, "lam": 4.0, **points, "new": np.array([3.0, 0, -6])}
    probes.assert_returns(predictions(submission.PolyRidge), case, [5.5, 1.5, -6.5])


@drawn(cases=gram_cases)
def test_method(submission, cases):
    """fit does not use the normal equations"""
    for case in cases:
        assert_fits_without_gram(submission, case)


@drawn(problems=sweep)
def test_stable(submission, problems):
    """fit loses no more digits than the condition number demands"""
    probes.assert_stable(coefficients(submission.PolyRidge), problems)


@drawn(rng=lambda rng: rng)
def test_objects(submission, rng):
    """fit returns the object and starts afresh, objects keep to themselves, and no argument changes"""
    assert_keeps_the_contract(submission, rng)


def test_study(submission):
    """The study's variables have the right form. Their values are not checked here"""
    errors = as_numbers(submission.loo_errors, LAMS.shape)
    assert errors is not None, say(
        "loo_errors should hold 11 finite numbers, one for each of LAMS. It has the shape %(shape)s.",
        shape=np.asarray(submission.loo_errors, object).shape,
    )
    best = as_numbers(submission.best_lam, ())
    is_least = best is not None and np.isclose(best, LAMS[errors.argmin()], rtol=1e-3, atol=0)
    assert is_least, say("best_lam is not the value of LAMS where your loo_errors is least.")
    assert as_numbers(submission.test_mse, ()) is not None, say("test_mse should be a single number.")


def test_choices(submission):
    """Each choice is one of the letters. Whether it is the right one is not checked here"""
    for name in ("penalty_choice", "jagged_choice", "report_choice"):
        probes.assert_is_choice(submission, name, "abcd")
