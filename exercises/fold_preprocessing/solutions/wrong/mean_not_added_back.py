"""Predicts the centred y."""

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of leaving the training mean of y out of the predictions."


def standardised_ridge(X_train, y_train, X_test, lam):
    mean, scale = X_train.mean(axis=0), column_scales(X_train)
    return (X_test - mean) / scale @ ridge((X_train - mean) / scale, y_train - y_train.mean(), lam)
