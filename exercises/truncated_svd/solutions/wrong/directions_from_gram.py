"""Solves along the Gram matrix's eigenvectors."""

import numpy as np

FINDING = "normal-equations"


def tsvd_solve(A, b, rtol):
    eigenvalues, V = np.linalg.eigh(A.T @ A)
    kept = eigenvalues > rtol**2 * eigenvalues.max()
    return V[:, kept] @ (V[:, kept].T @ (A.T @ b) / eigenvalues[kept])
