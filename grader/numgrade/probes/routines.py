"""Refusing a pattern that names no routine which can be watched: its check could never fail."""

import difflib
import importlib
import inspect
import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from types import FunctionType

from numgrade.instrument.lapack import VISIBLE
from numgrade.instrument.tracer import routine_names

# Known to be Python code, so that the usual patterns are accepted with no library imported.
_FAMILIAR = {
    "numpy": "polyfit",
    "numpy.linalg": "cond lstsq matrix_rank pinv svd",
    "scipy.linalg": "pinvh svdvals",
    "scipy.linalg.lapack": " ".join(VISIBLE),
    "scipy.optimize": "minimize",
    "scipy.sparse.linalg": "bicg cg gmres lsmr lsqr minres qmr svds",
    "sklearn.linear_model": "Ridge.fit",
}
FAMILIAR = tuple(f"{module}.{name}" for module, names in _FAMILIAR.items() for name in names.split())
# Where a pattern that begins with a wildcard is looked for, the quickest to import first.
_LIBRARIES = """
numpy.polynomial statistics scipy.linalg scipy.stats scipy.signal pandas sklearn.linear_model sklearn.impute
sklearn.feature_selection sklearn.pipeline
"""


def watchable(routines: Sequence[str]) -> tuple[str, ...]:
    """`routines`, once each of these patterns is known to match a routine that is written in Python."""
    if isinstance(routines, str):
        raise ValueError(f"routines must be a list of patterns, as in [{routines!r}]")
    return tuple(map(_watchable, routines))


@cache
def _watchable(pattern: str) -> str:
    passed = set()
    for name in itertools.chain(FAMILIAR, routines_near(pattern)):
        if fnmatchcase(name, pattern):
            return pattern
        passed.add(name)
    close = difflib.get_close_matches(pattern, passed, 1, cutoff=0.85)
    raise ValueError(
        f"{pattern!r} matches no routine that can be watched: it is mistyped, or compiled code"
        + "".join(f" (the nearest is {name})" for name in close)
    )


def routines_near(pattern: str) -> Iterator[str]:
    """The names of the Python routines in the library that `pattern` begins with, or else in the usual ones."""
    packages = list(itertools.takewhile(str.isidentifier, pattern.split(".")[:-1]))
    for module in itertools.accumulate(packages, "{}.{}".format):
        with suppress(ImportError):  # The last parts may name a class.
            importlib.import_module(module)
    if packages:
        yield from _loaded_routines(packages[0])
        return
    for module in _LIBRARIES.split():
        with suppress(ImportError):
            importlib.import_module(module)
        yield from _loaded_routines(module.partition(".")[0])


def _loaded_routines(library: str) -> Iterator[str]:
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == library]
    values = [value for module in modules for value in list(vars(module).values())]
    members = [member for value in values if inspect.isclass(value) for member in vars(value).values()]
    for value in values + members:
        # numpy's dispatchers, class methods and decorated functions all say what they wrap.
        function = inspect.unwrap(value) if callable(value) or type(value) is classmethod else None
        if isinstance(function, FunctionType):
            yield from routine_names(function.__code__, function.__globals__)
