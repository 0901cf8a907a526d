"""What the libraries' hooks do in one run: they replay splits, remember fits, and see what the metrics are given."""

import copy
import pickle
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from numgrade.instrument.studies.meetings import Meeting, Model, as_rows
from numgrade.instrument.studies.running import Running

# In the names of such metrics.
_OF_PROBABILITIES = (
    "auc",
    "curve",
    "log_loss",
    "average_precision",
    "brier",
)


class Listener:
    """Each public method takes the original routine, and then its arguments."""

    def __init__(self, running: Running) -> None:
        self._running = running
        self._models: dict[int, Model] = {}  # By the id of each that was fitted.

    def nothing(self, original: Callable, *args: Any, **kwargs: Any) -> None:
        pass

    def generator(self, original: Callable, seed: Any = None) -> Any:
        return original(np.random.randint(2**31) if seed is None else seed)

    def replayed(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        return copy.deepcopy(self._running.as_plain(original, lambda: original(*args, **kwargs)))

    def encode(self, original: Callable, encoder: Any, *args: Any, **kwargs: Any) -> Any:
        names = getattr(args[0], "columns", [getattr(args[0], "name", None)]) if args else ()
        for column in self._running.memory.tables.columns if self._running.is_plain else ():
            column.is_encoded |= column.name in names
        return original(encoder, *args, **kwargs)

    def split(self, original: Callable, splitter: Any, X: Any = None, *args: Any, **kwargs: Any) -> Any:
        running = self._running
        if running.depth:
            return original(splitter, X, *args, **kwargs)
        parts = running.as_plain(
            ("split", _rows_in(X)), lambda: self._call(lambda: list(original(splitter, X, *args, **kwargs)))
        )
        running.restore_seed()
        line = running.spot("fit").line
        running.log.splits += [(line, len(train), len(test)) for train, test in parts]
        return iter(copy.deepcopy(parts))

    def metric(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        running, values = self._running, dict[Any, Any](enumerate(args)) | kwargs
        given = [*range(len(args)), *(name for name in kwargs if name.startswith("y_"))][:2]
        if (
            running.depth
            or len(given) < 2
            or not 0 < _rows_in(values[given[0]]) == _rows_in(values[given[1]])
        ):
            return original(*args, **kwargs)
        is_probability = any(word in original.__name__ for word in _OF_PROBABILITIES)
        values |= zip(
            given, running.meet(running.spot("metric"), values[given[0]], values[given[1]], is_probability)
        )
        args, kwargs = tuple(map(values.get, range(len(args)))), {name: values[name] for name in kwargs}
        return running.output(original, lambda: self._call(original, *args, **kwargs))

    def fit(self, original: Callable, model: Any, *args: Any, **kwargs: Any) -> Any:
        running, kind = self._running, type(model).__name__
        if running.depth or not hasattr(model, "predict"):
            return original(model, *args, **kwargs)
        spot = running.spot("search" if kind.endswith("CV") else "fit")
        fit, y = (spot, len(running.log.meetings[spot])), args[1] if args[1:] else kwargs.get("y")
        running.log.meetings[spot].append(Meeting(as_rows(y, y), (str(getattr(y, "name", "")),)))
        running.restore_seed()
        if not self._recall(model, key := running.next_key(kind), inputs := _digest(model, args, kwargs)):
            running.log.refitted.add(fit)
            self._call(original, model, *args, **kwargs)
            self._remember(model, key, inputs)
        if running.alteration.rig and spot.kind == "search":
            self._call(running.alteration.rig, spot, fit[1], (model, args), False)
        running.restore_seed()
        self._models[id(model)] = running.model = Model(_kind_of(model), fit)
        return model

    def predict(self, original: Callable, model: Any, *args: Any, **kwargs: Any) -> Any:
        running = self._running
        if running.depth:
            return original(model, *args, **kwargs)
        predicted = running.output(original, lambda: self._call(original, model, *args, **kwargs))
        # A search predicts by a model of its own, whose fit was the search's.
        running.model = self._models.get(id(model), Model(_kind_of(model), running.model.fit))
        is_class = original.__name__ == "predict" and not running.alteration.frozen
        confidence = self._confidence(model, args[:1]) if is_class else None
        running.predictions[id(predicted)] = predicted, running.model, confidence
        return predicted

    def _confidence(self, model: Any, rows: tuple) -> np.ndarray | None:
        """A row of numbers for each of the rows, if the model has such."""
        for method in ("decision_function", "predict_proba"):
            with suppress(Exception):
                confidence = self._call(getattr(model, method), *rows)
                return confidence if type(confidence) is np.ndarray else None
        return None

    def _call(self, original: Callable, *args: Any, **kwargs: Any) -> Any:
        self._running.depth += 1
        try:
            return original(*args, **kwargs)
        finally:
            self._running.depth -= 1

    def _recall(self, model: Any, key: Hashable, inputs: str) -> bool:
        known_inputs, state = self._running.memory.values.get(key, ("", b""))
        is_known = bool(state) and (self._running.alteration.frozen or inputs == known_inputs)
        if is_known:
            vars(model).update(pickle.loads(state))
        return is_known

    def _remember(self, model: Any, key: Hashable, inputs: str) -> None:
        memory = self._running.memory
        if self._running.is_plain and inputs and memory.room > 0:
            with suppress(Exception):  # It may hold a function of the student's.
                parameters = model.get_params(deep=False)
                state = pickle.dumps({name: v for name, v in vars(model).items() if name not in parameters})
                memory.values[key] = inputs, state
                memory.room -= len(state)


def _kind_of(model: Any) -> str:
    return f"{type(model).__name__} {getattr(model, 'n_features_in_', 0)}"


def _digest(model: Any, args: tuple, kwargs: dict[str, Any]) -> str:
    """Of all that a fit depends on, or "" if it also depends on a state."""
    import joblib

    with suppress(Exception):
        parameters = model.get_params()
        if not parameters.get("warm_start") and np.random.RandomState not in map(type, parameters.values()):
            return str(joblib.hash((model.get_params(deep=False), args, kwargs)))
    return ""


def _rows_in(value: Any) -> int:
    shape = (len(value),) if isinstance(value, list | tuple | range) else getattr(value, "shape", ())
    return next(iter(shape), 0)
