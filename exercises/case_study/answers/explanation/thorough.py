import matplotlib.pyplot as plt

fits = [PolyRidge(9, lam).fit(t_train, y_train) for lam in LAMS]
plt.figure(figsize=(6, 3))
plt.loglog(LAMS, [np.mean((fit.predict(t_train) - y_train) ** 2) for fit in fits], "o-", label="train")
plt.loglog(LAMS, loo_errors, "s-", label="leave-one-out")
plt.xlabel("lam")
plt.legend()
