"""Centres every column by the mean of the whole table."""

FINDING = "wrong-result"


def standardised_ridge(X_train, y_train, X_test, lam):
    mean, scale = X_train.mean(), column_scales(X_train)
    coef = ridge((X_train - mean) / scale, y_train - y_train.mean(), lam)
    return (X_test - mean) / scale @ coef + y_train.mean()
