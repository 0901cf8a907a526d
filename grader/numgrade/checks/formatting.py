"""Values as text: arguments exactly, so that a call can be pasted, and results briefly."""

import copy
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from numgrade.model.messages import printable
from numgrade.runtime.codec import is_pandas, offers

_LONGEST_VALUE = 1200


def show_call(name: str, args: tuple, kwargs: Mapping[str, Any]) -> str:
    parts = [*map(_literal, args), *(f"{key}={_literal(value)}" for key, value in kwargs.items())]
    short = f"{name}({', '.join(parts)})"
    if len(short) <= 80 and "\n" not in short:
        return short
    return f"{name}(\n" + "".join(textwrap.indent(part, "    ") + ",\n" for part in parts) + ")"


def show_value(value: Any, parts: Sequence[str] = ()) -> str:
    """`parts` names the items of a tuple, which then get a line each."""
    if parts and isinstance(value, list | tuple) and len(value) == len(parts):
        return "\n".join(f"{part} = {show_value(item)}" for part, item in zip(parts, value))
    text = printable(value.to_string(max_rows=20) if is_pandas(value) else _brief(value))
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + " …"


def _literal(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).replace("nan", "np.nan").replace("inf", "np.inf")
    if offers(value, "toarray"):
        return f"scipy.sparse.{type(value).__name__}({_literal(value.toarray())})"
    if offers(value, "columns"):
        return f"pd.DataFrame({_literal(value.to_dict('list'))}, index={_literal(value.index.tolist())})"
    if is_pandas(value):
        return f"pd.Series({_literal(value.tolist())}, index={_literal(value.index.tolist())})"
    if isinstance(value, np.ndarray):
        rows = value.tolist()
        stacked = value.ndim == 2 and value.size > 6
        return (
            "np.array([" + ",\n          ".join(map(_literal, rows)) + "])"
            if stacked
            else f"np.array({_literal(rows)})"
        )
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_literal, value)) + (",)" if len(value) == 1 else ")")
    if isinstance(value, list):
        return (
            "[" + (",\n " if value and isinstance(value[0], tuple) else ", ").join(map(_literal, value)) + "]"
        )
    if isinstance(value, Iterator):
        return f"iter({_literal(list(copy.copy(value)))})"
    if isinstance(value, np.generic):
        return _literal(value.item())
    return getattr(value, "__name__", None) or repr(value)


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 400:
            return f"<array of shape {value.shape}>"
        return _brief(value.tolist())
    if isinstance(value, list | tuple):
        parts = [_brief(item) for item in value[:100]] + ["…"] * (len(value) > 100)
        nested = any(isinstance(item, list | tuple | np.ndarray) for item in value[:100])
        inside = (
            ",\n ".join(p.replace("\n", "\n ") for p in parts)
            if nested and sum(map(len, parts)) > 60
            else ", ".join(parts)
        )
        return f"[{inside}]"  # Lists, tuples and arrays count alike, so they look alike.
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_brief(item)}" for key, item in value.items()) + "}"
    # Adding 0 turns -0 into 0.
    return f"{value + 0:.8g}" if isinstance(value, float | complex) else repr(value)
