"""Solves by lstsq, predicts by Horner's rule, and answers with lists and capitals."""

import numpy as np


class PolyRidge:
    def __init__(self, degree, lam):
        self._size, self._root = degree + 1, lam**0.5

    def fit(self, t, y):
        rows = [[x**power for power in range(self._size)] for x in t]
        stacked = np.vstack([rows, self._root * np.eye(self._size)])
        self.coef_ = np.linalg.lstsq(stacked, np.pad(y, (0, self._size)), rcond=None)[0].tolist()
        return self

    def predict(self, t):
        return [np.polyval(self.coef_[::-1], x) for x in t]


def refitted(lam, t, y):
    return PolyRidge(9, lam).fit(t, y)


loo_errors = []
for lam in LAMS:
    models = [refitted(lam, np.delete(t_train, i), np.delete(y_train, i)) for i in range(30)]
    loo_errors.append(sum((m.predict([t])[0] - y) ** 2 for m, t, y in zip(models, t_train, y_train)) / 30)
best_lam = float(min(zip(loo_errors, LAMS))[1])
test_mse = float(np.mean((y_test - refitted(best_lam, t_train, y_train).predict(t_test)) ** 2))
penalty_choice, jagged_choice, report_choice = "C", "A", "D"
