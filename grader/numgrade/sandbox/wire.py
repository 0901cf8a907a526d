"""The messages between grader and child. The child trusts the grader's pickles; the grader reads only data."""

import struct
from dataclasses import dataclass
from typing import Any

import msgspec

from numgrade.runtime.outcome import Outcome

HEADER = struct.Struct("<I")  # Each message begins with its length.
GATE = 0  # The number of the callback that own_modules reports to.


class BadReply(Exception):
    pass


@dataclass(frozen=True)
class Question:
    """The child asks the grader to call one of the callbacks that it was handed."""

    number: int
    arguments: Any


_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda scalar: scalar.item())  # A watch may report numpy's.
_DECODERS: dict[bytes, msgspec.msgpack.Decoder] = {
    b"O": msgspec.msgpack.Decoder(Outcome),
    b"Q": msgspec.msgpack.Decoder(Question),
}


def framed(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload


def encode_reply(reply: Outcome | Question) -> bytes:
    return (b"O" if isinstance(reply, Outcome) else b"Q") + _ENCODER.encode(reply)


def decode_reply(payload: bytes) -> Outcome | Question:
    """Raises BadReply, and nothing else, whatever the bytes are. The values inside are still encoded."""
    try:
        return _DECODERS[payload[:1]].decode(payload[1:])
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError, msgspec.MsgspecError) as error:
        raise BadReply from error
