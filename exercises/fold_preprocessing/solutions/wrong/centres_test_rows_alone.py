"""Centres the test rows with their own means, so that they influence one another."""

FINDING = "leak"


def standardised_ridge(X_train, y_train, X_test, lam):
    scale = column_scales(X_train)
    coef = ridge((X_train - X_train.mean(axis=0)) / scale, y_train - y_train.mean(), lam)
    return (X_test - X_test.mean(axis=0)) / scale @ coef + y_train.mean()
