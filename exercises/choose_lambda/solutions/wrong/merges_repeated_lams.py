"""Keeps the errors in a dict, so that a repeated lambda gets one entry."""

FINDING = "wrong-result"


def choose_lambda(X, y, folds, lams):
    errors = {lam: ridge_cv_error(X, y, folds, lam) for lam in lams}
    lam = min(errors, key=lambda lam: (errors[lam], -lam))
    return lam, ridge(X, y, lam), list(errors.values())
