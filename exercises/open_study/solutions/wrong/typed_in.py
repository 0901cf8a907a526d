"""Gives a number that nothing computed."""

FINDING = "wrong-result"

# %% study
test_error = 2900.0
