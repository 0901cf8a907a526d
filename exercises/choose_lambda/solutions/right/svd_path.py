"""One SVD per fold serves every lambda; the error over all rows is only printed."""

import numpy as np


def svd_path(A, b, lams):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return s / (s**2 + lams[:, None]) * (U.T @ b) @ Vt


def choose_lambda(X, y, folds, lams):
    lams = np.asarray(lams, dtype=float)
    residuals = [svd_path(X[train], y[train], lams) @ X[test].T - y[test] for train, test in folds]
    errors = np.mean([np.mean(r**2, axis=1) for r in residuals], axis=0)
    coefs = svd_path(X, y, lams)
    print("training errors:", np.mean((coefs @ X.T - y) ** 2, axis=1))
    best = np.lexsort((-lams, errors))[0]
    return lams[best], coefs[best], errors
