"""scikit-learn's Ridge, told to use the SVD."""

from sklearn.linear_model import Ridge


def ridge(V, y, lam):
    return Ridge(alpha=lam, fit_intercept=False, solver="svd").fit(V, y).coef_
