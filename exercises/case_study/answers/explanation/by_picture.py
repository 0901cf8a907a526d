import matplotlib.pyplot as plt

grid = np.linspace(t_train.min(), t_train.max(), 200)
plt.figure(figsize=(6, 3))
plt.plot(t_train, y_train, "k.")
for lam in (1e-8, 1e-2):
    plt.plot(grid, PolyRidge(9, lam).fit(t_train, y_train).predict(grid), label=f"lam = {lam:g}")
plt.legend()
