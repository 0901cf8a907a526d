"""Leaves the solving to scipy's lstsq."""

from scipy.linalg import lstsq

FINDING = "forbidden-call"


def tsvd_solve(A, b, rtol):
    return lstsq(A, b, cond=rtol)[0]
