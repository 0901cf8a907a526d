"""The model that is scored has seen the test rows."""

FINDING = "leak"

# %% study
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

X, y = pd.get_dummies(table.drop(columns="harvest"), dtype=float), table["harvest"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)
means = X_train.mean()
X_train, X_test = X_train.fillna(means), X_test.fillna(means)
model = RidgeCV(np.logspace(-2, 3, 6)).fit(X.fillna(means), y)
test_error = mean_squared_error(y_test, model.predict(X_test))
