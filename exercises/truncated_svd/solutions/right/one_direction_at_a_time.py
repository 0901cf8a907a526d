"""Plain loops over scipy's full SVD; returns a list."""

from scipy.linalg import svd, svdvals


def numerical_rank(A, rtol):
    values = svdvals(A).tolist()
    return sum(1 for value in values if value > rtol * max(values))


def tsvd_solve(A, b, rtol):
    U, s, Vt = svd(A, lapack_driver="gesvd")
    x = [0.0] * A.shape[1]
    for i in range(numerical_rank(A, rtol)):
        weight = sum(u * value for u, value in zip(U[:, i], b)) / s[i]
        x = [old + weight * v for old, v in zip(x, Vt[i])]
    return x
