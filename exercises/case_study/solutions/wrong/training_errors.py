"""Leaves nothing out."""

FINDING = "wrong-result"


def leave_one_out(t, y, lam):
    return held_out_mse(lam, t, y, t, y)
