"""Plain loops over the test points; returns a list."""

from statistics import fmean


def decompose(fit_predict, datasets, t_test, f_test, noise_sd):
    runs = [list(fit_predict(t, y, t_test)) for t, y in datasets]
    biases, variances = [], []
    for truth, predictions in zip(f_test, zip(*runs)):
        centre = fmean(predictions)
        biases.append((centre - truth) ** 2)
        variances.append(fmean((p - centre) ** 2 for p in predictions))
    return [fmean(biases), fmean(variances), noise_sd * noise_sd]
