"""Experiments on a function. Each passes quietly, or fails its check with a finding.

A probe takes a function of the `submission` fixture, or any plain function of trusted code,
and a case: the call's arguments as a dict, by parameter name.
"""

from numgrade.probes.contract import assert_inputs_unchanged, assert_rejects
from numgrade.probes.estimators import assert_estimator
from numgrade.probes.leaks.blocks import assert_blocks_held_out
from numgrade.probes.leaks.cv_error import assert_only_scored
from numgrade.probes.leaks.dependence import (
    assert_no_leak,
    earlier_rows,
    suspect_cases,
    training_rows,
    with_own_row,
)
from numgrade.probes.leaks.folds import assert_folds_held_out
from numgrade.probes.leaks.programs import assert_held_out
from numgrade.probes.method import assert_at_most, assert_avoids, assert_no_gram
from numgrade.probes.randomness import assert_same_distribution
from numgrade.probes.splits import assert_same_splits, assert_splits_held_out, cv_curve, splits_from
from numgrade.probes.stability import Problem, assert_stable
from numgrade.probes.values import array_from, assert_matches, assert_returns, assert_same_numbers
from numgrade.probes.variables import assert_choice, assert_is_choice, assert_variable

__all__ = [
    "Problem",
    "array_from",
    "assert_at_most",
    "assert_avoids",
    "assert_choice",
    "assert_estimator",
    "assert_blocks_held_out",
    "assert_folds_held_out",
    "assert_held_out",
    "assert_inputs_unchanged",
    "assert_is_choice",
    "assert_matches",
    "assert_no_gram",
    "assert_no_leak",
    "assert_only_scored",
    "assert_rejects",
    "assert_returns",
    "assert_same_distribution",
    "assert_same_numbers",
    "assert_same_splits",
    "assert_splits_held_out",
    "assert_stable",
    "assert_variable",
    "cv_curve",
    "earlier_rows",
    "splits_from",
    "suspect_cases",
    "training_rows",
    "with_own_row",
]
