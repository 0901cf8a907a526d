"""Is the result the right one?"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from numgrade.checks.api import wrong_result
from numgrade.checks.comparing import Tolerance, difference, is_sequence, numbers, result_of, wrong_shape
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import RUNNING, as_function
from numgrade.instrument.numbers import flat_numbers
from numgrade.model.findings import Picture
from numgrade.model.messages import say
from numgrade.runtime.arguments import copied
from numgrade.runtime.state import reseed

# From the case, what was expected and what came back.
Illustration = Callable[[Case, Any, Any], Picture | None]


def assert_returns(
    function: Function | Callable,
    case: Case,
    expected: Any,
    *,
    rtol: float = 1e-6,
    atol: float | None = None,
    parts: Sequence[str] = (),
    only: str | None = None,
    picture: Illustration | None = None,
) -> None:
    """The result has the type, the shape and the values of `expected`.

    An entry may be off by `rtol` of itself plus `atol`, which is by default `rtol` of the largest entry,
    but at most 1% of an entry that is not rounding noise.
    `parts` names the items of a tuple, for the message; `only` judges one of them.
    """
    __tracebackhide__ = True
    if only and only not in parts:
        raise ValueError(f"only={only!r} is not one of the parts {tuple(parts)}")
    function = as_function(function, case)
    got = function.value(case)
    subject = result_of(function.name if parts else function.last_asked)
    if problem := difference(expected, got, subject, Tolerance(rtol, atol), parts, only):
        raise wrong_result(
            function, case, problem, got, expected, picture and picture(case, expected, got), parts
        )


def assert_matches(
    function: Function | Callable, reference: Function | Callable, case: Case, **options: Any
) -> None:
    """The result is that of `reference`. Takes the options of `assert_returns`."""
    __tracebackhide__ = True
    assert_returns(function, case, answer_of(reference, case), **options)


def assert_same_numbers(
    function: Function | Callable,
    reference: Function | Callable,
    case: Case,
    rtol: float = 1e-6,
    parts: Sequence[str] = (),
) -> None:
    """The result holds the reference's numbers, in any shape and order.

    For partial credit: work whose one mistake is its layout shows by this that it computes the right thing.
    """
    __tracebackhide__ = True
    expected = reference(**case)
    wanted, got = (np.sort(flat_numbers(value)) for value in (expected, as_function(function, case)(**case)))
    if wanted.shape != got.shape or not Tolerance.of_largest(rtol, wanted).accepts(wanted, got).all():
        assert_returns(function, case, expected, rtol=rtol, parts=parts)


def answer_of(reference: Function | Callable, case: Case, seed: int = 0) -> Any:
    """With `random` and `numpy.random` in the state that the student's call starts from."""
    if isinstance(reference, Function):
        return reference.value(case, seed)
    if RUNNING.get():
        reseed(seed)
    return reference(**copied(dict(case)))


def array_from(
    function: Function | Callable, case: Case, shape: tuple[int, ...], part: Sequence[int] = ()
) -> np.ndarray:
    """The result as floats, failing the check unless it has `shape`. `part` indexes into the result first."""
    __tracebackhide__ = True
    function = as_function(function, case)
    got = whole = function.run(case).value
    subject = result_of(function.name)
    for i in part:
        if not (is_sequence(got) and len(got) > i):
            raise wrong_result(
                function, case, say("%(subject)s lacks one of its parts.", subject=subject), whole
            )
        got = got[i]
    if problem := wrong_shape(got, shape, subject):
        raise wrong_result(function, case, problem, whole)
    return np.asarray(numbers(got))
