"""Lining two pandas objects up by their labels, along each axis where both have any."""

from typing import Any

from numgrade.model.messages import Message, say
from numgrade.runtime.codec import decode, encode

_MOST_SHOWN = 5


def aligned(expected: Any, got: Any, subject: Message) -> tuple[Any, Any] | Message:
    """Both, with `got` in the order of `expected`; or else how its labels or shape differ, without a value."""
    expected = decode(encode(expected))  # So that its labels have the types that the student's came back in.
    if got.ndim > expected.ndim:
        return say(
            "%(subject)s should be a Series, not a DataFrame with the columns %(columns)s.",
            subject=subject,
            columns=_listed(comparable(got.columns)),
        )
    if got.ndim < expected.ndim:
        return say(
            "%(subject)s should be a DataFrame with the columns %(columns)s, not a Series.",
            subject=subject,
            columns=_listed(comparable(expected.columns)),
        )
    for axis, indexes in enumerate(zip(expected.axes, got.axes)):
        if any(map(_is_default, indexes)):
            continue
        wanted, theirs = map(comparable, indexes)
        if wanted == theirs:
            continue
        if problem := _other_labels(wanted, theirs, axis, subject):
            return problem
        if len(wanted) == len(theirs):
            positions = {label: i for i, label in enumerate(theirs)}
            if len(positions) < len(theirs):
                return say("%(subject)s has its repeated labels in another order.", subject=subject)
            got = got.take([positions[label] for label in wanted], axis=axis)
    if got.shape != expected.shape:
        return say(
            "%(subject)s has shape %(got)s, but should be %(expected)s.",
            subject=subject,
            got=got.shape,
            expected=expected.shape,
        )
    return expected, got


def comparable(labels: Any) -> list:
    """As plain values: pandas raises when it compares some kinds of index, and NaN does not equal itself."""

    def plain(label: Any) -> Any:
        if isinstance(label, list | tuple):
            return tuple(map(plain, label))
        return label if label == label else None

    return [plain(label) for label in labels.tolist()]


def _other_labels(wanted: list, theirs: list, axis: int, subject: Message) -> Message | None:
    common = set(wanted) & set(theirs)
    lacking, extra = (
        _listed([label for label in dict.fromkeys(labels) if label not in common])
        for labels in (wanted, theirs)
    )
    what = say("columns") if axis else say("rows")
    words = {"subject": subject, "what": what}
    if not common.issuperset(wanted) and not common.issuperset(theirs):
        return say(
            "%(subject)s has the %(what)s %(extra)s, where %(lacking)s are asked.",
            extra=extra,
            lacking=lacking,
            **words,
        )
    if not common.issuperset(wanted):
        return say("%(subject)s lacks the %(what)s %(lacking)s.", lacking=lacking, **words)
    if not common.issuperset(theirs):
        return say("%(subject)s has the extra %(what)s %(extra)s.", extra=extra, **words)
    return None


def _is_default(index: Any) -> bool:
    """0, 1, 2 … with no name: what pandas gives where nobody chose labels."""
    return index.nlevels == 1 and index.name is None and index.tolist() == list(range(len(index)))


def _listed(labels: list) -> str:
    """With quotes, so that 2020 and '2020' look different."""
    shown = [repr(label)[:40] for label in labels[:_MOST_SHOWN]] + ["…"] * (len(labels) > _MOST_SHOWN)
    return f"[{', '.join(shown)}]"
