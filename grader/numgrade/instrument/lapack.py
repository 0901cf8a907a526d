"""Making direct calls of LAPACK visible: a tracer sees only Python frames, and these routines have none."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

_SOLVERS = """
gels gelsd gelss gelsy gglse gesvd gesdd gejsv gesv gesvx getrf posv posvx potrf pstrf sysv sysvx sytrf
syev syevd syevr syevx geev geqrf geqp3
"""
VISIBLE = tuple(precision + solver for solver in _SOLVERS.split() for precision in "sd")


@functools.cache
def expose_lapack() -> None:
    """Put a Python function in front of each solver. Call this before the student's imports."""
    from scipy.linalg import _flapack, lapack  # scipy's own routines look theirs up in the private module.

    for name in VISIBLE:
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
