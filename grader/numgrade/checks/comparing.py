"""Comparing a result with what was expected: first its type, then its shape, then its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from numgrade.checks.formatting import show_value
from numgrade.checks.labels import aligned, comparable
from numgrade.model.messages import Message, say
from numgrade.runtime.codec import Handle, is_pandas, offers, plain
from numgrade.runtime.session import Proxy


@dataclass(frozen=True)
class Tolerance:
    """An entry may be off by `rtol` of itself plus `atol`, which by default follows from the largest entry."""

    rtol: float = 1e-6
    atol: float | None = None

    @classmethod
    def of_largest(cls, rtol: float, expected: np.ndarray) -> "Tolerance":
        """A tolerance that allows every entry the error that `rtol` allows the largest entry of `expected`."""
        return cls(rtol, rtol * float(np.abs(expected).max(initial=1e-6, where=np.isfinite(expected))))

    def accepts(self, expected: np.ndarray, got: np.ndarray) -> np.ndarray:
        """For each entry, whether it is near enough."""
        with np.errstate(all="ignore"):
            size, error = np.abs(expected), np.abs(got - expected)
            near = error < self.rtol * size
            if near.all():
                return near
            atol = self._default_atol(size) if self.atol is None else self.atol
            near = (error <= self.rtol * size + atol) & np.isfinite(size)
        return near | (got == expected) | (np.isnan(got) & np.isnan(expected))

    def _default_atol(self, size: np.ndarray) -> np.ndarray:
        """Rounding errors scale with the largest entry, so `rtol` of that is allowed.

        But a small entry, such as a slope beside an intercept, still needs two digits, unless it is rounding noise.
        """
        largest = size.max(initial=0, where=np.isfinite(size))
        is_noise = size < 1e-12 * largest
        most = np.where(is_noise, 1e-6 * largest, np.maximum(0.01 * size, 1e-9 * largest))
        return np.asarray(np.maximum(np.minimum(self.rtol * largest, most), self.rtol * 1e-6))


@cache
def result_of(name: str) -> Message:
    return say("The result of %(name)s", name=name)


def numbers(value: Any, imaginary: bool = False) -> np.ndarray | None:
    """`value` as an array, or None if it is no rectangle of numbers: real ones, unless `imaginary` parts may be."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype.kind == "c" and imaginary:
        return array
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def agrees(expected: Any, got: Any, tolerance: Tolerance) -> bool:
    return not difference(expected, got, Message(""), tolerance)


def difference(
    expected: Any,
    got: Any,
    subject: Message,
    tolerance: Tolerance,
    parts: Sequence[str] = (),
    only: str | None = None,
) -> Message | None:
    """The first way in which `got` differs, or None. `parts` names a tuple's items, and `only` the one to compare."""
    if is_pandas(expected) and is_pandas(got):
        return _table_difference(expected, got, subject, tolerance)
    if offers(expected, "to_numpy"):
        expected = plain(expected)
    if is_pandas(got):
        got = plain(got)
    if isinstance(expected, set | frozenset):
        members = list(got) if is_sequence(got) else None
        if members is None or not all(isinstance(member, str | int | float) for member in members):
            return wrong_type(subject, got, say("a set"))
        same = set(members) == expected
        return None if same else _unequal(subject, show_value(set(members)), show_value(set(expected)))
    if isinstance(expected, dict):
        if not isinstance(got, dict) or set(got) != set(expected):
            return wrong_type(subject, got, say("a dict with the keys %(keys)s", keys=list(expected)))
        theirs, keys = [got[key] for key in expected], list(map(repr, expected))
        return difference(tuple(expected.values()), theirs, subject, tolerance, keys)
    if expected is None or isinstance(expected, str):
        same = type(got) is type(expected) and got == expected
        return None if same else _unequal(subject, show_value(got), repr(expected))
    wanted = None if isinstance(expected, tuple) else numbers(expected, imaginary=True)
    if wanted is not None:
        return _array_difference(wanted, got, subject, tolerance)
    if problem := wrong_length(got, len(expected), subject):
        return problem
    for i, pair in enumerate(zip(expected, got)):
        part = say("%(subject)s (item %(part)s)", subject=subject, part=parts[i] if parts else i)
        if (not only or parts[i] == only) and (problem := difference(*pair, part, tolerance)):
            return problem
    return None


def _unequal(subject: Message, got: str, expected: str) -> Message:
    return say("%(subject)s is %(got)s, not %(expected)s.", subject=subject, got=got, expected=expected)


def _table_difference(expected: Any, got: Any, subject: Message, tolerance: Tolerance) -> Message | None:
    """By label along each axis where both have labels, and by position otherwise."""
    matched = aligned(expected, got, subject)
    if isinstance(matched, Message):
        return matched
    expected, got = matched
    tables = [table.to_frame() if table.ndim == 1 else table for table in (expected, got)]
    wrong = np.zeros(tables[0].shape, bool)
    for j in range(wrong.shape[1]):
        columns = [table.iloc[:, j] for table in tables]
        right, theirs = (numbers(plain(column), imaginary=True) for column in columns)
        if right is not None and theirs is not None and right.ndim == theirs.ndim == 1:
            wrong[:, j] = ~tolerance.accepts(right, theirs)
        else:
            wrong[:, j] = [a != b and str(a) != str(b) for a, b in zip(*map(comparable, columns))]
    if not wrong.any():
        return None
    rows = []
    for i, j in np.argwhere(wrong)[:5]:
        label = repr(tables[0].index.tolist()[i]) + (
            f", {expected.columns[j]!r}" if expected.ndim == 2 else ""
        )
        wanted, found = (show_value(plain(table.iat[i, j])) for table in tables)
        rows.append(f"[{label}]: {found} ≠ {wanted}")
    return say(
        "%(subject)s differs in %(count)s of its rows (yours ≠ expected): %(rows)s",
        subject=subject,
        count=wrong.any(axis=1).sum(),
        rows="; ".join(rows),
    )


def wrong_type(subject: Message, got: Any, expected: Message) -> Message:
    if got is None:
        return say("%(subject)s is None. Is a return statement missing?", subject=subject)
    got = got._handle if isinstance(got, Proxy) else got
    kind = got.type_name if isinstance(got, Handle) else type(got).__name__
    kind = "list or tuple" if type(got) is list else kind  # They arrive alike.
    return say(
        "%(subject)s should be %(expected)s, not this %(type)s.",
        subject=subject,
        expected=expected,
        type=kind,
    )


def wrong_length(got: Any, length: int, subject: Message) -> Message | None:
    if not is_sequence(got):
        return wrong_type(subject, got, say("a sequence of %(n)s items", n=length))
    if len(got) != length:
        return say(
            "%(subject)s has length %(got)s, not %(expected)s.",
            subject=subject,
            got=len(got),
            expected=length,
        )
    return None


def wrong_shape(
    got: Any, shape: tuple[int, ...], subject: Message, imaginary: bool = False
) -> Message | None:
    array = numbers(got, imaginary)
    if array is not None and array.shape == shape:
        return None
    wanted = say("an array of numbers with shape %(shape)s", shape=shape) if shape else say("a single number")
    if array is None:
        return wrong_type(subject, got, wanted)
    if len(shape) == 1 and array.shape == (*shape, 1):
        return say(
            "%(subject)s is a column of shape %(got)s, where shape %(expected)s is asked.",
            subject=subject,
            got=array.shape,
            expected=shape,
        )
    return say(
        "%(subject)s has shape %(got)s, but should be %(expected)s.",
        subject=subject,
        got=array.shape,
        expected=wanted,
    )


def _array_difference(
    expected: np.ndarray, value: Any, subject: Message, tolerance: Tolerance
) -> Message | None:
    imaginary = expected.dtype.kind == "c"
    got = numbers(value, imaginary)
    if got is None or got.shape != expected.shape:
        return wrong_shape(value, expected.shape, subject, imaginary)
    if expected.tobytes() == got.tobytes():
        return None
    right = tolerance.accepts(expected, got)
    if right.all():
        return None
    at = tuple(int(i) for i in np.argwhere(~right)[0])
    values = {"got": f"{got[at]:.8g}", "expected": f"{expected[at]:.8g}"}
    if not expected.ndim:
        return _unequal(subject, **values)
    if tolerance.accepts(np.sort(expected, axis=None), np.sort(got, axis=None)).all():
        return say("%(subject)s has the right values in the wrong order.", subject=subject)
    return say(
        "%(subject)s is %(got)s at %(at)s, but should be %(expected)s.",
        subject=subject,
        at=list(at),
        **values,
    )
