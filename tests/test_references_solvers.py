"""The least-squares references, checked against numpy, scikit-learn and NIST's certified values."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

ROOT = Path(__file__).resolve().parents[1]
NIST = ROOT.parent / "shared" / "data"

needs_nist = pytest.mark.skipif(not NIST.is_dir(), reason="NIST's data sets are not in ../shared/data")
every_shape = pytest.mark.parametrize("shape", [(30, 6), (6, 6), (4, 9), (5, 1), (1, 5), (1, 1)], ids=str)


def reference(exercise, function):
    return runpy.run_path(str(ROOT / "reference" / f"{exercise}.py"))[function]


def problem(shape):
    rng = np.random.default_rng(shape)
    return rng.normal(size=shape), rng.normal(size=shape[0])


def graded_matrix(shape):
    """Singular values 1000, 10, 0.1 and so on."""
    U, s, Vt = np.linalg.svd(problem(shape)[0], full_matrices=False)
    return U * 1000 * 0.01 ** np.arange(len(s)) @ Vt


def nist_table(name):
    table = np.loadtxt(NIST / f"{name}.csv", delimiter=",", skiprows=1)
    return table[:, 1:], table[:, 0]


def certified_digits(name, found):
    """The correct digits of the worst coefficient."""
    certified = np.array(json.loads((NIST / "certified.json").read_text(encoding="utf-8"))[name])
    return -np.log10(np.max(np.abs(found / certified - 1)))


@pytest.mark.parametrize("degree", [0, 1, 4, 8])
def test_polynomials_match_numpy(degree):
    t, y = np.random.default_rng(0).uniform(-1, 1, (2, 25))
    design = reference("overfitting", "poly_design")(t, degree)
    coef = reference("overfitting", "poly_fit")(t, y, degree)
    np.testing.assert_allclose(design, np.polynomial.polynomial.polyvander(t, degree), strict=True)
    np.testing.assert_allclose(coef, np.polynomial.polynomial.polyfit(t, y, degree), strict=True)


def test_error_curves_match_a_scikit_learn_pipeline():
    t_train, y_train, t_test, y_test = np.random.default_rng(0).uniform(-1, 1, (4, 25))
    degrees = [3, 0, 6, 1]
    curves = reference("overfitting", "error_curves")(t_train, y_train, t_test, y_test, degrees)
    for degree, train, test in zip(degrees, *curves, strict=True):
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression(fit_intercept=False))
        model.fit(t_train[:, None], y_train)
        assert train == pytest.approx(mean_squared_error(y_train, model.predict(t_train[:, None])))
        assert test == pytest.approx(mean_squared_error(y_test, model.predict(t_test[:, None])))


@every_shape
def test_condition_numbers_match_numpy(shape):
    A, _ = problem(shape)
    ridge_matrix = A.T @ A + 0.3 * np.eye(shape[1])
    assert reference("conditioning", "condition_number")(A) == pytest.approx(np.linalg.cond(A))
    assert reference("conditioning", "ridge_condition")(A, 0.3) == pytest.approx(np.linalg.cond(ridge_matrix))


@pytest.mark.parametrize("A", [np.zeros((3, 2)), np.diag([2.0, 0.0])])
def test_a_singular_matrix_has_numpys_infinite_condition_number(A):
    assert reference("conditioning", "condition_number")(A) == np.linalg.cond(A) == np.inf


@pytest.mark.parametrize(("kappa", "digits"), [(1, 16), (1e6, 10), (1e16, 0), (1e20, 0), (np.inf, 0)])
def test_digits_left(kappa, digits):
    assert reference("conditioning", "digits_left")(kappa) == pytest.approx(digits)


def test_bias_and_variance_of_a_sample_mean_match_theory():
    rng = np.random.default_rng(0)
    t = np.linspace(-1, 1, 10)
    datasets = [(t, t + 0.5 * rng.normal(size=10)) for _ in range(5000)]
    bias2, variance, noise = reference("bias_variance", "decompose")(
        lambda t, y, t_test: np.full(len(t_test), y.mean()), datasets, t, t, 0.5
    )
    assert bias2 == pytest.approx(np.mean(t**2), rel=0.001)
    assert variance == pytest.approx(0.5**2 / 10, rel=0.06)  # Three standard errors of a variance of 5000.
    assert noise == 0.25


def test_bias_and_variance_add_up_to_scikit_learns_mse():
    predictions, f_test = problem((7, 7))
    datasets = [(None, row) for row in predictions]
    bias2, variance, _ = reference("bias_variance", "decompose")(
        lambda t, y, t_test: y, datasets, None, f_test, 0.0
    )
    assert bias2 + variance == pytest.approx(mean_squared_error(np.tile(f_test, (7, 1)), predictions))


@every_shape
def test_ridge_matches_scikit_learn(shape):
    A, b = problem(shape)
    lams = [2.5, 1e-3, 400.0]
    expected = np.array([Ridge(alpha=lam, fit_intercept=False).fit(A, b).coef_ for lam in lams])
    by_qr = np.array([reference("ridge_qr", "ridge_qr")(A, b, lam) for lam in lams])
    np.testing.assert_allclose(by_qr, expected, strict=True)
    np.testing.assert_allclose(reference("ridge_svd", "ridge_path")(A, b, lams), expected, strict=True)


def test_ridge_qr_refuses_a_negative_lam():
    with pytest.raises(ValueError, match="negative"):
        reference("ridge_qr", "ridge_qr")(*problem((5, 2)), -1e-9)


@needs_nist
def test_ridge_qr_keeps_seven_digits_on_filip():
    X, y = nist_table("filip")
    found = reference("ridge_qr", "ridge_qr")(np.vander(X[:, 0], 11, increasing=True), y, 0.0)
    assert certified_digits("filip", found) >= 7


@needs_nist
def test_ridge_qr_keeps_ten_digits_on_longley():
    X, y = nist_table("longley")
    found = reference("ridge_qr", "ridge_qr")(np.column_stack([np.ones(len(y)), X]), y, 0.0)
    assert certified_digits("longley", found) >= 10


def test_filter_factors_without_a_penalty_are_the_pseudoinverse():
    s = np.array([4.0, 1e-3, 0.0])
    factors = reference("ridge_svd", "filter_factors")(s, 0.0)
    np.testing.assert_allclose(factors, np.diag(np.linalg.pinv(np.diag(s))))


@every_shape
@pytest.mark.parametrize("rtol", [0.1, 1e-3, 1e-5])
@pytest.mark.parametrize("scale", [1, 0])
def test_truncation_matches_numpy(shape, rtol, scale):
    A, b = scale * graded_matrix(shape), problem(shape)[1]
    x, _, rank, _ = np.linalg.lstsq(A, b, rcond=rtol)
    assert reference("truncated_svd", "numerical_rank")(A, rtol) == rank
    np.testing.assert_allclose(reference("truncated_svd", "tsvd_solve")(A, b, rtol), x, strict=True)


def test_a_singular_value_on_the_threshold_is_dropped_as_in_numpy():
    A = np.diag([4.0, 2.0, 1.0])
    assert reference("truncated_svd", "numerical_rank")(A, 0.5) == np.linalg.matrix_rank(A, rtol=0.5) == 1


@pytest.mark.parametrize("lam", [0.1, 5.0, 30.0, 1e4])
def test_lasso_is_scikit_learns_with_alpha_times_2n(lam):
    X, y = problem((40, 6))
    X *= [1, 10, 0.2, 0, 3, 1]
    expected = Lasso(alpha=lam / (2 * len(y)), fit_intercept=False, tol=1e-14).fit(X, y).coef_
    found = reference("lasso", "lasso")(X, y, lam)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    np.testing.assert_array_equal(found == 0, expected == 0)


def test_lasso_without_a_penalty_is_least_squares():
    X, y = problem((40, 6))
    np.testing.assert_allclose(reference("lasso", "lasso")(X, y, 0.0), np.linalg.lstsq(X, y)[0], atol=1e-9)
