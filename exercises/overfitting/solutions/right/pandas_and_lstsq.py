"""Tables from pandas, lstsq for the fit and scikit-learn for the score."""

import numpy as np
import pandas as pd
from sklearn.metrics import mean_squared_error


def poly_design(t, degree):
    return pd.DataFrame({power: t**power for power in range(degree + 1)})


def poly_fit(t, y, degree):
    return pd.Series(np.linalg.lstsq(poly_design(t, degree), y)[0])


def error_curves(t_train, y_train, t_test, y_test, degrees):
    rows = []
    for degree in degrees:
        coef = poly_fit(t_train, y_train, degree)
        train = mean_squared_error(y_train, poly_design(t_train, degree) @ coef)
        test = mean_squared_error(y_test, poly_design(t_test, degree) @ coef)
        rows.append({"train": train, "test": test})
    table = pd.DataFrame(rows, index=list(degrees))
    return table["train"], table["test"]
