"""Hooks into the libraries, for the time of a study's runs: scikit-learn's fits, splits and metrics, and a few more.

Each hook hands the call, with the original routine, to the method of that name on a listener.
"""

import builtins
import functools
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from types import FunctionType
from typing import Any, Self

import numpy as np

# They only draw or describe, so a program goes on without those that are not installed.
_PLOTTING = """
altair bokeh cufflinks dtreeviz folium graphviz missingno pandas_profiling plotly plotnine pydot pydotplus
scikitplot seaborn sweetviz wordcloud ydata_profiling yellowbrick
"""


class Hooks(ExitStack):
    """Leaving it takes the hooks out again."""

    def __init__(self) -> None:
        super().__init__()
        self.listener: Any = None
        self._hooked: set[tuple[int, str]] = set()
        self._modules = 0

    def refresh(self) -> None:
        """Hook into whatever has been imported since the last time."""
        if self._modules == len(sys.modules):
            return
        self._modules = len(sys.modules)
        for owner, attribute, hook in _hookable():
            if (id(owner), attribute) not in self._hooked:
                self._hooked.add((id(owner), attribute))
                self._hook(owner, attribute, hook)

    def _hook(self, owner: Any, attribute: str, hook: str) -> None:
        original = getattr(owner, attribute)

        @functools.wraps(original)
        def hooked(*args: Any, **kwargs: Any) -> Any:
            if not self.listener:
                return original(*args, **kwargs)
            return getattr(self.listener, hook)(original, *args, **kwargs)

        setattr(owner, attribute, hooked)
        self.callback(setattr, owner, attribute, original)


def _hookable() -> Iterator[tuple[Any, str, str]]:
    yield np.random, "default_rng", "generator"
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        yield pyplot, "show", "nothing"
    if pandas := sys.modules.get("pandas"):
        yield pandas, "crosstab", "metric"
        yield pandas.DataFrame, "duplicated", "replayed"
    for function in list(vars(sys.modules.get("sklearn.metrics", builtins)).values()):
        # Scorers hold the public function, which is a wrapper. So the hook goes where that keeps what it wraps.
        if (wrapped := getattr(function, "__wrapped__", None)) and _takes_truth(function):
            cells = [cell for cell in function.__closure__ or () if cell.cell_contents is wrapped]
            yield from ((cell, "cell_contents", "metric") for cell in cells)
    for name, module in list(sys.modules.items()):
        for kind in list(vars(module).values()) if name.startswith("sklearn.") and module else ():
            if isinstance(kind, type) and kind.__module__ == name and kind.__name__ != "Pipeline":
                yield from _methods_of(kind)


def _methods_of(kind: type) -> Iterator[tuple[type, str, str]]:
    hooks = {"fit": "fit", "predict": "predict", "predict_proba": "predict", "split": "split"}
    if kind.__name__.endswith("Encoder"):
        hooks = {"fit": "encode", "fit_transform": "encode"}
    for method, hook in hooks.items():
        if type(vars(kind).get(method)) is FunctionType:
            yield kind, method, hook


def _takes_truth(function: Callable) -> bool:
    return inspect.isfunction(function) and [*inspect.signature(function).parameters][:1] == ["y_true"]


class Inert:
    """Stands for a plotting library, and for whatever is asked of it."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Self:
        return self

    def __getitem__(self, key: Any) -> Self:
        return self

    def __iter__(self) -> Iterator:
        return iter(())


def quiet_builtins() -> dict[str, Any]:
    """For a rerun: it displays nothing, and can import the plotting libraries that we lack."""

    def import_(name: str, *args: Any, **kwargs: Any) -> Any:
        library = name.partition(".")[0]
        if (
            library in _PLOTTING.split()
            and library not in sys.modules
            and not importlib.util.find_spec(library)
        ):
            return Inert()
        return builtins.__import__(name, *args, **kwargs)

    return vars(builtins) | {"__import__": import_, "print": Inert(), "display": Inert()}
