"""The messages between grader and child. The child trusts the grader's pickles; the grader reads only data."""

import copyreg
import io
import os
import pickle
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from numgrade.runtime.codec import raw_parts
from numgrade.runtime.outcome import Outcome

HEADER = struct.Struct("<I")  # Each message begins with its length.
STATEMENT_BEGINS, STATEMENT_ENDS = 0, -1  # The numbers of the callbacks that own_modules reports to.


class Channel(NamedTuple):
    """One side's ends of two pipes. A socket would also wake the sender when its message is read."""

    incoming: io.FileIO
    outgoing: io.FileIO

    @classmethod
    def of(cls, reading: int, writing: int) -> "Channel":
        return cls(io.FileIO(reading), io.FileIO(writing, "w"))

    @classmethod
    def pair(cls) -> tuple["Channel", "Channel"]:
        there, back = os.pipe(), os.pipe()
        return cls.of(back[0], there[1]), cls.of(there[0], back[1])

    def close(self) -> None:
        for end in self:
            end.close()


class BadReply(Exception):
    pass


@dataclass(frozen=True)
class CallbackRequest:
    """The child asks the grader to call one of the callbacks that it was handed."""

    number: int
    arguments: Any


_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda scalar: scalar.item())  # A watch may report numpy's.
_DECODERS: dict[bytes, msgspec.msgpack.Decoder] = {
    b"O": msgspec.msgpack.Decoder(Outcome),
    b"Q": msgspec.msgpack.Decoder(CallbackRequest),
}


def framed(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload


def encode_request(request: object) -> bytes:
    pickler = pickle.Pickler(pickled := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = copyreg.dispatch_table | {np.ndarray: _as_buffer}
    pickler.dump(request)
    return pickled.getvalue()


def _as_buffer(array: np.ndarray) -> Any:
    """For small arrays, numpy's own way is slower at both ends."""
    if not (parts := raw_parts(array)):
        return array.__reduce__()
    dtype, shape, order, content = parts
    return np.ndarray, (shape, dtype, bytearray(content), 0, None, order)


def encode_reply(reply: Outcome | CallbackRequest) -> bytes:
    return (b"O" if isinstance(reply, Outcome) else b"Q") + _ENCODER.encode(reply)


def decode_reply(payload: bytes) -> Outcome | CallbackRequest:
    """Raises BadReply, and nothing else, whatever the bytes are. The values inside are still encoded."""
    try:
        return _DECODERS[payload[:1]].decode(payload[1:])
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError, msgspec.MsgspecError) as error:
        raise BadReply from error
