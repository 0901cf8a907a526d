"""The self-check of choose_lambda."""

from itertools import cycle

import numpy as np

from numgrade import probes, strategies
from numgrade.checks import following

PARTS = ("lam", "coef", "errors")
# How many cases of each family no branch in the code need announce.
FIRST_GRIDS, FIRST_CHOICES, FIRST_SEARCHES = 6, 3, 4
NO_GRID = [
    (5.0, 1.0, 3),
    (0.0, 1.0, 3),
    (-1e-3, 1.0, 3),
    (-2.0, -1.0, 3),
    (2.0, 2.0, 3),
    (1.0, 5.0, 1),
    (1.0, 5.0, 0),
]


def grid(lo, hi, num):
    return {"lo": lo, "hi": hi, "num": num}


def grids(rng):
    """Ends that are no powers of 10, tiny, close or whole, and two sizes at which a stepped range miscounts."""
    lo = round(rng.uniform(2, 3), 2)
    usual = [
        (lo, 97.0, 4),
        (lo * 1e-14, 3e-12, 3),
        (lo, 3.5, 2),
        (1, 500, 5),
        (0.5, 100.0, 31),
        (1e-3, 100.0, 8),
    ]
    return [grid(*values) for values in [*usual, (1.0, 1.000001, 3), (1e-20, 1e20, 9), (0.01, 1e4, 200)]]


def choices(rng):
    cases = strategies.fold_cases(rng)
    lists = strategies.awkward_lists([0.3, 3.0, 60.0])
    cases = [{**case, "lams": lams} for case, lams in zip(cases, cycle(lists))]
    return cases + [{**cases[0], "lams": lams} for lams in ([np.array([3.0]), np.geomspace(1e-3, 1e6, 12)])]


def twins(rng):
    """The same call with one thing changed at a time."""
    fold = np.arange(3, 8), np.arange(3)
    X, y = strategies.steady_data(rng, 8, 2).values()
    # Data in small units need a small penalty, which no floor or rounding may touch.
    case = {"X": (X * 1e-4).round(6), "y": y, "folds": [fold], "lams": np.array([2e-8])}
    *calls, last = strategies.near_twins(case, "y", "X")[:-1]
    return [
        *calls,
        last,
        {**last, "lams": np.array([2.001e-8, 2e-8])},
        {**last, "folds": [(fold[0][1:], fold[1])]},
    ]


def ties(rng):
    # The validation rows are zero, so every lambda predicts exactly 0 for them.
    X, y = np.array([[1.0], [2], [0], [0]]), np.r_[rng.uniform([1, 3], [1.2, 3.2]).round(2), 2, -1]
    case = {"X": X, "y": y, "folds": [(np.array([0, 1]), np.array([2, 3]))]}
    orders = [[2.0, 8.0, 0.5, 4.0], [0.5, 8.0]]
    # Errors that differ only in the eleventh digit do not tie.
    tables = X, np.array([[1.0], [2], [1.5e-11], [0]])
    return [{**case, "X": table, "lams": np.array(lams)} for lams in orders for table in tables]


def search(unit, decades, num, error, **rounds):
    """A first grid that spans `decades` from `unit`. The `error` is a formula in x, the decades above `unit`."""
    curve = strategies.Formula(f"lambda lam: float({error.replace('x', f'np.log10(lam / {unit})')})")
    return {"cv_error": curve, **grid(unit, unit * 10**decades, num), **rounds}


def searches(rng):
    unit = round(rng.uniform(1, 3), 2)
    return [
        # Two dips among huge errors.
        search(unit, 4, 5, "1e12 * np.interp(x, range(5), [5, 2, 4, 1, 3])"),
        # Tiny lambdas and close errors, two rounds down.
        search(float(f"{unit}e-13"), 3, 4, "1 + 1e-10 * (x + 2.2) ** 2"),
        # Up and then down, over a dip that only the first grid meets: only the last round counts.
        search(unit, 1, 3, "np.interp(x, [-2, 0, 0.5, 1, 1.5, 3], [6, 2, 3, 1, 4, 5])"),
        search(unit, 1, 3, "np.interp(-x, [-3, -1, -0.5, 0, 0.5, 2], [6, 2, 3, 1, 4, 5])"),
        search(unit, 2, 6, "(x - 5.1) ** 2"),
        search(unit, 3, 25, "abs(x + 1.13)"),
    ]


def endless_searches(rng):
    """The best value is always at an end."""
    unit, down, up = round(rng.uniform(1, 3), 2), "40 + x", "40 - x"
    limited = [(up, 3, 1), (down, 3, 2), (up, 2, 7), (down, 3, 1), (up, 3, 2), (down, 2, 12)]
    cases = [search(unit, 1, num, error, max_rounds=rounds) for error, num, rounds in limited]
    return [search(unit, 1, 2, down), *cases, search(unit, 1, 4, up)]


def both_curves(case, expected, got):
    if isinstance(got, list) and len(got) == 3:
        return probes.cv_curve(case["lams"], expected[0], expected[2], got[0], got[2])
    return None


def assert_same_choices(submission, reference, cases, first):
    for case in following(submission.choose_lambda, cases, first=first):
        probes.assert_matches(
            submission.choose_lambda, reference.choose_lambda, case, parts=PARTS, picture=both_curves
        )


def assert_same_lambdas(function, reference, cases, first):
    for case in following(function, cases, first=first):
        probes.assert_matches(function, reference, case, atol=0)


def assert_fits_on_training_rows(choose_lambda, reference, cases):
    pool = following(choose_lambda, cases, first=2)
    for case in probes.suspect_cases(choose_lambda, reference, pool, most=2):
        probes.assert_folds_held_out(choose_lambda, case, part=(2, 0))


def test_grid_example(submission):
    """lambda_grid spans a few decades"""
    probes.assert_returns(submission.lambda_grid, grid(0.01, 10.0, 4), [0.01, 0.1, 1, 10], atol=0)


@strategies.drawn(cases=grids)
def test_any_grid(submission, reference, cases):
    """lambda_grid is right for awkward ends too, and raises ValueError where there is no grid"""
    assert_same_lambdas(submission.lambda_grid, reference.lambda_grid, cases, FIRST_GRIDS)
    for values in NO_GRID:
        probes.assert_rejects(submission.lambda_grid, grid(*values))


def test_choice_example(submission):
    """choose_lambda handles a small example that can be checked by hand"""
    folds = [(np.array([2, 1]), np.array([0])), (np.array([0]), np.array([2, 1]))]
    case = {"X": np.ones((3, 2)), "y": np.array([6.0, 12, 12]), "folds": folds, "lams": np.array([4.0, 2, 8])}
    expected = (2, [3.75, 3.75], [50, 42.5, 60.32])
    probes.assert_returns(submission.choose_lambda, case, expected, parts=PARTS, picture=both_curves)


@strategies.drawn(cases=choices)
def test_leak(submission, reference, cases):
    """The CV errors come from fits that have not seen the held-out rows"""
    assert_fits_on_training_rows(submission.choose_lambda, reference.choose_lambda, cases)


@strategies.drawn(cases=choices, repeated=twins, tied=ties)
def test_any_choice(submission, reference, cases, repeated, tied):
    """choose_lambda is right on ordinary data, on awkward data, and on a tie"""
    assert_same_choices(submission, reference, repeated + tied + cases, len(repeated + tied) + FIRST_CHOICES)


def test_search_example(submission):
    """search_lambda widens the grid until the best value is inside it"""
    probes.assert_returns(submission.search_lambda, search(0.01, 4, 7, "(x - 5.2) ** 2"), 1000, atol=0)


@strategies.drawn(cases=searches, endless=endless_searches)
def test_any_search(submission, reference, cases, endless):
    """search_lambda is right on awkward curves too, and when the rounds run out"""
    assert_same_lambdas(
        submission.search_lambda, reference.search_lambda, cases + endless, len(cases + endless)
    )


@strategies.drawn(cases=choices)
def test_inputs(submission, cases):
    """Leaves its arguments unchanged"""
    probes.assert_inputs_unchanged(submission.choose_lambda, cases[0])
