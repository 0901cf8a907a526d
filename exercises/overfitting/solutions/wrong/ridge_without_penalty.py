"""Fits with scikit-learn's Ridge, whose default solver forms the Gram matrix."""

from sklearn.linear_model import Ridge

FINDING = "normal-equations"


def poly_fit(t, y, degree):
    return Ridge(alpha=0, fit_intercept=False).fit(poly_design(t, degree), y).coef_
