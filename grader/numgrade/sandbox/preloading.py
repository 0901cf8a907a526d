"""What a fork server imports ahead, so that no submission pays for an import.

Most work needs only the basic ones. Work that names more goes to a second server, which is slower to fork,
and which loads each extra when it is first named.
"""

import importlib
import io
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from numgrade.model.limits import MIB
from numgrade.runtime.interpreter import Request
from numgrade.runtime.session import Session

_BASIC = """
collections copy dataclasses decimal fractions functools itertools math operator statistics typing
numpy.ma numpy.polynomial numpy.random numpy.typing scipy.linalg numgrade.runtime.cell_runner
"""
_SCIPY = "integrate interpolate ndimage optimize signal sparse sparse.linalg spatial special stats"
_SKLEARN = """
cluster compose datasets decomposition discriminant_analysis dummy ensemble feature_selection impute kernel_ridge
linear_model metrics model_selection naive_bayes neighbors neural_network pipeline preprocessing svm tree
"""
# Each extra library, with a pattern that shows its use.
_SIGNS = {
    # pandas, and scikit-learn's displays, import matplotlib themselves when they are asked to draw.
    "matplotlib.pyplot": r"matplotlib|pylab|seaborn|\.(plot|hist|boxplot)\b|plotting|Display[.(]|plot_tree",
    "pandas": "pandas|seaborn|as_frame",
    "sklearn": "sklearn",
    **{f"scipy.{name}": rf"\b(scipy|sp)\b.*\b{name}\b" for name in _SCIPY.split()},
    **{f"sklearn.{name}": rf"sklearn\b.*\b{name}\b" for name in _SKLEARN.split()},
    "IPython.display": "IPython",
    "doctest": "(?m)^>>> ",
    "numpy.testing": r"(\.|import )testing\b",
    "pytest": r"import pytest|from pytest",
    "unittest.mock": "unittest",
    # A confined child cannot read numgrade. These are for a notebook's tests.
    "numgrade.checks.notebook_tests": r"\bprobes\b",
    "numgrade.probes": r"\bprobes\b",
    "numgrade.strategies": r"numgrade\b.*\bstrategies",
}
# Few lines match this, and only those are searched for each pattern.
_ANY_SIGN = re.compile(
    r"plot|pylab|seaborn|hist|Display|pandas|as_frame|sklearn|scipy|sp\.|IPython|>>> |test|probes|numgrade"
)

_CALLS_TO_WARM_UP = 12  # Python specialises a function's code after eight.

Extras = frozenset[str]
NO_EXTRAS, ALL_EXTRAS = Extras(), Extras(_SIGNS)


def extras_for(sources: Iterable[str]) -> Extras:
    """The extra libraries that these sources seem to use. A wrong guess costs only time."""
    lines = (line[:300] for source in sources for line in source.splitlines())
    text = "\n".join(filter(_ANY_SIGN.search, lines))
    return Extras(name for name, sign in _SIGNS.items() if text and re.search(sign, text))


def preload() -> None:
    from numgrade import instrument
    from numgrade.instrument.lapack import expose_lapack

    # A confined child cannot read numgrade, and a request may name any of the instruments.
    for module in pkgutil.walk_packages(instrument.__path__, f"{instrument.__name__}."):
        importlib.import_module(module.name)
    for name in _BASIC.split():
        importlib.import_module(name)
    expose_lapack()
    # First calls set up buffers, fill caches and import more, and would do so again in every child.
    session = Session({"solve": _solve}, MIB)
    for seed in range(_CALLS_TO_WARM_UP):
        session.reset()
        session.call(Request("solve", None, (np.vander(np.arange(6.0), 3), [0]), seed=seed))


def _solve(X: np.ndarray, left_out: list[int]) -> tuple:
    R = np.linalg.qr(np.vstack([X[np.setdiff1d(np.arange(6), left_out)], np.eye(3)]))[1]
    x = sys.modules["scipy.linalg"].solve_triangular(R, np.linalg.solve(R, X.mean(axis=0) / X.std()))
    return np.linalg.lstsq(R, x)[0], [float(np.linalg.svd(X)[1].sum()), x[0], len(x), np.argmin(x)]


def load_extras(extras: Extras) -> None:
    for name in sorted(extras):
        importlib.import_module(name)
    warnings.simplefilter("ignore")  # Last, since libraries add filters of their own.
    for libraries, use in _FIRST_USES.items():
        if extras & set(libraries) and sys.modules.keys() >= set(libraries):
            use()


def _fit(X: Any = ((0.0,), (1.0,), (2.0,), (4.0,))) -> None:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_score

    cross_val_score(Ridge(), X, [0, 1, 3, 2], cv=2, scoring="neg_mean_squared_error")
    find_thread_pools()


def _table() -> Any:
    import pandas as pd

    table = pd.read_csv(io.StringIO("x,y\n0,1\n1,1\n2,2\n4,3"))
    repr(table.groupby("y").mean().describe())
    return table


def _draw() -> None:
    from matplotlib import figure, pyplot

    pyplot.scatter([0], [1], label="x")
    pyplot.legend()
    pyplot.close()
    # It would lay out all text, only to move the margins of a plot that nobody sees.
    figure.Figure.tight_layout = lambda *args, **kwargs: None  # type: ignore[method-assign]


def _draw_table() -> None:
    from matplotlib import pyplot

    pyplot.close(_table().plot().figure)


# A library's first use imports and sets up much more, and would do so again in every child.
_FIRST_USES: dict[tuple[str, ...], Callable[[], object]] = {
    ("sklearn",): _fit,
    ("pandas",): _table,
    ("pandas", "sklearn"): lambda: _fit(_table()),
    ("matplotlib.pyplot",): _draw,
    ("matplotlib.pyplot", "pandas"): _draw_table,
}


def find_thread_pools() -> object:
    """scikit-learn looks for them once, in /proc/self, which a child cannot read. It has no public way to ask."""
    from sklearn.utils.parallel import _get_threadpool_controller

    return _get_threadpool_controller()
