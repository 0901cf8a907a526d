"""Answers that are classes, variables, tables and random draws."""

import textwrap

import pytest

from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.model.errors import CourseError

MODEL = """
class Model:
    def __init__(self, lam=1.0):
        self.lam = lam

    def fit(self, X, y):
        self.mean_ = X.mean(axis=0)
        A = np.vstack([X - self.mean_, self.lam**0.5 * np.eye(X.shape[1])])
        self.coef_ = np.linalg.lstsq(A, np.r_[y, np.zeros(X.shape[1])], rcond=None)[0]
        return self

    def predict(self, X):
        centred = X - self.mean_
        return centred @ self.coef_
"""
MODEL_CHECKS = """
rng = np.random.default_rng(1)
DATA, OTHER = (strategies.regression_data(rng, 12, 6) for _ in range(2))

@points(1)
def test_values(submission, reference):
    "Values"
    ours, theirs = (fixture.Model(lam=2.0).fit(**DATA) for fixture in (reference, submission))
    np.testing.assert_allclose(theirs.coef_, ours.coef_)
    probes.assert_matches(theirs.predict, ours.predict, {"X": DATA["X"]})
    assert not hasattr(theirs, "absent")

@points(1)
def test_method(submission):
    "Method"
    probes.assert_no_gram(submission.Model().fit, DATA, of={"X": DATA["X"] - DATA["X"].mean(axis=0)})

@points(1)
def test_leak(submission):
    "Leak"
    def fit_and_predict(X, y, new):
        return submission.Model().fit(X, y).predict(new)
    probes.assert_no_leak(fit_and_predict, {**DATA, "new": OTHER["X"]}, {"new": np.eye(12)})

@points(1)
def test_contract(submission):
    "Contract"
    probes.assert_estimator(submission.Model, {"lam": 2.0}, DATA, OTHER)

@points(1)
def test_inputs(submission):
    "Inputs"
    probes.assert_inputs_unchanged(submission.Model().fit, DATA)
"""
SOLVED = "np.linalg.lstsq(A, np.r_[y, np.zeros(X.shape[1])], rcond=None)[0]"
FAULTS = [
    (SOLVED, "np.linalg.solve(A.T @ A, A[: len(y)].T @ y)", "normal-equations", "ᵀ", 10),
    ("centred = X - self.mean_", "centred = X - X.mean(axis=0)", "leak", "held-out", 14),
    ("        return self\n", "", "wrong-result", "return", None),
    ("self.coef_", "self.weights", "wrong-result", "no attribute coef_", None),
    ("self.coef_ =", "Model.coef_ =", "wrong-result", "share state", None),
    (
        "self.mean_ = X.mean(axis=0)",
        "self.mean_ = getattr(self, 'mean_', X.mean(axis=0))",
        "wrong-result",
        "second fit",
        None,
    ),
    ("        A = np", "        y += 0; y[0] += 1e-13\n        A = np", "mutates-input", "argument y", 9),
    ("class Model", "class Other", "missing", "no class named Model", None),
]


def test_a_class_is_built_fitted_and_probed(homework):
    grade = homework(MODEL.replace(SOLVED, "None"), MODEL, MODEL_CHECKS)
    assert grade(MODEL).score == 5
    assert (
        grade(
            MODEL.replace(
                "        return self", "        self.cond_ = np.linalg.cond(A.T @ A)\n        return self"
            )
        ).score
        == 5
    )
    for right, wrong, code, words, line in FAULTS:
        result = grade(MODEL.replace(right, wrong))
        finding = result.findings[0]
        assert (finding.code, finding.place and finding.place.line) == (code, line), wrong
        assert words in str(finding.message) and result.score < 5


def test_an_example_on_an_object_can_be_pasted(homework):
    grade = homework(MODEL.replace(SOLVED, "None"), MODEL, MODEL_CHECKS)
    call = grade(MODEL.replace("return centred", "return 2 * centred")).findings[0].example.call
    assert [line[:14] for line in call.splitlines() if line[0] == "m"] == [
        "model = Model(",
        "model.fit(",
        "model.predict(",
    ]
    exec("import numpy as np" + MODEL + call, {})


def test_a_pipeline_that_a_function_returns(homework):
    right = """
        from sklearn.linear_model import Ridge
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        def make(lam):
            return make_pipeline(StandardScaler(), Ridge(lam))
    """
    checks = """
        @points(1)
        def test_it(submission, reference):
            "Pipeline"
            X, y = strategies.regression_data(np.random.default_rng(0), 9, 2).values()
            ours, theirs = reference.make(2.0).fit(X, y), submission.make(2.0).fit(X, y)
            assert (len(theirs), theirs.named_steps["ridge"].alpha) == (2, 2)
            np.testing.assert_allclose(theirs[-1].coef_, ours[-1].coef_)
            probes.assert_matches(theirs.predict, ours.predict, {"X": X})
    """
    grade = homework("def make(lam): raise NotImplementedError", right, checks)
    assert [grade(right).score, grade(right.replace("Scaler()", "Scaler(with_std=False)")).score] == [1, 0]


VARIABLES = """
import pandas as pd
table = pd.read_csv("data.csv")
means = table.groupby("city")["y"].mean()
total = table["y"].sum()
choice = "b"
"""
VARIABLE_CHECKS = """
@points(1)
def test_means(submission, reference):
    "Means"
    probes.assert_variable(submission, "means", reference.means)

@points(2)
def test_total(submission, reference):
    "Total"
    np.testing.assert_allclose(submission.total, reference.total)

@points(4)
def test_choice(submission, reference):
    "Choice"
    probes.assert_choice(submission, "choice", reference.choice)
"""


@pytest.fixture
def grade_variables(homework):
    files = {
        "files/data.csv": "city,y\nb,1.5\na,2\nb,4.25\n",
        "exercise.toml": 'title = "T"\n[limits]\ncpu_seconds = 0.2',
    }
    return homework("means = ...\ntotal = ...\nchoice = ...", VARIABLES, VARIABLE_CHECKS, files=files)


def test_variables(grade_variables):
    grade = grade_variables
    assert grade(VARIABLES.replace('"b"', '" (B)"'), data={"data.csv": b"city,y\n"}).score == 7
    assert grade(VARIABLES.replace("data.csv", "mine.csv"), data={"mine.csv": b"city,y\nb,7.75\n"}).score == 6
    assert [f.code for f in grade("means = total = choice = ...").findings] == ["missing"] * 3
    wrong = grade("means = [1, 2]\ntotal = 1\nchoice = 'a'")
    assert wrong.score == 0
    assert not any(secret in str(wrong) for secret in ("7.75", "2.875", "'b'"))


def test_a_statement_behind_an_answer_has_its_own_limit_and_shows_its_failure(grade_variables):
    slow = VARIABLES + "import time\ntotal = time.sleep(0.5) or total\ntime.sleep(9)\n"
    assert (result := grade_variables(slow)).score == 7 and len(result.notes) == 1
    result = grade_variables("total = ...\n" + VARIABLES.replace("data.csv", "absent.csv"))
    assert (result.doubt.score, [(f.code, f.place.line) for f in result.findings]) == (4, [("error", 5)])


def test_a_public_check_cannot_ship_an_answer(grade_variables):
    public = grade_variables.exercise.folder / "public_checks.py"
    with pytest.raises(CourseError, match="assert_is_choice"):
        selfcheck_zip([grade_variables.exercise], "en")
    public.write_text(public.read_text().partition("@points(4)")[0])
    with pytest.raises(CourseError, match=r"uses reference\.means"):
        selfcheck_zip([grade_variables.exercise], "en")


def test_labels_count_where_both_sides_have_them(homework):
    right = 'def means(df):\n    m = df.groupby("city")["y"].mean()\n    return m\n'
    checks = """
        @points(1)
        def test_it(submission, reference):
            "Means"
            df = pd.DataFrame({"city": list("aabc"), "y": [1.0, 2, 9, 4]})
            probes.assert_matches(submission.means, reference.means, {"df": df})
    """
    grade = homework("def means(df): raise NotImplementedError", right, checks)
    scores = {
        "m[::-1]": 1,
        "m.to_numpy()": 1,
        "m.reset_index(drop=True)": 1,
        "m.to_numpy()[::-1]": 0,
        "m[:2]": 0,
    }
    assert {result: grade(right.replace("return m", f"return {result}")).score for result in scores} == scores
    (finding,) = grade(right.replace("return m", "return m.set_axis(list('bac'))")).findings
    assert "2 of its rows" in str(finding.message) and "['a']: 9 ≠ 1.5" in str(finding.message)


def test_randomness(homework):
    right = "def resample(x):\n    return x[np.random.randint(len(x), size=len(x))]\n"
    checks = """
        CASE = {"x": np.arange(6.0) / 10}

        @points(1)
        def test_same_draws(submission, reference):
            "Draws"
            for _ in range(2):
                assert (submission.resample(**CASE) == reference.resample(**CASE)).all()
            probes.assert_matches(submission.resample, reference.resample, CASE)

        @points(2)
        def test_distribution(submission, reference):
            "Distribution"
            probes.assert_same_distribution(submission.resample, reference.resample, CASE, draws=400)
    """
    grade = homework("def resample(x): raise NotImplementedError", right, checks)
    scores = {
        "x[np.random.randint(6, size=6)]": 3,
        "np.random.default_rng().choice(x, 6) * 3 / 3": 2,
        "np.random.permutation(x)": 0,
        "np.random.choice(x[:4], 6)": 0,
        "np.random.default_rng(0).choice(x, 6)": 0,
    }
    assert {drawn: grade(f"def resample(x): return {drawn}").score for drawn in scores} == scores


@pytest.mark.parametrize(
    "form", ["{guard}\n{body}", "def main():\n    global means, total, choice\n{body}\n{guard}\n    main()"]
)
def test_variables_may_be_computed_by_the_main_program(grade_variables, form):
    source = form.format(guard='if __name__ == "__main__":', body=textwrap.indent(VARIABLES, "    "))
    assert grade_variables(source).score == 7


def test_an_error_in_a_function_that_sets_the_variables_is_their_finding(grade_variables):
    body = textwrap.indent("open('absent.csv')\n" + VARIABLES, "    ")
    source = f"def work():\n    global means, total, choice\n{body}\ndef main():\n    work()\nmain()"
    finding = grade_variables(source).findings[0]
    assert "absent.csv" in str(finding.message) and finding.place.line == 4


def test_a_variable_without_a_value_is_not_told_about_functions(grade_variables):
    (finding,) = grade_variables(VARIABLES + "del total").findings
    assert "Assign your answer" in str(finding.hint)


def test_failing_work_is_told_that_its_copy_of_a_file_was_not_used(grade_variables):
    assert not grade_variables(VARIABLES, edited=("data.csv",)).findings
    first = grade_variables(VARIABLES.replace('"y"', '"z"'), edited=("data.csv",)).findings[0]
    assert "Your copy of data.csv" in str(first.details[-1])
