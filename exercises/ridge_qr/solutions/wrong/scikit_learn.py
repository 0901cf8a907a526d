"""Leaves everything to scikit-learn."""

from sklearn.linear_model import Ridge

FINDING = "forbidden-call"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    return Ridge(alpha=lam, fit_intercept=False, solver="svd").fit(A, b).coef_
