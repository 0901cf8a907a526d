"""Predicts all rows and scores the test rows only; the variance of all of y is only printed."""


def cv_error(fit, X, y, folds):
    total = 0.0
    for train, test in folds:
        residuals = y - fit(X[train], y[train])(X)
        total += residuals[test] @ residuals[test] / len(test)
    print("CV error", total / len(folds), "against a variance of", y.var())
    return total / len(folds)
