"""Ridge by hand. A validation part chooses, and a third part is scored."""

# %% study
X = pd.get_dummies(table.drop(columns="harvest")).to_numpy(float)
y = table["harvest"].to_numpy()
train, validation, test = np.split(np.random.default_rng(3).permutation(len(y)), [240, 320])


def held_out_mse(fitted, scored, lam):
    filled = np.where(np.isnan(X), np.nanmean(X[fitted], axis=0), X)
    Z = (filled - filled[fitted].mean(axis=0)) / filled[fitted].std(axis=0)
    A, level = Z[fitted], y[fitted].mean()
    coef = np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ (y[fitted] - level))
    return np.mean((Z[scored] @ coef + level - y[scored]) ** 2)


best = min(np.logspace(-2, 3, 6), key=lambda lam: held_out_mse(train, validation, lam))
test_error = held_out_mse(np.r_[train, validation], test, best)
