"""Standardises the powers, and then forms their Gram matrix."""

import numpy as np

FINDING = "normal-equations"


def poly_fit(t, y, degree):
    powers = poly_design(t, degree)[:, 1:]
    mean, sd = powers.mean(axis=0), powers.std(axis=0)
    standard = (powers - mean) / sd
    slopes = np.linalg.solve(standard.T @ standard, standard.T @ (y - y.mean())) / sd
    return np.r_[y.mean() - mean @ slopes, slopes]
