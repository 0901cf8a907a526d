import numpy as np
from public_checks import (
    FIRST_CHOICES,
    FIRST_GRIDS,
    FIRST_SEARCHES,
    NO_GRID,
    PARTS,
    assert_fits_on_training_rows,
    assert_same_choices,
    assert_same_lambdas,
    both_curves,
    choices,
    endless_searches,
    grid,
    grids,
    searches,
    ties,
    twins,
)

from numgrade import probes, strategies
from numgrade.checks import points


def even_folds(*lams):
    """Equal folds that train on all other rows, and rising lambdas: no weighting or order can matter."""
    folds = strategies.steady_folds([5, 5])
    return lambda rng: {**strategies.steady_data(rng, 10, 2), "folds": folds, "lams": np.array(lams)}


def assert_same_part(submission, reference, case, part):
    options = {"parts": PARTS, "only": part, "picture": both_curves}
    probes.assert_matches(submission.choose_lambda, reference.choose_lambda, case, **options)


@points(1)
@strategies.drawn(cases=grids)
def test_grid(submission, reference, cases):
    """lambda_grid is evenly spaced in the logarithm and includes both ends"""
    assert_same_lambdas(submission.lambda_grid, reference.lambda_grid, cases, FIRST_GRIDS)


@points(0.5)
def test_impossible_grid(submission):
    """lambda_grid raises ValueError unless 0 < lo < hi and num ≥ 2"""
    for values in NO_GRID:
        probes.assert_rejects(submission.lambda_grid, grid(*values))


@points(1)
@strategies.drawn(case=even_folds(0.03, 3.0, 60.0))
def test_errors(submission, reference, case):
    """choose_lambda gives the CV error of ridge for each lambda"""
    assert_same_part(submission, reference, case, "errors")


@points(0.5)
@strategies.drawn(case=even_folds(3.0))
def test_refit(submission, reference, case):
    """choose_lambda refits ridge on all rows"""
    assert_same_part(submission, reference, case, "coef")


@points(2)
@strategies.drawn(cases=choices, repeated=twins)
def test_choice(submission, reference, cases, repeated):
    """choose_lambda gives all three results for any folds, any list of lambdas and awkward data"""
    assert_same_choices(submission, reference, repeated + cases, len(repeated) + FIRST_CHOICES)


@points(0.5)
@strategies.drawn(cases=ties)
def test_tie(submission, reference, cases):
    """On an exact tie, choose_lambda takes the largest lambda"""
    for case in cases:
        assert_same_part(submission, reference, case, "lam")


@points(1.5)
@strategies.drawn(cases=choices)
def test_no_leak(submission, reference, cases):
    """Each fold is scored by a model that saw only its training rows"""
    assert_fits_on_training_rows(submission.choose_lambda, reference.choose_lambda, cases)


@points(1.5)
@strategies.drawn(cases=searches)
def test_search(submission, reference, cases):
    """search_lambda widens the grid towards the best value, and stops when it is inside"""
    assert_same_lambdas(submission.search_lambda, reference.search_lambda, cases, FIRST_SEARCHES)


@points(1)
@strategies.drawn(cases=endless_searches)
def test_search_gives_up(submission, reference, cases):
    """search_lambda returns the best of the last round after max_rounds"""
    assert_same_lambdas(submission.search_lambda, reference.search_lambda, cases, first=4)


@points(0.5)
@strategies.drawn(case=even_folds(3.0, 0.5))
def test_inputs_unchanged(submission, case):
    """Leaves X, y, the folds and lams unchanged"""
    probes.assert_inputs_unchanged(submission.choose_lambda, case)
