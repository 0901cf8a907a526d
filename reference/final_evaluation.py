"""Choose on one part of the data, then measure once on a part that played no role in the choice."""

import numpy as np


def review_curve(errors):
    """The reasons, if any, to distrust the minimum of a CV curve."""
    # Infinity beyond both ends lets an end be compared with its one neighbour.
    padded = np.concatenate([[np.inf], errors, [np.inf]])
    dips = (padded[1:-1] < padded[:-2]) & (padded[1:-1] < padded[2:])
    warnings = set()
    if np.argmin(errors) in (0, len(errors) - 1):
        warnings.add("edge")
    if dips.sum() > 1:
        warnings.add("jagged")
    return warnings


def ridge(A, b, lam):
    """Minimise ‖Ax − b‖² + lam·‖x‖², with the penalty written as more rows of A."""
    n = A.shape[1]
    stacked = np.vstack([A, np.sqrt(lam) * np.eye(n)])
    return np.linalg.lstsq(stacked, np.concatenate([b, np.zeros(n)]), rcond=None)[0]


def column_scales(X):
    """The standard deviation of each column, or 1 where it is constant."""
    sd = X.std(axis=0)
    return np.where(sd == 0, 1.0, sd)


def standardised_ridge(X_train, y_train, X_test, lam):
    """Predictions for X_test. Means, scales and coefficients all come from the training rows."""
    mean, scale = X_train.mean(axis=0), column_scales(X_train)
    coef = ridge((X_train - mean) / scale, y_train - y_train.mean(), lam)
    return (X_test - mean) / scale @ coef + y_train.mean()


def held_out_mse(X, y, train, test, lam):
    """The mean squared error on the rows `test` of a model fitted to the rows `train`."""
    return float(np.mean((y[test] - standardised_ridge(X[train], y[train], X[test], lam)) ** 2))


def block_cv_error(X, y, rows, k, lam):
    """The CV error over k consecutive blocks of `rows`."""
    blocks = np.array_split(rows, k)
    return float(np.mean([held_out_mse(X, y, np.setdiff1d(rows, block), block, lam) for block in blocks]))


def best_index(lams, errors):
    """Where the error is least. A tie goes to the largest lambda, which is the simplest model."""
    return min(range(len(lams)), key=lambda i: (errors[i], -lams[i]))


def final_evaluation(X, y, test, k, lams):
    """The lambda chosen without the rows `test`, its CV error, and the refitted model's test error."""
    rest = np.setdiff1d(np.arange(len(y)), test)
    errors = [block_cv_error(X, y, rest, k, lam) for lam in lams]
    best = best_index(lams, errors)
    return float(lams[best]), errors[best], held_out_mse(X, y, rest, test, lams[best])
