"""Drops the rows with gaps and the text, and scores a tuned lasso by an outer cross-validation."""

# %% study
from sklearn.linear_model import LassoCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

print(table.describe())
complete = table.dropna().select_dtypes("number")
X, y = complete.drop(columns="harvest"), complete["harvest"]
model = make_pipeline(StandardScaler(), LassoCV(alphas=[0.1, 1, 10], cv=3))
test_error = -cross_val_score(model, X, y, cv=3, scoring="neg_mean_squared_error").mean()
