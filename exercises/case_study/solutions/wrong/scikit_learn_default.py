"""scikit-learn forms the Gram matrix."""

from sklearn.linear_model import Ridge

FINDING = "normal-equations"


def ridge(V, y, lam):
    return Ridge(alpha=lam, fit_intercept=False).fit(V, y).coef_
