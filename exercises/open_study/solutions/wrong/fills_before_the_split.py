"""The gaps get the means of all rows."""

FINDING = "leak"

# %% study
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

X, y = pd.get_dummies(table.drop(columns="harvest"), dtype=float), table["harvest"]
X = X.fillna(X.mean())
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)
model = RidgeCV(np.logspace(-2, 3, 6)).fit(X_train, y_train)
test_error = mean_squared_error(y_test, model.predict(X_test))
