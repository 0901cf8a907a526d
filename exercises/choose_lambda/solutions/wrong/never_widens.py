"""Trusts a minimum at the edge of the first grid."""

FINDING = "wrong-result"
NEAR_MISS = (
    "Your results are exactly those of stopping after the first round, even when the best value is at an "
    "end of the grid."
)


def search_lambda(cv_error, lo, hi, num, max_rounds=5):
    return min(lambda_grid(lo, hi, num), key=cv_error)
