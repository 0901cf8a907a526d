"""A fair error, of a model that has learned nothing."""

FINDING = "wrong-result"

# %% study
test_error = np.mean((table["harvest"][300:] - table["harvest"][:300].mean()) ** 2)
