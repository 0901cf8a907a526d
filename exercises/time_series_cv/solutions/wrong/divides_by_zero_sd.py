"""Gives NaN when a column is constant in a training part."""

import numpy as np

FINDING = "wrong-result"


def standardised_ridge(X_train, y_train, X_test, lam):
    mean, sd = X_train.mean(axis=0), X_train.std(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        Z = (X_train - mean) / sd
        coef = np.linalg.solve(Z.T @ Z + lam * np.eye(len(sd)), Z.T @ (y_train - y_train.mean()))
        return (X_test - mean) / sd @ coef + y_train.mean()
