"""Lining two pandas objects up by their labels, along each axis where both have any."""

from typing import Any

from numgrade.model.messages import Message, say
from numgrade.runtime.codec import decode, encode

_MOST_SHOWN = 5


def aligned(expected: Any, got: Any, subject: Message) -> tuple[Any, Any] | Message:
    """Both, with `got` in the order of `expected`; or else which labels it lacks and adds."""
    expected = decode(encode(expected))  # So that its labels have the types that the student's came back in.
    for axis, (wanted, theirs) in enumerate(zip(expected.axes, got.axes)):
        if _is_default(wanted) or _is_default(theirs) or wanted.equals(theirs):
            continue
        lacking, extra = wanted[~wanted.isin(theirs)], theirs[~theirs.isin(wanted)]
        if len(lacking) or len(extra):
            labels = {"lacking": _listed(lacking), "extra": _listed(extra), "subject": subject}
            if axis:
                return say(
                    "%(subject)s lacks the columns %(lacking)s, and has the extra ones %(extra)s.", **labels
                )
            return say("%(subject)s lacks the rows %(lacking)s, and has the extra ones %(extra)s.", **labels)
        if wanted.is_unique and theirs.is_unique:
            got = got.take(theirs.get_indexer(wanted), axis=axis)
        elif len(wanted) == len(theirs):
            return say("%(subject)s has its repeated labels in another order.", subject=subject)
    return expected, got


def _is_default(index: Any) -> bool:
    """0, 1, 2 … with no name: what pandas gives where nobody chose labels."""
    return index.nlevels == 1 and index.name is None and index.tolist() == list(range(len(index)))


def _listed(index: Any) -> str:
    labels = [str(label)[:40] for label in index[:_MOST_SHOWN]] + ["…"] * (len(index) > _MOST_SHOWN)
    return f"[{', '.join(labels)}]"
