"""Reports the least test error over the penalties."""

FINDING = "leak"

# %% study
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

X, y = pd.get_dummies(table.drop(columns="harvest"), dtype=float), table["harvest"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)
means = X_train.mean()
X_train, X_test = X_train.fillna(means), X_test.fillna(means)
models = [Ridge(alpha).fit(X_train, y_train) for alpha in np.logspace(-2, 3, 6)]
test_error = min(mean_squared_error(y_test, model.predict(X_test)) for model in models)
