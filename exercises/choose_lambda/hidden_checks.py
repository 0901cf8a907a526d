import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from public_checks import PARTS, assert_fits_on_training_rows, both_curves, error_least_at

from numgrade import probes, strategies
from numgrade.checks import points

GRID = np.array([0.03, 0.3, 1, 3, 10, 30, 300])


@st.composite
def choices(draw, sizes, order=range(7), unused=0):
    rng = draw(strategies.generators())
    X = rng.normal(0.5, 1, (sum(sizes), 3)).round(2)
    y = (X @ [1, -1, 0.5] + rng.normal(0.5, 1.5, len(X))).round(2)
    return {
        "X": X,
        "y": y,
        "folds": strategies.make_folds(rng, sizes, unused=unused),
        "lams": GRID[list(order)],
    }


def assert_same_choice(submission, reference, case):
    options = {"parts": PARTS, "picture": both_curves}
    probes.assert_matches(submission.choose_lambda, reference.choose_lambda, case, **options)


@points(1)
@settings(max_examples=4)
@given(
    lo=st.sampled_from([1e-9, 0.003, 0.5, 2.0]), ratio=st.sampled_from([1.5, 40, 1e7]), num=st.integers(3, 9)
)
@example(lo=0.5, ratio=6, num=2)
@example(lo=1e-3, ratio=1e5, num=6)
def test_grid(submission, reference, lo, ratio, num):
    """lambda_grid is evenly spaced in the logarithm and includes both ends"""
    case = {"lo": lo, "hi": lo * ratio, "num": num}
    probes.assert_matches(submission.lambda_grid, reference.lambda_grid, case, atol=0)


@points(0.5)
@pytest.mark.parametrize(
    ("lo", "hi", "num"),
    [
        (0.0, 1.0, 3),
        (-1.0, 1.0, 3),
        (-2.0, -1.0, 3),
        (2.0, 2.0, 3),
        (5.0, 1.0, 3),
        (1.0, 5.0, 1),
        (1.0, 5.0, 0),
    ],
)
def test_impossible_grid(submission, lo, hi, num):
    """lambda_grid raises ValueError unless 0 < lo < hi and num ≥ 2"""
    probes.assert_rejects(submission.lambda_grid, {"lo": lo, "hi": hi, "num": num})


@points(2)
@settings(max_examples=3)
@given(case=choices(sizes=[4, 4, 4]))
def test_choice(submission, reference, case):
    """choose_lambda gives the CV errors, the best lambda and the refit on all rows"""
    assert_same_choice(submission, reference, case)


@points(1)
@settings(max_examples=2)
@given(case=choices(sizes=[6, 2, 4], order=[3, 6, 0, 4, 1, 5, 2], unused=1))
def test_any_folds_and_order(submission, reference, case):
    """choose_lambda averages unequal folds plainly, and keeps the order of lams"""
    assert_same_choice(submission, reference, case)
    # A single fold leaves a row in neither part, which still belongs to the refit.
    assert_same_choice(submission, reference, {**case, "folds": case["folds"][:1]})


@points(0.5)
@pytest.mark.parametrize("lams", [[0.5, 8.0, 2.0], [0.5, 2.0, 8.0], [8.0, 2.0, 0.5]])
def test_tie(submission, reference, lams):
    """On an exact tie, choose_lambda takes the largest lambda"""
    # The test rows are zero, so every lambda predicts exactly 0 for them.
    X, y = np.array([[1.0], [2], [0], [0]]), np.array([1.0, 3, 2, -1])
    folds = [(np.array([0, 1]), np.array([2, 3]))]
    case = {"X": X, "y": y, "folds": folds, "lams": np.array(lams)}
    assert_same_choice(submission, reference, case)
    # Errors that differ only in the eighth digit do not tie.
    assert_same_choice(submission, reference, {**case, "X": np.array([[1.0], [2], [1e-7], [0]])})


@points(2)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_no_leak(submission, rng):
    """Each fold is scored by a model that saw only its training rows"""
    assert_fits_on_training_rows(submission.choose_lambda, rng)


@points(1.5)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_search(submission, reference, rng):
    """search_lambda widens the grid towards the best value, and stops when it is inside"""
    offset = rng.choice([0.07, 0.13, 0.21])
    for exponent, num in [(0, 9), (-3, 6), (4, 5), (1.6, 6)]:
        case = {"cv_error": error_least_at(round(exponent + offset, 2)), "lo": 0.1, "hi": 50.0, "num": num}
        probes.assert_matches(submission.search_lambda, reference.search_lambda, case, atol=0)
    # On a grid this low, every value is close to lo in the absolute sense.
    low = {"cv_error": error_least_at(round(offset - 9, 2)), "lo": 1e-12, "hi": 1.0, "num": 5}
    probes.assert_matches(submission.search_lambda, reference.search_lambda, low, atol=0)
    # A dip at the first grid's end, which the wider grid steps over: only the last round counts.
    dip = strategies.Formula("lambda lam: float(np.log10(lam) - 0.9) ** 2 - 9 * (abs(lam - 50) < 1)")
    probes.assert_matches(
        submission.search_lambda, reference.search_lambda, {**case, "cv_error": dip}, atol=0
    )


@points(1)
@pytest.mark.parametrize("rounds", [{"max_rounds": 1}, {"max_rounds": 2}, {"max_rounds": 7}, {}])
def test_search_gives_up(submission, reference, rounds):
    """search_lambda returns the best of the last round after max_rounds"""
    for exponent in (-40, 40):
        case = {"cv_error": error_least_at(exponent), "lo": 0.5, "hi": 8.0, "num": 3, **rounds}
        probes.assert_matches(submission.search_lambda, reference.search_lambda, case, atol=0)


@points(0.5)
@settings(max_examples=1)
@given(case=choices(sizes=[4, 4], order=[4, 1, 2]))
def test_inputs_unchanged(submission, case):
    """Leaves X, y, the folds and lams unchanged"""
    probes.assert_inputs_unchanged(submission.choose_lambda, case)
