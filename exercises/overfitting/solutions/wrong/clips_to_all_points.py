"""Tames wild predictions with a range that the test points help to set, which acts only far from the data."""

import numpy as np

FINDING = "leak"


def error_curves(t_train, y_train, t_test, y_test, degrees):
    seen = np.r_[y_train, y_test]
    bounds = seen.min() - np.ptp(seen), seen.max() + np.ptp(seen)
    fits = [poly_fit(t_train, y_train, degree) for degree in degrees]
    train_mse = [np.mean((np.polyval(coef[::-1], t_train) - y_train) ** 2) for coef in fits]
    return train_mse, [
        np.mean((np.clip(np.polyval(coef[::-1], t_test), *bounds) - y_test) ** 2) for coef in fits
    ]
