"""100 sweeps over plain lists, with a running residual."""


def soft_threshold(z, t):
    if getattr(z, "ndim", 0):
        return [soft_threshold(entry, t) for entry in z]
    return z - t if z > t else z + t if z < -t else 0.0


def lasso(X, y, lam):
    columns, residual = X.T.tolist(), y.tolist()
    beta = [0.0] * len(columns)
    for _ in range(100):
        for j, column in enumerate(columns):
            size = sum(x * x for x in column)
            if size:
                pull = sum(x * r for x, r in zip(column, residual)) + size * beta[j]
                new = soft_threshold(pull, lam / 2) / size
                residual = [r - x * (new - beta[j]) for x, r in zip(column, residual)]
                beta[j] = new
    return beta
