"""Fits well in poly_fit, but solves blocks of one Gram matrix in error_curves."""

import numpy as np

FINDING = "normal-equations"


def error_curves(t_train, y_train, t_test, y_test, degrees):
    train, test = (poly_design(t, max(degrees)) for t in (t_train, t_test))
    products, moments = train.T @ train, train.T @ y_train
    fits = [np.linalg.solve(products[:k, :k], moments[:k]) for k in degrees + 1]
    return [
        [np.mean((design[:, : len(coef)] @ coef - y) ** 2) for coef in fits]
        for design, y in ((train, y_train), (test, y_test))
    ]
