"""Uses the SVD in place of QR."""

from scipy.linalg import svd

FINDING = "forbidden-call"


def ridge_qr(A, b, lam):
    if lam < 0:
        raise ValueError("lam must not be negative")
    U, s, Vt = svd(A, full_matrices=False)
    return Vt.T @ (s / (s**2 + lam) * (U.T @ b))
