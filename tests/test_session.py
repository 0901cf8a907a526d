"""A session is the same in the student's own process and in the sandbox, and what leaves it is only data."""

import textwrap
from fractions import Fraction

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from numgrade.model.limits import Limits
from numgrade.runtime.arguments import Formula
from numgrade.runtime.codec import Handle, decode, encode, plain
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Failure, LimitReached, Outcome
from numgrade.runtime.session import Session
from numgrade.runtime.watch import Sighting
from numgrade.sandbox.remote import RemoteSession
from numgrade.sandbox.wire import BadReply, decode_reply, encode_reply


@pytest.fixture(params=["local", "sandbox"])
def loaded(request, shared_sandbox):
    def load(source):
        assert not session.execute(compile(textwrap.dedent(source), "<work>", "exec")).failure
        return session

    if request.param == "local":
        session = Session({"__name__": "work"}, 2**20)
        yield load
    else:
        with RemoteSession(shared_sandbox.server(), "work", Limits(), {}) as session:
            yield load


def call(session, name, *args, **kwargs):
    return session.call(Request(name, None, args, kwargs))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", "bool", "complex128"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_keep_their_dtype_and_order_both_ways(loaded, dtype, order):
    array = np.arange(6).reshape(2, 3).astype(dtype, order=order)
    session = loaded("def f(*, a): return a, a.flags.f_contiguous")
    back, was_fortran = call(session, "f", a=array).value
    assert (back.dtype, back.flags.f_contiguous, was_fortran) == (array.dtype, order == "F", order == "F")
    assert back.tolist() == array.tolist()


def test_tables_keep_their_labels(loaded):
    index = pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["city", "year"])
    table = pd.DataFrame({"x": [1.5, np.nan], 3: ["u", "v"], "t": pd.to_datetime(["2020", "2021"])}, index)
    session = loaded("def f(table): return table, table['x']")
    frame, series = call(session, "f", table).value
    pd.testing.assert_frame_equal(frame, table)
    pd.testing.assert_series_equal(series, table["x"])


def test_a_complex_number_comes_back_as_one(loaded):
    assert call(loaded("import numpy\ndef f(z): return z * 1j, numpy.complex64(z)"), "f", 2j).value == [
        -2,
        2j,
    ]


def test_a_change_to_a_sparse_argument_is_noticed(loaded):
    session = loaded("def scales(A): A *= 2\ndef reads(A): A.sort_indices(); return A.sum()")
    changed = [call(session, name, sparse.csr_array(np.eye(2))).changed for name in ("scales", "reads")]
    assert changed == [(0,), ()]


def test_an_object_stays_behind_a_handle(loaded):
    session = loaded("""
        class Counter:
            def __init__(self): self.n = 0
            def __iter__(self): return iter([])
            def add(self, k): self.n += k; return self
    """)
    counter = call(session, "Counter").value
    assert session.call(Request("add", counter, (), {"k": 2})).value == counter
    assert session.get(Request("n", counter)).value == 2
    assert session.get(Request("absent", counter)).failure.kind == "absent"
    session.reset()
    session.call(Request("add", counter, (5,)))
    session.undo()
    assert session.get(Request("n", counter)).value == 2


@pytest.mark.parametrize("kind", [eval, Formula])
def test_a_callback_gets_plain_copies(loaded, kind):
    session = loaded("""
        import numpy as np
        def f(g):
            mine = np.zeros(2)
            return g((mine, range(2))), mine
        def careless(g):
            try: g()
            except TypeError: return "caught"
    """)
    meddler = kind("lambda pair: [type(pair).__name__, pair[0].fill(9), pair[1]]")
    seen, mine = call(session, "f", meddler).value
    assert (seen, mine.tolist()) == (["list", None, [0, 1]], [0, 0])
    assert call(session, "careless", meddler).value == "caught"


MEMORIES = {
    "lru_cache": "import functools\n@functools.cache\ndef box(): return []\ndef memory(): return box()",
    "global dict": "D = {}\ndef memory(): return D.setdefault(0, [])",
    "new global": "def memory():\n    global M\n    if 'M' not in globals(): M = []\n    return M",
    "default": "def memory(m=[]): return m",
    "attribute": "def memory():\n    return vars(memory).setdefault('m', [])",
    "closure": "def make():\n    m = []\n    return lambda: m\nmemory = make()",
    "class": "class C:\n    m = []\ndef memory(): return C().m",
    "instance": "class C:\n    def __call__(self): return vars(self).setdefault('m', [])\nmemory = C()",
}


@pytest.mark.parametrize("memory", MEMORIES.values(), ids=MEMORIES)
def test_a_reset_forgets(loaded, memory):
    session = loaded(f"{memory}\ndef f():\n    memory().append(0)\n    return len(memory())")
    counts = [call(session, "f").value for _ in range(2)]
    session.reset()
    assert [*counts, call(session, "f").value] == [1, 2, 1]


@pytest.mark.parametrize("uploads", [{"mine.csv": b"1"}, {}])
def test_a_reset_forgets_files_too(shared_sandbox, uploads):
    with RemoteSession(shared_sandbox.server(), "work", Limits(), {}) as earlier:
        call(earlier, "f")  # From now on the folder is known to be empty.
    with RemoteSession(shared_sandbox.server(), "work", Limits(), uploads) as session:
        source = (
            "import os\ndef f():\n    seen = sorted(os.listdir())\n    open('cache', 'w')\n    return seen"
        )
        session.execute(compile(source, "<work>", "exec"))
        for _ in range(2):
            session.reset()
            assert call(session, "f").value == list(uploads)


@pytest.mark.parametrize(
    "rough",
    [
        "sys.stdout.close()",
        "sys.stdin.close()",
        "sys.stdout.detach()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')",
        "print('earlier')",
        "try: print('x' * 10**8)\nexcept BaseException: pass",
    ],
)
def test_what_was_done_to_the_streams_does_not_reach_the_next_call(loaded, rough):
    outcome = call(loaded(f"import io, sys\ndef f(): print(sys.stdin.read(), 'fine')\n{rough}"), "f")
    assert (outcome.failure, outcome.printed) == (None, " fine\n")


def test_a_request_and_a_reply_may_be_larger_than_a_pipe(loaded):
    array = np.arange(200_000.0)
    assert np.array_equal(call(loaded("def f(a): return a[::-1]"), "f", array).value, array[::-1])


def test_the_end_of_what_is_printed_comes_back(loaded):
    printed = call(loaded("def f(): print('x' * 9999); print('end'); 1 / 0"), "f").printed
    assert printed.endswith("x\nend\n") and len(printed) < 2000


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
    assert list(plain(value)) == [1, 2]


def test_an_endless_generator_is_a_limit():
    with pytest.raises(LimitReached):
        plain(iter(int, 1))


OUTCOME = Outcome(
    encode([np.arange(6.0).reshape(2, 3), {"a": None}, Handle(1, "Thing")]),
    Failure("raised", "text", ("ValueError",), (("file", 3),)),
    (0,),
    (Sighting(("file", 4), "AᵀA"),),
)
TREES = st.recursive(
    st.none() | st.integers(-9, 2**63) | st.floats() | st.sampled_from(["", "<f8", "C", bytes(8)]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["array", "dict", "handle", "set", "table"]), inner, max_size=2)
    ),
)


def read(payload):
    """What the grader makes of a reply. Any other exception would stop it."""
    try:
        return decode(getattr(decode_reply(payload), "value", None))
    except (BadReply, ValueError):
        return "refused"


def test_an_outcome_crosses_whole():
    assert decode_reply(encode_reply(OUTCOME)) == OUTCOME


@settings(max_examples=300)
@given(TREES)
def test_any_tree_is_read_as_data_or_refused(tree):
    assert isinstance(read(encode_reply(Outcome(tree))), None | int | float | str | list | dict | Handle)


@settings(max_examples=300)
@given(st.integers(0, 250), st.integers(0, 5), st.binary(max_size=4))
def test_a_damaged_reply_is_read_as_data_or_refused(at, cut, inserted):
    payload = encode_reply(OUTCOME)
    assert isinstance(
        read(payload[:at] + inserted + payload[at + cut :]), None | int | float | str | list | dict
    )


@pytest.mark.parametrize(
    "value",
    [
        b"\x91" * 100_000,
        msgspec.msgpack.encode({"array": ["<f8", [10**12, 0], "C", b""]}),
        msgspec.msgpack.encode({"array": ["|O", [1], "C", bytes(8)]}),
    ],
    ids=["deep", "empty but long", "pointers"],
)
def test_a_reply_that_would_harm_the_grader_is_refused(value):
    assert read(b"O\x81\xa5value" + value) == "refused"
