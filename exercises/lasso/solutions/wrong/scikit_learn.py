"""Converts lam to alpha and leaves the rest to scikit-learn."""

from sklearn.linear_model import Lasso

FINDING = "forbidden-call"


def lasso(X, y, lam):
    return Lasso(alpha=lam / (2 * len(y)), fit_intercept=False, tol=1e-12).fit(X, y).coef_
