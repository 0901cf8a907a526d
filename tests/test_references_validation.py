"""The validation references, checked against scikit-learn, pandas, scipy and their statements' examples."""

import runpy
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import argrelmin
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROOT = Path(__file__).resolve().parents[1]
SUNSPOTS = ROOT.parent / "shared" / "data" / "sunspots.csv"
MSE = "neg_mean_squared_error"
LAMS = np.array([30.0, 0.01, 1000.0, 3.0, 0.3])

several_seeds = pytest.mark.parametrize("seed", range(3))


def reference(exercise, function):
    return runpy.run_path(str(ROOT / "reference" / f"{exercise}.py"))[function]


def problem(seed):
    """Columns of unlike means and scales, the first one constant. 43 rows cut into unequal folds."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(43, 8))
    X = (Z + rng.normal(size=8)) * 10 ** rng.uniform(-1, 1, 8)
    X[:, 0] = 3
    return X, 5 + Z @ rng.normal(size=8) + rng.normal(size=43)


def unequal_folds(X):
    return list(KFold(5, shuffle=True, random_state=0).split(X))


def partial_folds(X):
    return list(ShuffleSplit(3, train_size=20, test_size=7, random_state=0).split(X))


def as_lists(folds):
    return [(list(train), list(test)) for train, test in folds]


@pytest.mark.parametrize(("n", "k"), [(2, 2), (7, 3), (12, 4), (9, 9), (43, 5)])
def test_kfold_indices_partition_the_rows_into_the_sizes_of_kfold(n, k):
    folds = as_lists(reference("kfold", "kfold_indices")(n, k, 0))
    assert [len(test) for _, test in folds] == [len(test) for _, test in KFold(k).split(range(n))]
    assert sorted(row for _, test in folds for row in test) == list(range(n))
    assert all(sorted(train + test) == list(range(n)) for train, test in folds)


def test_the_seed_decides_the_shuffle():
    kfold_indices = reference("kfold", "kfold_indices")
    first, again, other = (as_lists(kfold_indices(30, 3, seed)) for seed in (1, 1, 2))
    assert first == again != other


@several_seeds
@pytest.mark.parametrize("make_folds", [unequal_folds, partial_folds])
def test_cv_error_is_the_mean_of_cross_val_score(seed, make_folds):
    X, y = problem(seed)
    folds = make_folds(X)
    error = reference("kfold", "cv_error")(lambda A, b: KNeighborsRegressor().fit(A, b).predict, X, y, folds)
    assert_allclose(error, -cross_val_score(KNeighborsRegressor(), X, y, cv=folds, scoring=MSE).mean())


@several_seeds
@pytest.mark.parametrize("keep", [1, 3, 8])
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:sklearn")
def test_cv_predict_matches_a_pipeline(seed, keep):
    X, y = problem(seed)
    X[np.random.default_rng(seed).random(X.shape) < 0.15] = np.nan
    # The F statistic rises with the squared correlation, so it ranks the columns as we do.
    model = make_pipeline(SimpleImputer(), SelectKBest(f_regression, k=keep), StandardScaler(), Ridge(2.5))
    predictions = reference("fold_preprocessing", "cv_predict")(X, y, unequal_folds(X), 2.5, keep)
    assert_allclose(predictions, cross_val_predict(model, X, y, cv=unequal_folds(X)), rtol=1e-9)


@pytest.mark.parametrize("gap", [0, 1, 4])
@pytest.mark.parametrize("horizon", [1, 5])
def test_rolling_origin_matches_time_series_split_where_the_blocks_fit(gap, horizon):
    n = 6 + gap + 3 * horizon
    expected = TimeSeriesSplit(3, test_size=horizon, gap=gap).split(range(n))
    assert as_lists(reference("time_series_cv", "rolling_origin")(n, 6, horizon, gap)) == as_lists(expected)


@pytest.mark.parametrize(("lags", "window"), [(1, 1), (2, 5), (5, 2), (42, 42)])
def test_lag_features_match_pandas(lags, window):
    _, y = problem(0)
    series = pd.Series(y)
    expected = [series.shift(lag) for lag in range(1, lags + 1)]
    expected.append(series.rolling(window, closed="left").mean())
    assert_allclose(reference("time_series_cv", "lag_features")(y, lags, window), np.column_stack(expected))


def pipeline_backtest(X, y, splitter, lam):
    predictions = np.full(len(y), np.nan)
    for train, test in splitter.split(X):
        model = make_pipeline(StandardScaler(), Ridge(lam)).fit(X[train], y[train])
        predictions[test] = model.predict(X[test])
    return predictions


@several_seeds
@pytest.mark.parametrize("gap", [0, 3])
def test_backtest_matches_a_pipeline(seed, gap):
    X, y = problem(seed)
    expected = pipeline_backtest(X, y, TimeSeriesSplit(4, test_size=7, gap=gap), 0.7)
    assert_allclose(reference("time_series_cv", "backtest")(X, y, 15 - gap, 7, 0.7, gap), expected, rtol=1e-9)


@pytest.mark.skipif(not SUNSPOTS.is_file(), reason="the sunspot series is not in ../shared/data")
def test_backtest_forecasts_sunspots_like_a_pipeline_and_beats_last_years_value():
    series = pd.read_csv(SUNSPOTS).iloc[:, -1].to_numpy(dtype=float)
    X, y = reference("time_series_cv", "lag_features")(series, 9, 11)[11:], series[11:]
    predictions = reference("time_series_cv", "backtest")(X, y, len(y) - 200, 20, 1.0)
    assert_allclose(predictions, pipeline_backtest(X, y, TimeSeriesSplit(10, test_size=20), 1.0), rtol=1e-9)
    assert np.nanmean((y - predictions) ** 2) < np.mean(np.diff(y)[-200:] ** 2)


def test_lambda_grid_steps_through_the_decades():
    assert_allclose(reference("choose_lambda", "lambda_grid")(0.02, 200, 5), [0.02, 0.2, 2, 20, 200])


@several_seeds
@pytest.mark.parametrize("make_folds", [unequal_folds, partial_folds])
def test_choose_lambda_matches_grid_search(seed, make_folds):
    X, y = problem(seed)
    folds = make_folds(X)
    search = GridSearchCV(Ridge(fit_intercept=False), {"alpha": LAMS}, cv=folds, scoring=MSE).fit(X, y)
    lam, coef, errors = reference("choose_lambda", "choose_lambda")(X, y, folds, LAMS)
    assert lam == search.best_params_["alpha"]
    assert_allclose(coef, search.best_estimator_.coef_, rtol=1e-8)
    assert_allclose(errors, -search.cv_results_["mean_test_score"], rtol=1e-8)


@pytest.mark.parametrize(
    ("least_at", "max_rounds", "expected"),
    [(10, 5, 10), (1e-9, 1, 1), (1e-9, 3, 1e-4), (1e9, 2, 1e4), (90, 5, 100), (0.9, 5, 1)],
)
def test_search_lambda_widens_towards_the_minimum(least_at, max_rounds, expected):
    search_lambda = reference("choose_lambda", "search_lambda")
    assert_allclose(search_lambda(lambda lam: np.log(lam / least_at) ** 2, 1, 100, 3, max_rounds), expected)


def test_review_curve_agrees_with_scipy_on_every_order_of_five_errors():
    review_curve = reference("final_evaluation", "review_curve")
    for errors in permutations(range(5)):
        warnings = review_curve(np.array(errors, dtype=float))
        assert ("edge" in warnings) == (0 in (errors[0], errors[-1]))
        assert ("jagged" in warnings) == (len(argrelmin(np.array([9, *errors, 9]))[0]) > 1)


@several_seeds
def test_final_evaluation_matches_grid_search_over_a_pipeline(seed):
    X, y = problem(seed)
    test = np.random.default_rng(seed).permutation(len(y))[:9]
    model = make_pipeline(StandardScaler(), Ridge())
    search = GridSearchCV(model, {"ridge__alpha": LAMS}, cv=KFold(4), scoring=MSE)
    search.fit(np.delete(X, test, axis=0), np.delete(y, test))
    test_mse = mean_squared_error(y[test], search.predict(X[test]))
    expected = search.best_params_["ridge__alpha"], -search.best_score_, test_mse
    assert_allclose(reference("final_evaluation", "final_evaluation")(X, y, test, 4, LAMS), expected, 1e-9)


def test_a_tie_goes_to_the_largest_lambda():
    X, y = np.zeros((43, 2)), problem(0)[1]
    assert reference("choose_lambda", "choose_lambda")(X, y, unequal_folds(X), LAMS)[0] == 1000
    assert reference("final_evaluation", "final_evaluation")(X, y, np.arange(5), 3, LAMS)[0] == 1000


@pytest.mark.parametrize(
    ("exercise", "function", "calls"),
    [
        ("kfold", "kfold_indices", [(5, 1, 0), (5, 6, 0)]),
        ("time_series_cv", "rolling_origin", [(9, 0, 2), (9, 3, 0), (9, 3, 2, -1), (9, 6, 2, 3)]),
        ("choose_lambda", "lambda_grid", [(0, 1, 3), (-2, -1, 3), (1, 1, 3), (2, 1, 3), (1, 2, 1)]),
    ],
)
def test_impossible_arguments_are_refused(exercise, function, calls):
    for arguments in calls:
        with pytest.raises(ValueError):
            reference(exercise, function)(*arguments)


def test_worked_example_of_kfold():
    y, folds = np.array([1.0, 3, 4, 9, 7]), [([1, 3], [0, 2, 4]), ([0, 2, 4], [1, 3])]
    assert reference("kfold", "cv_error")(lambda A, b: lambda rows: b.mean(), y[:, None], y, folds) == 11.5


def test_worked_example_of_fold_preprocessing():
    X, y = np.array([[1, 3, np.nan, 5, 7, 10, np.nan]]).T, np.array([2.0, 4, 5, 6, 8, 0, 0])
    predictions = reference("fold_preprocessing", "cv_predict")(X, y, [(range(5), [5, 6])], 5, 1)
    assert_allclose(predictions[5:], [8, 5])


def test_worked_examples_of_time_series_cv():
    splits = as_lists(reference("time_series_cv", "rolling_origin")(10, 4, 2, 1))
    assert splits == as_lists([(range(4), [5, 6]), (range(6), [7, 8]), (range(8), [9])])
    features = reference("time_series_cv", "lag_features")(np.array([3.0, 5, 4, 9, 6]), 2, 3)
    assert_array_equal(features[2:], [[5, 3, np.nan], [4, 5, 4], [9, 4, 6]])


def test_worked_example_of_choose_lambda():
    X, y, folds = np.ones((4, 1)), np.array([1.0, 1, 3, 3]), [([2, 3], [0, 1]), ([0, 1], [2, 3])]
    lam, coef, errors = reference("choose_lambda", "choose_lambda")(X, y, folds, [0.1, 1, 10])
    assert_allclose([lam, *coef, *errors], [1, 1.6, 3.82, 3.22, 4.14], atol=0.005)
