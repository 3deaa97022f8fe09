import json
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from motionwright.wire.protocol import Inbox, ProtocolError, encode

plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
array = arrays.arrays(
    st.sampled_from(["?", "u1", "i4", "i8", "f2", "f4", "f8"]), arrays.array_shapes(min_dims=0, min_side=0)
)


def nested(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
    )


def frame(text, body=b""):
    return b"MWR1" + struct.pack("<II", len(text), len(body)) + text + body


def read(data):
    inbox = Inbox()
    inbox.feed(data)
    return inbox.take()


@given(
    st.lists(st.dictionaries(st.text(), nested(plain | array), max_size=3), max_size=3), st.integers(1, 99)
)
def test_messages_survive_however_the_stream_is_cut(messages, piece):
    stream, inbox, received = b"".join(map(encode, messages)), Inbox(), []
    for start in range(0, len(stream), piece):
        inbox.feed(stream[start : start + piece])
        received += iter(inbox.take, None)
    np.testing.assert_equal(received, messages)


def test_views_and_scalars_arrive_as_writable_arrays_and_numbers():
    view = np.arange(24, dtype=np.float32).reshape(2, 3, 4).T[::2]
    message = read(encode({"view": view, "count": np.int64(3), "flag": np.bool_(True)}))
    np.testing.assert_array_equal(message["view"], view, strict=True)
    assert message["view"].flags.writeable
    assert (message["count"], message["flag"]) == (3, True)


def test_objects_are_never_sent():
    with pytest.raises(TypeError, match="cannot hold object"):
        encode({"names": np.array([object()])})


def test_an_oversized_message_is_refused_from_its_first_bytes():
    with pytest.raises(ProtocolError, match="over the limit"):
        read(b"MWR1" + struct.pack("<II", 2, 2**32 - 1))


@pytest.mark.parametrize(
    "data",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        frame(b"[]"),
        frame(b"\xff\xfe\xfd"),
        frame(b"[" * 100_000),
        frame(b"{}", b"left over"),
        frame(b'{"a":{"\\u0000array":["|O",[1]]}}', bytes(8)),
        frame(b'{"a":{"\\u0000array":["<f8",[-1]]}}', bytes(8)),
        frame(b'{"a":{"\\u0000array":["<f8",[1000000000000,1000000000000]]}}', bytes(8)),
        frame(b'{"a":{"\\u0000array":["<f8",[2]]}}', bytes(8)) + bytes(8),
    ],
    ids=range(9),
)
def test_malformed_frames_are_refused(data):
    with pytest.raises(ProtocolError):
        read(data)


@settings(max_examples=400)
@given(st.dictionaries(st.integers(0, 95), st.integers(0, 255), min_size=1, max_size=4))
def test_damaged_bytes_give_a_message_or_a_protocol_error(damage):
    data = bytearray(encode({"id": 1, "request": {"a": np.ones((2, 3)), "b": [np.zeros(2, bool)]}}))
    for place, byte in damage.items():
        data[place] = byte
    with suppress(ProtocolError):
        assert isinstance(read(bytes(data)), dict | None)


@settings(max_examples=150)
@given(nested(plain) | st.tuples(st.just("<f4"), nested(plain)), st.binary(max_size=16))
def test_any_description_of_an_array_is_honoured_exactly_or_refused(description, body):
    with suppress(ProtocolError):
        assert read(frame(json.dumps({"a": {"\0array": description}}).encode(), body))["a"].tobytes() == body
