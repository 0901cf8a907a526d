"""The self-check of conditioning."""

import numpy as np
from hypothesis import given, settings

from numgrade import probes, strategies

FORBIDDEN = ["numpy.linalg.cond"]


def matrix_calls(submission, systems):
    """Both matrix functions, each with its own arguments from every system."""
    for system in systems:
        yield submission.condition_number, {"A": system["A"]}
        yield submission.ridge_condition, {"A": system["A"], "lam": system["lam"] or 0.1}


def test_condition_examples(submission):
    """condition_number handles a diagonal and a singular matrix"""
    probes.assert_returns(submission.condition_number, {"A": np.diag([2.0, -10])}, 5)
    probes.assert_returns(submission.condition_number, {"A": np.diag([3.0, 0])}, np.inf)


def test_digits_examples(submission):
    """digits_left counts down from 16 and stops at 0"""
    probes.assert_returns(submission.digits_left, {"kappa": 1e6}, 10)
    probes.assert_returns(submission.digits_left, {"kappa": 1e20}, 0)


def test_ridge_examples(submission):
    """ridge_condition handles a square and a wide matrix"""
    probes.assert_returns(submission.ridge_condition, {"A": np.diag([4.0, 1]), "lam": 2.0}, 6)
    probes.assert_returns(submission.ridge_condition, {"A": np.array([[3.0, 4]]), "lam": 5.0}, 6)


@settings(max_examples=1)
@given(systems=strategies.method_systems())
def test_method(submission, systems):
    """Uses neither a Gram matrix nor numpy.linalg.cond"""
    for function, case in matrix_calls(submission, systems):
        probes.assert_no_gram(function, case)
        probes.assert_avoids(function, case, FORBIDDEN)


@settings(max_examples=1)
@given(system=strategies.systems())
def test_inputs(submission, system):
    """Leaves its arguments unchanged"""
    for function, case in matrix_calls(submission, [{**system, "lam": 2.0}]):
        probes.assert_inputs_unchanged(function, case)
