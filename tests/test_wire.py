import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.runtime.outcome import Failure, LimitReached, Outcome, Sighting
from numgrade.runtime.plain import Opaque, to_plain
from numgrade.sandbox.wire import BadReply, Callback, decode_reply, encode_reply

OUTCOME = Outcome(
    [np.arange(6.0).reshape(2, 3), {"a": None}, Opaque("Thing")],
    Failure("raised", "text", ("ValueError",), (("file", 3),)),
    (0,),
    (Sighting(("file", 4), "AᵀA"),),
)
KEYS = st.sampled_from(["array", "kind", "shape", "dict", "opaque", "failure", "changed", "sightings"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["", "f", "AAAAAAAAAAA=", "raised"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


def is_read_or_refused(payload):
    try:
        return isinstance(decode_reply(payload), Outcome | Callback)
    except BadReply:
        return True


def test_an_outcome_crosses_whole():
    assert repr(decode_reply(encode_reply(OUTCOME))) == repr(OUTCOME)


@settings(max_examples=300)
@given(st.binary())
def test_arbitrary_bytes(payload):
    assert is_read_or_refused(payload)


@settings(max_examples=300)
@given(st.sampled_from(["outcome", "callback"]), JSON, JSON)
def test_arbitrary_structure(kind, value, rest):
    assert is_read_or_refused(json.dumps([kind, value, rest]).encode())


@settings(max_examples=300)
@given(st.integers(0, 300), st.integers(0, 5), st.binary(max_size=4))
def test_a_damaged_reply(at, cut, inserted):
    payload = encode_reply(OUTCOME)
    assert is_read_or_refused(payload[:at] + inserted + payload[at + cut :])


@pytest.mark.parametrize(
    "value", ["[" * 100_000, '{"array": "", "kind": "f", "shape": [1000000000000, 0]}', "1" + "0" * 400]
)
def test_a_reply_that_would_exhaust_the_grader_is_refused(value):
    with pytest.raises(BadReply):
        decode_reply(f'["outcome", {value}, {{}}]'.encode())


@pytest.mark.parametrize(
    "value",
    [
        (1, 2),
        range(1, 3),
        iter([1.0, 2.0]),
        pd.Series([1, 2], index=[9, 8]),
        np.array([1, 2], np.longdouble),
        np.array([Fraction(1), Fraction(2)]),
        [np.float32(1), np.longdouble(2)],
        {2, 1},
    ],
)
def test_any_container_of_numbers_becomes_plain(value):
    assert list(decode_reply(encode_reply(Outcome(to_plain(value)))).value) == [1, 2]


def test_an_endless_generator_is_a_limit():
    with pytest.raises(LimitReached):
        to_plain(iter(int, 1))
