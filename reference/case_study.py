"""A sensor's drift: ridge on a polynomial of degree 9, chosen by leave-one-out and tested once."""

import numpy as np
from scipy.linalg import solve_triangular

drift = np.loadtxt("drift.csv", delimiter=",", skiprows=1)
t_train, y_train = drift[drift[:, 2] == 0, :2].T
t_test, y_test = drift[drift[:, 2] == 1, :2].T
LAMS = np.logspace(-8, 2, 11)


def vandermonde(t, degree):
    """The matrix whose columns are 1, t, ..., t^degree."""
    return np.vander(t, degree + 1, increasing=True)


def ridge(V, y, lam):
    """Minimise ‖Vc − y‖² + lam·‖c‖² by QR, with the penalty written as more rows of V."""
    Q, R = np.linalg.qr(np.vstack([V, np.sqrt(lam) * np.eye(V.shape[1])]))
    return solve_triangular(R, Q[: len(y)].T @ y)


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        self.coef_ = ridge(vandermonde(t, self.degree), y, self.lam)
        return self

    def predict(self, t):
        return vandermonde(t, self.degree) @ self.coef_


def held_out_mse(lam, t_fit, y_fit, t_held, y_held):
    """The error on held-out points of a polynomial of degree 9."""
    return np.mean((PolyRidge(9, lam).fit(t_fit, y_fit).predict(t_held) - y_held) ** 2)


def leave_one_out(t, y, lam):
    """The mean error of predicting each point from all the others."""
    return np.mean(
        [held_out_mse(lam, t[~one], y[~one], t[one], y[one]) for one in np.eye(len(t), dtype=bool)]
    )


loo_errors = np.array([leave_one_out(t_train, y_train, lam) for lam in LAMS])
best_lam = LAMS[np.argmin(loo_errors)]
test_mse = held_out_mse(best_lam, t_train, y_train, t_test, y_test)

penalty_choice = "c"
jagged_choice = "a"
report_choice = "d"
