"""Finds the threshold by bisection, and works with lists."""

import math


def project_l2(v, radius):
    norm = math.hypot(*v)
    return list(v) if norm <= radius else [x * radius / norm for x in v]


def project_l1(v, radius):
    if sum(map(abs, v)) <= radius:
        return v
    low, high = 0.0, max(map(abs, v))
    for _ in range(60):
        theta = (low + high) / 2
        if sum(max(abs(x) - theta, 0) for x in v) > radius:
            low = theta
        else:
            high = theta
    return [math.copysign(max(abs(x) - high, 0), x) for x in v]


def lasso_lam_max(X, y):
    return max(abs(2 * sum(x * target for x, target in zip(column, y))) for column in X.T)
