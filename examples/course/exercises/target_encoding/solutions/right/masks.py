"""Leaves pandas at once, and returns a list."""


def encode(X, y, folds, weight):
    cities, targets = X["city"].to_numpy(), y.to_numpy()
    codes = {}
    for train, test in folds:
        for row in test:
            same = targets[train][cities[train] == cities[row]]
            codes[row] = (same.sum() + weight * targets[train].mean()) / (len(same) + weight)
    return [codes[row] for row in range(len(X))]
