"""The messages between grader and child. The child trusts the grader's pickles; the grader reads only JSON."""

import base64
import json
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from numgrade.runtime.outcome import Outcome
from numgrade.runtime.plain import ARRAY_TYPES, Opaque

HEADER = struct.Struct("<I")  # Each message begins with its length.
GATE = 0  # The handle of the callable that every request comes with: see own_modules.
_DEEPEST = 50


class BadReply(Exception):
    pass


@dataclass(frozen=True)
class Callback:
    """The child asks the grader to call one of the callables that it was handed."""

    handle: int
    args: list[Any]
    kwargs: dict[str, Any]


def framed(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload


@dataclass(frozen=True)
class Handle:
    number: int


def with_handles(value: Any, callables: list[Callable]) -> Any:
    """`value` with each callable kept back in `callables`, and a handle in its place."""
    if callable(value):
        callables.append(value)
        return Handle(len(callables) - 1)
    if type(value) in (list, tuple):
        return type(value)(with_handles(item, callables) for item in value)
    return (
        {key: with_handles(item, callables) for key, item in value.items()} if type(value) is dict else value
    )


def with_proxies(value: Any, proxy: Callable[[int], Callable]) -> Any:
    if isinstance(value, Handle):
        return proxy(value.number)
    if type(value) in (list, tuple):
        return type(value)(with_proxies(item, proxy) for item in value)
    return {key: with_proxies(item, proxy) for key, item in value.items()} if type(value) is dict else value


def encode_reply(reply: Outcome | Callback) -> bytes:
    if isinstance(reply, Callback):
        return json.dumps(["callback", _encode([reply.args, reply.kwargs]), reply.handle]).encode()
    rest = {key: value for key, value in vars(reply).items() if key != "value" and value}
    return json.dumps(["outcome", _encode(reply.value), rest], default=vars).encode()


def decode_reply(payload: bytes) -> Outcome | Callback:
    """Raises BadReply, and nothing else, whatever the bytes are."""
    try:
        kind, encoded, rest = json.loads(payload)
        value = _decode(encoded, 0)
        if kind == "callback":
            return msgspec.convert({"handle": rest, "args": value[0], "kwargs": value[1]}, Callback)
        if kind != "outcome":
            raise ValueError(kind)
        return msgspec.convert({**rest, "value": value}, Outcome) if rest else Outcome(value)
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError, msgspec.MsgspecError) as error:
        raise BadReply from error


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {
            "array": base64.b64encode(value.tobytes()).decode(),
            "kind": value.dtype.kind,
            "shape": value.shape,
        }
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": [[key, _encode(item)] for key, item in value.items()]}
    return {"opaque": value.type_name} if isinstance(value, Opaque) else value


def _decode(value: Any, depth: int) -> Any:
    if depth > _DEEPEST or (isinstance(value, int) and abs(value) >= 2**63):
        raise ValueError("not plain data")
    if isinstance(value, list):
        return [_decode(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        array = np.frombuffer(base64.b64decode(value["array"]), ARRAY_TYPES[value["kind"]]).reshape(
            value["shape"]
        )
        # An empty array can claim any number of rows, and reading those would take for ever.
        if max(array.shape, default=0) > array.size + 10_000 or (not array.size and array.ndim > 2):
            raise ValueError("not plain data")
        return array.copy()
    if "dict" in value:
        return {key: _decode(item, depth + 1) for key, item in value["dict"]}
    return Opaque(str(value["opaque"])[:100])
