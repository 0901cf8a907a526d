"""Sweeps backwards over the Gram matrix; scikit-learn serves only a printed comparison."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso


def lasso(X, y, lam):
    gram, pull = X.T @ X, X.T @ y
    beta = np.zeros(X.shape[1])
    for _ in range(200):
        for j in np.flatnonzero(np.diag(gram))[::-1]:
            beta[j] = 0
            beta[j] = soft_threshold(pull[j] - gram[j] @ beta, lam / 2) / gram[j, j]
    if lam > 0:
        theirs = Lasso(alpha=lam / (2 * len(y)), fit_intercept=False).fit(X, y).coef_
        print("distance from scikit-learn:", np.max(np.abs(beta - theirs)))
    return pd.Series(beta)
