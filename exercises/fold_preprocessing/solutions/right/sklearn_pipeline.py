"""A scikit-learn pipeline, refitted in each fold."""

import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def cv_predict(X, y, folds, lam, keep):
    predictions = np.zeros(len(y))
    for train, test in folds:
        model = make_pipeline(
            SimpleImputer(), SelectKBest(f_regression, k=keep), StandardScaler(), Ridge(alpha=lam)
        )
        predictions[test] = model.fit(X[train], y[train]).predict(X[test])
    return predictions
