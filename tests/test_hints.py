"""Typical slips in the bundled course, and what the student then reads."""

import textwrap
import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

from numgrade.checks.collecting import collect_checks
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.grading.unit import grade_work
from numgrade.model.work import Work
from numgrade.render.plain_text import describe
from numgrade.selfcheck.bundle import SEED, read_bundle
from numgrade.selfcheck.console import report_parts

REGRESSION = """
from sklearn.linear_model import LinearRegression

def poly_fit(t, y, degree):
    return LinearRegression({}).fit(poly_design(t, degree), y).coef_
"""


def read(grade):
    return "\n".join(describe(finding, {}) for finding in grade.findings)


@pytest.fixture(scope="module")
def archive(bundled):
    return BytesIO(selfcheck_zip([bundled["case_study"], bundled["ridge_or_lasso"]], "zh-Hans"))


@pytest.fixture
def self_check(archive, bundled, source_of, shared_sandbox, plan_of):
    """Judges with only what the handout holds."""

    def check(name, solution, changes=""):
        checks = collect_checks(bundled[name].folder / "public_checks.py", SEED)
        plan = replace(read_bundle(archive, name).plan(checks), files=plan_of(name).files)
        source = source_of(name, solution) + textwrap.dedent(changes)
        return grade_work(plan, Work.from_source(f"{name}.py", source), shared_sandbox)

    return check


def test_a_fitted_intercept_is_named(grade_with):
    text = read(grade_with("overfitting", REGRESSION.format("")))
    assert "separate intercept" in text and "Hint" not in text


@pytest.mark.parametrize(
    ("exercise", "solution", "words"),
    [
        ("ridge_qr", "single_precision", "float32"),
        ("ridge_qr", "classical_gram_schmidt", "like κ²"),
        ("ridge_svd", "cuts_small_singular_values", "drops small singular values"),
        ("overfitting", "cuts_small_singular_values", "drops small singular values"),
        ("case_study", "drops_small_values", "drops small singular values"),
    ],
)
def test_the_hint_for_lost_digits_follows_from_how_they_are_lost(
    grade_with, source_of, exercise, solution, words
):
    findings = grade_with(exercise, source_of(exercise, solution)).findings
    assert [words in str(finding.hint) for finding in findings if finding.code == "unstable"] == [True]


@pytest.mark.parametrize(
    ("exercise", "solution", "words"),
    [
        ("case_study", "lam_for_sqrt_lam", "square root"),
        ("ridge_or_lasso", "root_mean_square", "square root"),
    ],
)
def test_the_self_check_names_a_familiar_mistake_in_a_class(self_check, exercise, solution, words):
    assert words in str(self_check(exercise, solution).findings[0].near_miss)


def test_a_missing_return_gets_no_guess_at_another_cause(grade_with, source_of):
    text = read(grade_with("ridge_or_lasso", source_of("ridge_or_lasso", "returns_nothing")))
    assert text.strip() == "[wrong-result] Selector.fit should return the object itself."


def test_a_sum_for_a_mean_is_named(grade_with):
    assert "summing the 30" in read(grade_with("case_study", "loo_errors = 30 * loo_errors"))


def test_a_value_that_fits_no_known_mistake_gets_no_guess(grade_with):
    text = read(grade_with("case_study", "loo_errors = 29 * loo_errors"))
    assert text.strip() == "[wrong-result] loo_errors does not have the right value."


def test_too_many_values_are_counted(grade_with, self_check):
    twice = "loo_errors = [*loo_errors, *loo_errors]"
    assert "(22,)" in read(grade_with("case_study", twice))
    assert "(22,)" in read(self_check("case_study", None, twice))


def test_the_line_that_overwrote_an_answer_is_named(grade_with, source_of):
    loop = "for lam in LAMS:\n    test_mse = held_out_mse(lam, t_train, y_train, t_test, y_test)\n    print(test_mse)"
    line = source_of("case_study").count("\n") + 2
    assert f"set again at case_study.py:{line}." in read(grade_with("case_study", loop))


def test_a_built_in_that_is_set_further_down_is_named(grade_with):
    assert "max is set again further down" in read(grade_with("conditioning", "max = 41.5"))


def test_a_wrong_choice_is_explained_with_the_marks_and_never_in_the_handout(grade_with, self_check, archive):
    assert "repeats their noise" in read(grade_with("case_study", "jagged_choice = 'B'"))
    assert not self_check("case_study", "other_choices").findings
    bundle = zipfile.ZipFile(archive).read("exercises/case_study.json").decode()
    assert "repeats their noise" not in bundle
    assert set(read_bundle(archive, "case_study").known) == {"PolyRidge"}


def test_wrong_errors_are_shown_before_the_choice_that_follows_from_them(grade_with):
    running_mean = """
    def fit(self, X, y, folds, right=Selector.fit):
        right(self, X, y, folds)
        self.errors_ = {name: np.cumsum(e) / np.arange(1, len(e) + 1) for name, e in self.errors_.items()}
        self.name_, self.lam_ = best_choice(self.errors_, self.lams)
        return self
    Selector.fit = fit
    """
    (finding,) = grade_with("ridge_or_lasso", running_mean).findings
    assert "(item errors_)" in str(finding.message)
    assert finding.example.expected.startswith("errors_ = {'ridge': [")


def test_a_finding_says_which_answer_of_an_object_is_wrong(self_check):
    assert "PolyRidge.predict" in str(self_check("case_study", "predicts_with_polyval").findings[0].message)
    assert "PolyRidge.coef_" in str(self_check("case_study", "lam_for_sqrt_lam").findings[0].message)


def test_a_crash_does_not_fail_the_work_for_a_method_that_it_does_not_use(self_check):
    def checklist(grade):
        return next(report_parts(grade, {}))[0]

    crashed = checklist(self_check("case_study", None, "PolyRidge.fit = lambda self, t, y: 1 / 0"))
    assert "FAILED  PolyRidge handles" in crashed and "later   fit does not use the normal" in crashed
    assert "FAILED  fit does not use the normal" in checklist(self_check("case_study", "normal_equations"))


@pytest.mark.parametrize(
    ("solution", "kind", "line"),
    [
        ("chosen_on_test_points", "Selection", "best_lam = min("),
        ("curve_from_test_points", "Selection", "best_lam ="),
        ("refits_on_test_points", "Overlap", "test_mse ="),
        ("scales_t_on_all_rows", "Preprocessing", "mean, scale ="),
    ],
)
def test_a_leak_in_the_case_study_costs_the_test_error_and_has_its_line(
    plan_of, source_of, shared_sandbox, solution, kind, line
):
    work = Work.from_source("a.py", source_of("case_study", solution))
    grade = grade_work(plan_of("case_study"), work, shared_sandbox)
    (check,) = [check for check in grade.checks if check.name == "test_test_mse"]
    (finding,) = [grade.findings[i] for i in check.findings]
    assert finding.code == "leak" and str(finding.message).startswith(kind)
    assert finding.place.text.startswith(line)


def test_a_leak_too_small_to_spoil_the_value_is_found_and_a_rounded_value_is_not_one(grade_with):
    centred = """
    level = drift[:, 1].mean()
    test_mse = held_out_mse(best_lam, t_train, y_train - level, t_test, y_test - level)
    """
    assert [finding.code for finding in grade_with("case_study", centred).findings] == ["leak"]
    assert not grade_with("case_study", "test_mse = round(test_mse, 5)").findings
