"""Lists and loops, with the warnings from a generator; the test error of every lambda is only printed."""

from statistics import fmean


def review_curve(errors):
    errors = list(errors)
    if min(errors) in (errors[0], errors[-1]):
        yield "edge"
    if sum(error == min(errors[max(i - 1, 0) : i + 2]) for i, error in enumerate(errors)) > 1:
        yield "jagged"


def final_evaluation(X, y, test, k, lams):
    rest = [row for row in range(len(y)) if row not in test]
    size, extra = divmod(len(rest), k)
    cuts = [block * size + min(block, extra) for block in range(k + 1)]
    folds = [(rest[:start] + rest[stop:], rest[start:stop]) for start, stop in zip(cuts, cuts[1:])]
    errors = {lam: fmean(held_out_mse(X, y, train, block, lam) for train, block in folds) for lam in lams}
    print("test errors:", [held_out_mse(X, y, rest, test, lam) for lam in lams])
    lam = min(sorted(lams, reverse=True), key=errors.get)
    return [lam, errors[lam], held_out_mse(X, y, rest, test, lam)]
