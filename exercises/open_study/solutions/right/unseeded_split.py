"""Fills the gaps with pandas, after a split that has no seed."""

# %% study
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

X, y = pd.get_dummies(table.drop(columns="harvest"), dtype=float), table["harvest"]
X_train, X_test, y_train, y_test = train_test_split(X, y)
means = X_train.mean()
X_train, X_test = X_train.fillna(means), X_test.fillna(means)
model = RidgeCV(np.logspace(-2, 3, 6)).fit(X_train, y_train)
test_error = mean_squared_error(y_test, model.predict(X_test))
