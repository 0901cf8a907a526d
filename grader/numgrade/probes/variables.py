"""Answers that are variables. Their findings never show the expected value, since that is the whole answer."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from numgrade.checks.comparing import Tolerance, agrees, is_sequence, numbers, wrong_shape, wrong_type
from numgrade.checks.functions import Submission
from numgrade.checks.labels import aligned
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import Message, say
from numgrade.runtime.codec import is_pandas


def assert_variable(
    submission: Submission,
    name: str,
    expected: Any,
    *,
    rtol: float = 1e-6,
    atol: float | None = None,
    leaky: Iterable[Any] = (),
) -> None:
    """The variable has the type, the shape, the labels and the values of `expected`.

    `leaky` has values that only work which uses held-out data arrives at. To match one in 6 digits is a leak,
    even within the tolerance.
    """
    __tracebackhide__ = True
    got = getattr(submission, name)
    # A leaky value that is very near the right one is told from it by more digits.
    telling = [digits for digits in (1e-6, 1e-9) if not agrees(expected, got, Tolerance(2 * digits, 0))]
    if telling and any(agrees(value, got, Tolerance(telling[0], 0)) for value in leaky):
        message = say("%(name)s has exactly the value that comes of using held-out data.", name=name)
        raise CheckFailed(Finding("leak", message, name))
    if not agrees(expected, got, Tolerance(rtol, atol)):
        form = _wrong_form(expected, got, Message(name))
        message = form or say("%(name)s does not have the right value.", name=name)
        raise CheckFailed(Finding("wrong-result", message, name))


def _wrong_form(expected: Any, got: Any, subject: Message) -> Message | None:
    if is_pandas(expected) and is_pandas(got):
        return problem if isinstance(problem := aligned(expected, got, subject), Message) else None
    if is_pandas(expected) and not is_sequence(got):
        return wrong_type(subject, got, Message(f"pandas.{type(expected).__name__}"))
    values = numbers(expected, imaginary=True)
    return None if values is None else wrong_shape(got, values.shape, subject, values.dtype.kind == "c")


def assert_is_choice(submission: Submission, name: str, letters: str) -> None:
    """The variable is one of the `letters`, in either case. This is all that a public check may ask."""
    __tracebackhide__ = True
    if _letter(getattr(submission, name)) not in list(letters.lower()):
        listed = ", ".join(f'"{letter}"' for letter in letters)
        message = say("%(name)s should be one of %(letters)s.", name=name, letters=listed)
        raise CheckFailed(Finding("wrong-result", message, name))


def assert_choice(
    submission: Submission, name: str, answer: str, why_not: Mapping[str, Message] | None = None
) -> None:
    """The variable is the letter `answer`, in either case. `why_not` explains wrong letters to who chose them."""
    __tracebackhide__ = True
    if not _letter(answer):
        raise ValueError(f"the answer to {name} must be a letter, not {answer!r}")
    if (chosen := _letter(getattr(submission, name))) != _letter(answer):
        message = say("%(name)s is not the right choice.", name=name)
        reasons = tuple(why for letter, why in (why_not or {}).items() if _letter(letter) == chosen)
        raise CheckFailed(Finding("wrong-result", message, name, details=reasons))


def _letter(value: Any) -> str:
    """B, b and (b) are one answer, also as a Chinese keyboard types them."""
    return unicodedata.normalize("NFKC", value).strip(" \t\n().。").lower() if isinstance(value, str) else ""
