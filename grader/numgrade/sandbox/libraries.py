"""What a fork server imports ahead, so that no submission pays for an import.

There are two fixed sets, since a server with everything loaded is slower to fork, and since one that
loaded more on demand would make a grade depend on who was graded before.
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
_FULL = """
matplotlib.backends.backend_agg matplotlib.pyplot pandas
scipy.interpolate scipy.ndimage scipy.optimize scipy.signal scipy.sparse.linalg scipy.stats
sklearn.compose sklearn.feature_selection sklearn.impute sklearn.linear_model sklearn.metrics
sklearn.model_selection sklearn.pipeline sklearn.preprocessing
"""
_BEYOND_BASIC = re.compile(
    r"(import|from)\b.*\b(pandas|sklearn|matplotlib|pylab|seaborn)\b"
    r"|\b(scipy|sp)\b.*\b(interpolate|ndimage|optimize|signal|sparse|special|stats)\b"
)


def needs_full(sources: Iterable[str]) -> bool:
    """A wrong guess costs only time."""
    return any(_BEYOND_BASIC.search(line[:300]) for source in sources for line in source.splitlines())


def preload(full: bool) -> None:
    import numpy as np

    from numgrade import runtime
    from numgrade.runtime.lapack import expose_lapack

    # A confined child cannot read numgrade, and a request may name any of the runtime's watches.
    for module in pkgutil.iter_modules(runtime.__path__, f"{runtime.__name__}."):
        importlib.import_module(module.name)
    for name in (_BASIC + _FULL * full).split():
        importlib.import_module(name)
    expose_lapack()
    # First calls set up buffers and import more, and would do so again in every child.
    X = np.vander(np.arange(6.0), 3)
    np.linalg.solve(np.linalg.qr(X)[1], np.setdiff1d(np.arange(4), [0]))
    importlib.import_module("scipy.linalg").solve_triangular(X[3:], X[0])
    if full:
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score

        cross_val_score(Ridge(), X, X[:, 0], cv=2, scoring="neg_mean_squared_error")
        find_thread_pools()
    warnings.simplefilter("ignore")


def find_thread_pools() -> object:
    """scikit-learn looks for them once, in /proc/self, which a child cannot read. It has no public way to ask."""
    from sklearn.utils.parallel import _get_threadpool_controller

    return _get_threadpool_controller()
