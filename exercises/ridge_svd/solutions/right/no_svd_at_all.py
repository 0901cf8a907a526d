"""A stacked QR for each lambda, which stays within the budget of at most one SVD."""

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular


def ridge_path(A, b, lams):
    m, n = A.shape
    rows = []
    for lam in lams:
        Q, R = np.linalg.qr(np.vstack([A, np.sqrt(lam) * np.eye(n)]))
        rows.append(solve_triangular(R, Q[:m].T @ b))
    return pd.DataFrame(rows, index=list(lams))
