"""Leaves nothing out."""

FINDING = "wrong-result"
NEAR_MISS = "Your results are exactly those of scoring each fit on the points that it was fitted to."


def leave_one_out(t, y, lam):
    return held_out_mse(lam, t, y, t, y)
