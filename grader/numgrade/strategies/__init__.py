"""Cases for numerical checks: Hypothesis strategies, builders of arrays, and families of hard cases."""

from numgrade.runtime.arguments import Formula
from numgrade.strategies.builders import (
    clear_of_zero,
    drawn,
    easy_system,
    generators,
    make_folds,
    regression_data,
    with_singular_values,
)
from numgrade.strategies.cross_validation import (
    copied_folds,
    fold_cases,
    steady_data,
    steady_folds,
    with_constant,
    with_gaps,
    with_outliers,
    with_repeats,
)
from numgrade.strategies.families import (
    awkward_lists,
    coincidences,
    hard_to_stop,
    near_twins,
    polynomial_bases,
    rescaled,
    shapes,
    special_matrices,
)
from numgrade.strategies.linear import any_rank_systems, method_systems, ridge_sweeps, systems

__all__ = [
    "copied_folds",
    "fold_cases",
    "steady_data",
    "steady_folds",
    "with_outliers",
    "with_repeats",
    "with_constant",
    "with_gaps",
    "Formula",
    "any_rank_systems",
    "awkward_lists",
    "clear_of_zero",
    "coincidences",
    "drawn",
    "easy_system",
    "generators",
    "hard_to_stop",
    "make_folds",
    "method_systems",
    "near_twins",
    "polynomial_bases",
    "regression_data",
    "rescaled",
    "ridge_sweeps",
    "shapes",
    "special_matrices",
    "systems",
    "with_singular_values",
]
