"""Overlooks a column that points away from y."""

FINDING = "wrong-result"


def lasso_lam_max(X, y):
    return 2 * abs((X.T @ y).max())
