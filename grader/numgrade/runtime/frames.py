"""Telling the student's code from the libraries' and ours."""

import os
import site
import sysconfig
import traceback
from functools import cache
from pathlib import Path
from types import FrameType, FunctionType

import numpy as np

Line = tuple[str, int]  # A file's name and a line in it.

_LIBRARIES = tuple(
    os.path.normcase(f"{folder}{os.sep}")
    for folder in (
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
        Path(np.__file__).parents[1],
        Path(__file__).parents[1],
    )
)


@cache
def is_library(filename: str) -> bool:
    generated = ("<frozen", "<string>", "<lapack>", "<decorator")
    return os.path.normcase(filename).startswith(_LIBRARIES + generated) or filename.endswith(
        (".pyx", ".pxi", ".pxd")
    )


def own_frames(error: BaseException) -> tuple[Line, ...]:
    """The last few of the student's lines in the traceback, outermost first."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    # Runaway recursion repeats one line a thousand times.
    return tuple(dict.fromkeys(frame for frame in frames if not is_library(frame[0])))[-8:]


def public_name(frame: FrameType) -> str:
    """The name that a user knows a library routine by: numpy.linalg.solve, not numpy.linalg._linalg.solve."""
    module, name = frame.f_globals.get("__name__") or "", frame.f_code.co_qualname
    if "<locals>" in name:  # A decorator's wrapper: name what it wraps.
        held = (frame.f_locals.get(variable) for variable in frame.f_code.co_freevars)
        if wrapped := next((f for f in held if isinstance(f, FunctionType)), None):
            module, name = wrapped.__module__ or "", wrapped.__qualname__
    return f"{module.partition('._')[0]}.{name}"
