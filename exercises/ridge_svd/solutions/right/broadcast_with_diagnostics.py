"""scipy's full SVD and one broadcast product; lstsq and a Gram matrix serve only a printed comparison."""

import numpy as np
from scipy.linalg import svd


def filter_factors(s, lam):
    return s / np.where(s == 0, 1, s * s + lam)


def ridge_path(A, b, lams):
    U, s, Vt = svd(A, lapack_driver="gesvd")
    k = len(s)
    path = (s * (b @ U[:, :k]) / np.add.outer(lams, s**2)) @ Vt[:k]
    direct = np.linalg.lstsq(A.T @ A + lams[0] * np.eye(A.shape[1]), A.T @ b)[0]
    print("distance from the normal equations:", np.linalg.norm(path[0] - direct))
    return path
