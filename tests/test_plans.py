"""Every student meets the same cases, and the points follow the checks."""

import hashlib
import pickle
import re
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

from numgrade.checks.seeded_cases import SeededProvider
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.model.work import Work

DRAW = """
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.checks.seeded_cases import SeededProvider
from numgrade.grading.planning import make_plan
print([check.cases for check in make_plan(load_course(BUNDLED).exercises(["ridge_qr"])[0], 0).checks])
"""


def digest(cases):
    return hashlib.sha256(re.sub(r"<.*?>", "", str(cases)).encode()).hexdigest()  # Less any addresses.


def cases(plan):
    return digest([check.cases for check in plan.checks])


def test_the_seed_alone_decides_the_cases(bundled, plan_of, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k nothing")
    monkeypatch.setenv("CI", "true")  # Hypothesis changes its defaults there.
    elsewhere = subprocess.run(
        [sys.executable, "-c", DRAW], capture_output=True, text=True, check=True
    ).stdout
    assert cases(plan_of("ridge_qr")) == digest(elsewhere.strip()) == cases(make_plan(bundled["ridge_qr"], 0))
    for ours, other in zip(plan_of("ridge_qr").checks, make_plan(bundled["ridge_qr"], 1).checks):
        assert (digest(ours.cases) == digest(other.cases)) == (ours.name == "test_rejects_negative_lam")


def test_a_worker_unpacks_a_plan_without_pytest(plan_of):
    unpack = "import pickle, sys; pickle.load(sys.stdin.buffer); print('pytest' in sys.modules)"
    sent = cloudpickle.dumps(plan_of("ridge_qr"))
    done = subprocess.run([sys.executable, "-c", unpack], input=sent, capture_output=True, check=True)
    assert done.stdout.strip() == b"False"


def test_a_plan_travels_without_its_course(plan_of, source_of, shared_sandbox):
    work = Work.from_source("a.py", source_of("choose_lambda", "pooled_errors"))
    plans = plan_of("choose_lambda"), pickle.loads(cloudpickle.dumps(plan_of("choose_lambda")))
    here, there = (grade_work(plan, work, shared_sandbox) for plan in plans)
    assert here == there
    assert here.findings[0].near_miss


def test_the_smallest_failing_case_is_reported(grade_with):
    grade = grade_with(
        "ridge_qr", "def ridge_qr(A, b, lam, right=ridge_qr):\n    return 2 * right(A, b, lam)"
    )
    (finding,) = grade.findings
    A, b, lam = eval(finding.example.call, {"np": np, "ridge_qr": lambda *arguments: arguments})
    (expected,), (got,) = eval(finding.example.expected), eval(finding.example.got)
    assert A.shape == (4, 1)  # The checks' first cases with more columns fail too.
    assert (expected, got) == pytest.approx(np.array([1, 2]) * (b @ A) / (np.sum(A**2) + lam))
    assert finding.near_miss is None


@pytest.mark.parametrize(
    "when", ["True", "np.linalg.matrix_rank(A, 1e-2) == A.shape[1]", "len(A) > 8 * A.shape[1]", "lam > 100"]
)
def test_right_values_by_the_normal_equations_earn_at_most_60_percent(grade_with, when):
    grade = grade_with(
        "ridge_qr",
        f"""
        def ridge_qr(A, b, lam, right=ridge_qr):
            if lam >= 0 and {when}:
                return np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ b)
            return right(A, b, lam)
        """,
    )
    assert 0 < grade.score <= 0.6 * grade.max_score
    assert "normal-equations" in [finding.code for finding in grade.findings]


def test_the_absence_of_a_fault_earns_nothing_alone(grade_with):
    grade = grade_with(
        "ridge_qr", "def ridge_qr(A, b, lam, right=ridge_qr):\n    return 0 * right(A, b, lam)"
    )
    assert grade.score == 0
    assert {check.name for check in grade.checks if check.outcome == "withheld"} >= {
        "test_no_normal_equations"
    }


def test_a_near_miss_is_named_only_if_the_other_cases_match_too(grade_with, source_of):
    wrong = source_of("ridge_qr", "lam_for_sqrt_lam")
    mostly = (
        wrong + "def ridge_qr(A, b, lam, wrong=ridge_qr):\n    return wrong(A, b, lam) + (len(A) < len(A.T))"
    )
    assert [bool(grade_with("ridge_qr", source).findings[0].near_miss) for source in (wrong, mostly)] == [
        True,
        False,
    ]


def test_lapack_called_directly_is_seen(grade_with):
    grade = grade_with(
        "ridge_qr",
        """
        from scipy.linalg.lapack import dgels

        def ridge_qr(A, b, lam):
            n = A.shape[1]
            return dgels(np.r_[A, __import__("math").sqrt(lam) * np.eye(n)], np.r_[b, np.zeros(n)])[1][:n]
        """,
    )
    assert [finding.code for finding in grade.findings] == ["forbidden-call"]


def test_hypothesis_still_takes_a_backend_of_ours():
    """checks/seeded_cases.py is the one place that uses these private names. If this fails, mend it there."""
    from hypothesis.internal.conjecture import providers

    assert isinstance(providers.AVAILABLE_PROVIDERS, dict)
    assert not providers.PrimitiveProvider.__abstractmethods__ - set(vars(SeededProvider))
