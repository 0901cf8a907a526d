"""The line of a leak, and of a NaN. In each sample, `# !` ends the line to mark and `# +` one to show as well."""

import inspect
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from numgrade import probes
from numgrade.checks.nonfinite import first_nonfinite
from numgrade.checks.plain_functions import as_function
from numgrade.checks.plan import Check, Plan
from numgrade.grading.unit import grade_work
from numgrade.instrument.origins import NonFinite
from numgrade.model.findings import CheckFailed
from numgrade.model.limits import Limits
from numgrade.model.work import Cell, Interface, Work
from numgrade.render.plain_text import describe

RNG = np.random.default_rng(3)
X, Y = RNG.normal(size=(12, 2)), RNG.normal(size=12)
X[[1, 6, 10], 0] = np.nan
FOLDS = [(np.setdiff1d(range(11), test), test) for test in np.arange(12).reshape(3, 4)]
TRAINING = probes.training_rows(FOLDS, 12)


def finding_of(probe, *args, **options):
    with pytest.raises(CheckFailed) as failed:
        probe(*args, **options)
    assert failed.value.finding.code == "leak"
    return failed.value.finding


def leak_in_folds(function):
    may_depend = {"X": probes.with_own_row(TRAINING), "y": TRAINING}
    return finding_of(probes.assert_no_leak, function, {"X": X, "y": Y, "folds": FOLDS}, may_depend)


def assert_marks(finding, function):
    assert finding.place.text.endswith("# !")
    further = {line.strip() for line in inspect.getsource(function).splitlines() if line.endswith("# +")}
    assert further <= {place.text for place in finding.also}


def fit_predict(X_old, y_old, X_new):
    means = np.nanmean(X_old, axis=0)
    A, B = np.nan_to_num(X_old - means), np.nan_to_num(X_new - means)
    w = np.linalg.solve(A.T @ A + np.eye(2), A.T @ y_old)
    return B @ w + y_old.mean()


def out_of_fold(X, y, folds):
    return np.concatenate([fit_predict(X[train], y[train], X[test]) for train, test in folds])


def scales_first(X, y, folds):
    Z = X + 1
    sd = np.nanstd(Z, axis=0)  # !
    return out_of_fold(Z / sd, y, folds)


def leaks_twice(X, y, folds):
    low = np.nanmean(X)  # !
    high = np.nanstd(X)
    return out_of_fold(X, y, folds) + low + high


def fits_an_imputer(X, y, folds):
    imputer = SimpleImputer()
    imputer.fit(X)  # !
    return out_of_fold(imputer.transform(X), y, folds)


def fills_a_frame(X, y, folds):
    frame = pd.DataFrame(X.copy())
    frame.fillna(frame.median(), inplace=True)  # !
    return out_of_fold(frame.to_numpy(), y, folds)


def fills_from_the_row_above(X, y, folds):
    filled = pd.DataFrame(X).ffill().to_numpy()  # !
    return out_of_fold(filled, y, folds)


class Scaler:
    def fit(self, X):
        self.scale = np.nanstd(X, axis=0)

    def transform(self, X):
        return X / self.scale


def fits_its_own_class(X, y, folds):
    scaler = Scaler()
    scaler.fit(X)  # !
    return out_of_fold(scaler.transform(X), y, folds)


def gives_a_right_helper_wrong_rows(X, y, folds):
    predictions = np.empty(12)
    for _, test in folds:
        train = np.setdiff1d(range(12), test)  # !
        predictions[test] = fit_predict(X[train], y[train], X[test])
    return predictions


def selects_too_many_rows(X, y, folds):
    predictions = np.empty(12)
    for _, test in folds:
        outside = ~np.isin(np.arange(12), test)  # !
        X_train, y_train = X[outside], y[outside]
        predictions[test] = np.nanmean(X_train) + y_train.mean()  # +
    return predictions


def has_a_wrong_helper(X, y, folds):
    def predict(X_train, y_train, X_test):
        shift = np.nanmean(X_test)  # !
        return fit_predict(X_train, y_train, X_test - shift)

    return np.concatenate([predict(X[train], y[train], X[test]) for train, test in folds])


def scales_the_test_part_by_itself(X, y, folds):
    predictions = np.empty(12)
    for train, test in folds:
        X_test = X[test]
        X_train = X[train]
        Z_test = X_test / np.nanstd(X_test, axis=0)  # !
        predictions[test] = fit_predict(X_train, y[train], Z_test)
    return predictions


def fills_each_part_by_a_helper(X, y, folds):
    def filled(part):
        return np.where(np.isnan(part), np.nanmean(part), part)  # +

    predictions = np.empty(12)
    for train, test in folds:
        X_train, X_test = X[train], X[test]
        X_train = filled(X_train)
        X_test = filled(X_test)  # !
        predictions[test] = fit_predict(X_train, y[train], X_test)
    return predictions


def adds_up_by_hand(X, y, folds):
    total = 0
    for value in y:
        total += value  # !
    return out_of_fold(X, y, folds) + total / 12


def leaks_in_a_comprehension(X, y, folds):
    scales = [np.nanstd(column) for column in X.T]  # !
    return out_of_fold(X / scales, y, folds)


@pytest.mark.parametrize(
    "function",
    [
        scales_first,
        leaks_twice,
        fits_an_imputer,
        fills_a_frame,
        fills_from_the_row_above,
        fits_its_own_class,
        gives_a_right_helper_wrong_rows,
        selects_too_many_rows,
        has_a_wrong_helper,
        scales_the_test_part_by_itself,
        fills_each_part_by_a_helper,
        adds_up_by_hand,
        leaks_in_a_comprehension,
    ],
)
def test_a_leak_across_folds(function):
    assert_marks(leak_in_folds(function), function)


def test_the_value_and_the_rows_are_named():
    text = describe(leak_in_folds(leaks_twice), {})
    marked, value = (line.strip() for line in text.splitlines()[1:3])
    assert marked.startswith("> low = ")
    assert value == "`low` is computed from rows 1–3, 11 of X, which fold 1 holds out."
    assert "`self.scale` in fit" in str(leak_in_folds(fits_its_own_class).details[0])


def wraps_around(y):
    values = np.asarray(y, float)
    return np.array([values[t - 1] for t in range(len(y))])  # !


def fills_backwards(y):
    lagged = pd.Series(y).shift(2)
    return lagged.bfill().to_numpy()  # !


def averages_today_too(y):
    series = pd.Series(y)
    return series.rolling(2).mean().to_numpy()  # !


def misreads_a_running_sum(y):
    sums = np.cumsum(y)  # !
    means = np.zeros(len(y))
    means[2:] = (sums[2:] - sums[:-2]) / 2
    return means


@pytest.mark.parametrize(
    "function", [wraps_around, fills_backwards, averages_today_too, misreads_a_running_sum]
)
def test_a_leak_from_the_future(function):
    finding = finding_of(
        probes.assert_no_leak, function, {"y": Y}, {"y": probes.earlier_rows(12)}, timeline=True
    )
    assert_marks(finding, function)


def forecast_splits(gap=0):
    return [(np.arange(t - gap), np.array([t])) for t in range(3, 12)]


def forgets_the_gap(y):
    forecasts = np.zeros(len(y))
    for train, test in forecast_splits():  # !
        forecasts[test] = y[train].mean()  # +
    return forecasts


def ignores_its_training_part(y):
    forecasts = np.zeros(len(y))
    for _, test in forecast_splits(gap=2):
        forecasts[test] = y[: test[0]].mean()  # !
    return forecasts


@pytest.mark.parametrize("function", [forgets_the_gap, ignores_its_training_part])
def test_the_loop_answers_only_for_the_training_parts_that_it_hands_out(function):
    may_depend = {"y": np.tri(12, k=-3, dtype=bool)}
    assert_marks(finding_of(probes.assert_no_leak, function, {"y": Y}, may_depend, timeline=True), function)


def errors_on_test_rows(y):
    return [np.mean((y[8:] - level) ** 2) for level in (-9, 0, 9)]


def chooses_by_argmin(y):
    errors = errors_on_test_rows(y)  # +
    best = np.argmin(errors)  # !
    return best, errors[best]


def chooses_by_sorting(y):
    table = list(zip(errors_on_test_rows(y), range(3)))
    table.sort()  # !
    return table[0][::-1]


@pytest.mark.parametrize("function", [chooses_by_argmin, chooses_by_sorting])
def test_choosing_by_the_test_error_marks_the_choice(function):
    may_depend = {"y": [np.arange(12) < 8, np.ones(12)]}
    assert_marks(
        finding_of(probes.assert_no_leak, function, {"y": Y}, may_depend, parts=("a", "b")), function
    )


def test_a_long_loop_does_not_stop_the_search():
    def function(y):
        level = y.mean()  # !
        for step in range(50_000):
            last = step
        return y - level + last

    assert_marks(finding_of(probes.assert_no_leak, function, {"y": Y[:3]}, {"y": np.eye(3)}), function)


def test_the_functions_are_left_as_they_were():
    codes, tracer = (scales_first.__code__, fit_predict.__code__), sys.gettrace()
    assert leak_in_folds(scales_first).place
    assert scales_first.__code__ is codes[0] and fit_predict.__code__ is codes[1]
    assert sys.gettrace() is tracer


def test_without_the_source_no_line_is_marked():
    function = eval(compile("lambda X, y, folds: y * 0 + y.mean()", "<typed in>", "eval"))
    finding = leak_in_folds(function)
    assert (finding.place, finding.also, finding.details) == (None, (), ())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_observing_keeps_the_meaning_of_python():
    class Base:
        def value(self):
            return 1

    class Child(Base):
        __hidden = 2

        def value(self, *more, key=len):
            match more:
                case [first, *_] if half := first / 2:
                    return super().value() + self.__hidden + half + key(f"{first!r:>4}")

    @cache
    def squares(n: int) -> list:
        def numbers():
            yield from range(n)

        return [i * i for i in numbers()]

    def function(y):
        table = {"a": np.zeros((2, 2))}
        table["a"][0, :] += Child().value(*[4], **{"key": len})
        return table["a"].tolist(), squares(3), y / 0

    outcome = as_function(function, {"y": Y}).attempt({"y": Y}, NonFinite(()))
    assert outcome.value[:2] == [[[9, 9], [0, 0]], [0, 1, 4]]
    assert [sighting.name for sighting in outcome.sightings] == ["y / 0"]


def trains_on_every_row(n):
    rows = np.arange(n)  # +
    return [(rows, test) for test in np.array_split(rows, 2)]  # !


def trains_on_the_gap(n):
    train = np.arange(n - 1)  # !
    return [(train, np.array([n - 1]))]


@pytest.mark.parametrize("function", [trains_on_every_row, trains_on_the_gap])
def test_a_leak_in_the_splits(function):
    assert_marks(finding_of(probes.assert_splits_held_out, function, {"n": 6}, gap=1), function)


@pytest.mark.parametrize(
    ("exercise", "solution", "text"),
    [
        ("fold_preprocessing", "imputes_before_split", "np.nanmean(X, axis=0)"),
        ("time_series_cv", "trains_on_gap", "X[: test[0]]"),
        ("choose_lambda", "fits_on_all_rows", "ridge(X, y, lam)"),
        ("choose_lambda", "hat_matrix_shortcut", "hat = "),
        ("final_evaluation", "centres_y_before_the_blocks", "y[rows].mean()"),
        ("final_evaluation", "leave_one_out_shortcut", "column_scales(X[rows])"),
        ("final_evaluation", "chooses_on_test_rows", "best = best_index"),
    ],
)
def test_in_the_sandbox(grade_with, source_of, exercise, solution, text):
    grade = grade_with(exercise, source_of(exercise, solution))
    assert text in next(finding for finding in grade.findings if finding.code == "leak").place.text


def divides_by_zero(x):
    out = np.full(4, np.nan)
    unused = np.log(x - 5)
    ratio = (x - x) / np.array([1, 0, 1])  # !
    out[:3] = 2 * ratio
    return out, len(unused)


def divides_in_place(x):
    z = x - x
    z /= np.array([1, 1, 0])  # !
    return z


def overflows(x):
    w = x[1:]
    for _ in range(400):
        w = w * 10  # !
    return w - w


def averages_nothing(x):
    means = [x[1:t].mean() for t in (1, 3)]  # !
    return np.array(means)


def hands_on_a_nan(x):
    return np.array([sum(v for v in x), x.mean(), (x + 1)[0], float("inf"), np.nan])


def replaces_its_nan(x):
    return np.where(x > 2, np.sqrt(x - 2), np.nan)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "function",
    [divides_by_zero, divides_in_place, overflows, averages_nothing, hands_on_a_nan, replaces_its_nan],
)
def test_the_first_nan_that_reaches_the_result(function):
    case = {"x": np.array([np.nan, 1, 3])}
    place = first_nonfinite(as_function(function, case), case)
    marked = [line.strip() for line in inspect.getsource(function).splitlines() if line.endswith("# !")]
    assert ([place.text] if place else []) == marked


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_nan_that_is_expected_has_no_line():
    case = {"x": np.array([0.0, 1, 3])}
    function = as_function(averages_nothing, case)
    assert first_nonfinite(function, case, [1, 2])
    assert first_nonfinite(function, case, [np.nan, 2]) is None


SCALER = """
import numpy as np
from steps import centred

class Scaler:
    def fit(self, X):
        self.scale_ = X.std(axis=0)
        return self

    def transform(self, X):
        return centred(X) / self.scale_
"""
STEPS = "def centred(X):\n    mean = X.mean(axis=0)\n    return X - mean\n"


def fits_then_transforms(submission):
    def function(old, new):
        return submission.Scaler().fit(old).transform(new)

    probes.assert_no_leak(function, {"old": Y[:8], "new": Y[8:]}, {"new": np.eye(4)})


def transforms(submission):
    probes.assert_no_leak(submission.Scaler().fit(Y[:8]).transform, {"X": Y[8:]}, {"X": np.eye(4)})


@pytest.mark.parametrize("check", [fits_then_transforms, transforms])
def test_an_estimator_in_a_notebook_with_a_module_of_its_own(shared_sandbox, check):
    interface = Interface({}, {"Scaler": {"fit": ("X",), "transform": ("X",)}})
    checks = (Check("leak", "No leak", check, ({"submission": None},), 1),)
    work = Work("scaler.ipynb", (Cell("x = (", "x = (", 1), Cell(SCALER, SCALER, 3)), {"steps.py": STEPS})
    (finding,) = grade_work(
        Plan("scaler", interface, {}, Limits(), checks, {}), work, shared_sandbox
    ).findings
    assert [(place.file, place.cell, place.line) for place in (finding.place, *finding.also)] == [
        ("scaler.ipynb", 3, 11),
        ("steps.py", None, 2),
    ]


IN_IPYTHON = """
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance(history_load_length=0)
shell.run_cell("%precision 3\\ndef f(y):\\n    level = y.mean()\\n    return y - level")
shell.run_cell("import numpy as np; from numgrade import probes")
shell.run_cell("probes.assert_no_leak(f, {'y': np.arange(4.0)}, {'y': np.eye(4)})")
"""


def test_in_a_live_notebook(tmp_path):
    environment = {**os.environ, "IPYTHONDIR": str(tmp_path), "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, "-c", IN_IPYTHON], env=environment, capture_output=True, encoding="utf-8"
    )
    assert ":3  The result of f" in run.stdout
    assert "`level` is computed from rows 1–3 of y" in run.stdout
