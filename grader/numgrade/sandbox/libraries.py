"""What a fork server imports ahead, so that no submission pays for an import.

Most work needs only the basic ones. Work that names more goes to a second server, which is slower to fork,
and which loads each group of extras when it is first named.
"""

import importlib
import pkgutil
import re
import warnings
from collections.abc import Iterable

_BASIC = """
collections copy dataclasses decimal fractions functools itertools math operator statistics typing
numpy.ma numpy.polynomial numpy.random numpy.typing scipy.linalg
"""
_PLOTS = "matplotlib.backends.backend_agg matplotlib.pyplot"
_MODELS = """
pandas scipy.interpolate scipy.ndimage scipy.optimize scipy.signal scipy.sparse.linalg scipy.stats
sklearn.compose sklearn.feature_selection sklearn.impute sklearn.linear_model sklearn.metrics
sklearn.model_selection sklearn.pipeline sklearn.preprocessing
"""
_SIGNS = {
    # pandas, and scikit-learn's displays, import matplotlib themselves when they are asked to draw.
    "plots": re.compile(r"(import|from)\b.*\b(matplotlib|pylab|seaborn|pandas)\b|Display[.(]|plot_tree"),
    "models": re.compile(
        r"(import|from)\b.*\b(pandas|sklearn|seaborn)\b"
        r"|\b(scipy|sp)\b.*\b(interpolate|ndimage|optimize|signal|sparse|special|stats)\b"
    ),
}

Extras = frozenset[str]
NO_EXTRAS, ALL_EXTRAS = Extras(), Extras(_SIGNS)


def extras_for(sources: Iterable[str]) -> Extras:
    """A wrong guess costs only time."""
    text = "\n".join(line[:300] for source in sources for line in source.splitlines())
    return Extras(group for group, sign in _SIGNS.items() if sign.search(text))


def preload() -> None:
    import numpy as np

    from numgrade import instrument
    from numgrade.instrument.lapack import expose_lapack

    # A confined child cannot read numgrade, and a request may name any of the instruments.
    for module in pkgutil.walk_packages(instrument.__path__, f"{instrument.__name__}."):
        importlib.import_module(module.name)
    _import(_BASIC)
    expose_lapack()
    # First calls set up buffers and import more, and would do so again in every child.
    X = np.vander(np.arange(6.0), 3)
    np.linalg.solve(np.linalg.qr(X)[1], np.setdiff1d(np.arange(4), [0]))
    importlib.import_module("scipy.linalg").solve_triangular(X[3:], X[0])


def load_extras(extras: Extras) -> None:
    if "plots" in extras:
        _import(_PLOTS)
    if "models" in extras:
        _import(_MODELS)
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score

        X = [[1.0, row] for row in range(4)]
        cross_val_score(Ridge(), X, [0, 1, 3, 2], cv=2, scoring="neg_mean_squared_error")
        find_thread_pools()
    warnings.simplefilter("ignore")  # Last, since libraries add filters of their own.


def _import(names: str) -> None:
    for name in names.split():
        importlib.import_module(name)


def find_thread_pools() -> object:
    """scikit-learn looks for them once, in /proc/self, which a child cannot read. It has no public way to ask."""
    from sklearn.utils.parallel import _get_threadpool_controller

    return _get_threadpool_controller()
