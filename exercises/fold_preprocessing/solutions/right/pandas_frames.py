"""Data frames throughout, and a Series returned; the means of all rows are only printed."""

import numpy as np
import pandas as pd


def cv_predict(X, y, folds, lam, keep):
    table, target = pd.DataFrame(X), pd.Series(y)
    print("column means:", table.mean().to_numpy())
    parts = []
    for train, test in folds:
        filled = table.fillna(table.iloc[train].mean())
        known, level = filled.iloc[train], target.iloc[train].mean()
        Z = (filled - known.mean()) / known.std(ddof=0).replace(0, 1)
        moments = Z.iloc[train].T @ (target.iloc[train] - level)
        columns = moments.abs().nlargest(keep).index
        A = Z.iloc[train][columns]
        coef = np.linalg.solve(A.T @ A + lam * np.eye(keep), moments[columns])
        parts.append(Z.iloc[test][columns] @ coef + level)
    return pd.concat(parts).sort_index()
