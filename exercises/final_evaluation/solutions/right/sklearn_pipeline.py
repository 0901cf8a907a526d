"""scikit-learn's folds, scaler and ridge; the warnings come as a list."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler


def review_curve(errors):
    curve = pd.Series(errors)
    dips = ~(curve.shift(1) < curve) & ~(curve.shift(-1) < curve)
    found = {"edge": curve.idxmin() in (0, len(curve) - 1), "jagged": dips.sum() > 1}
    return [warning for warning, applies in found.items() if applies]


def scores(X_train, y_train, X_test, y_test, lams):
    scaler = StandardScaler().fit(X_train)
    # With a copy of y for each penalty, one call fits them all.
    model = Ridge(alpha=np.array(lams)).fit(scaler.transform(X_train), np.tile(y_train[:, None], len(lams)))
    predictions = model.predict(scaler.transform(X_test)).reshape(len(y_test), len(lams))
    return np.mean((predictions - y_test[:, None]) ** 2, axis=0)


def final_evaluation(X, y, test, k, lams):
    A, b = np.delete(X, test, axis=0), np.delete(y, test)
    errors = np.mean([scores(A[fit], b[fit], A[out], b[out], lams) for fit, out in KFold(k).split(A)], axis=0)
    lam = np.max(np.asarray(lams)[errors == errors.min()])
    return lam, errors.min(), scores(A, b, X[test], y[test], [lam])[0]
