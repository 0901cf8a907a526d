"""Making direct calls of LAPACK visible: a tracer sees only Python frames, and these routines have none."""

import functools
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any

_SOLVERS = re.compile(r"[sd](gels[dsy]?|gglse|gesvd|gesdd|gejsv|gesv|getrf|posv|potrf|sysv|syev[drx]?|geqrf)")


@functools.cache
def expose_lapack() -> None:
    """Put a Python function in front of each solver. Call this before the student's imports."""
    from scipy.linalg import _flapack, lapack

    for name in filter(_SOLVERS.fullmatch, dir(_flapack)):
        visible = _in_python(getattr(_flapack, name), name)
        setattr(_flapack, name, visible)
        setattr(lapack, name, visible)


def _in_python(routine: Callable[..., Any], name: str) -> Callable[..., Any]:
    def visible(*args: Any, **kwargs: Any) -> Any:
        return routine(*args, **kwargs)

    code = visible.__code__.replace(co_name=name, co_qualname=name, co_filename="<lapack>")
    renamed = FunctionType(code, {"__name__": "scipy.linalg.lapack"}, name, None, visible.__closure__)
    renamed.__doc__ = routine.__doc__
    return renamed
