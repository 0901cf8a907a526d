"""Overlooks a column that points away from y."""

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of overlooking a column that points away from y."


def lasso_lam_max(X, y):
    return 2 * abs((X.T @ y).max())
