"""A scikit-learn estimator that keeps its errors in a table, and its attributes as pandas objects."""

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import mean_squared_error


class Selector(BaseEstimator):
    def __init__(self, fitters, lams):
        self.fitters, self.lams = fitters, lams

    def fit(self, X, y, folds):
        table = pd.DataFrame(0.0, range(len(self.lams)), list(self.fitters))
        for train, test in folds:
            for name, fitter in self.fitters.items():
                fits = [fitter(X[train], y[train], lam) for lam in self.lams]
                table[name] += [mean_squared_error(y[test], X[test] @ coef) / len(folds) for coef in fits]
        self.errors_ = {name: table[name] for name in table}
        at, self.name_ = table.stack().idxmin()
        self.lam_ = self.lams[at]
        self.coef_ = pd.Series(self.fitters[self.name_](X, y, self.lam_))
        return self

    def predict(self, X):
        return X @ self.coef_.to_numpy()
