import json
from io import BytesIO

from hypothesis import example, given, settings
from hypothesis import strategies as st

from oracle_tui.standin.websocket import WebSocket, accept_key


def frame(payload, last, mask=b""):
    size, masked = len(payload), 0x80 if mask else 0
    if size < 126:
        length = bytes([masked | size])
    elif size < 65536:
        length = bytes([masked | 126]) + size.to_bytes(2)
    else:
        length = bytes([masked | 127]) + size.to_bytes(8)
    body = bytes(byte ^ mask[n % 4] for n, byte in enumerate(payload)) if mask else payload
    return bytes([0x81 if last else 0x01]) + length + mask + body


@settings(max_examples=30)
@given(st.integers(0, 400), st.integers(0, 400), st.binary(min_size=4, max_size=4))
@example(123, 0, b"mask")
@example(124, 0, b"mask")
@example(65533, 0, b"mask")
@example(65534, 0, b"mask")
def test_messages_of_any_length_cross_both_ways(length, cut, mask):
    message = "x" * length
    payload = json.dumps(message).encode()
    incoming = frame(payload[:cut], False, mask) + frame(payload[cut:], True, mask)
    socket = WebSocket(BytesIO(incoming * 2), outgoing := BytesIO())

    socket.send(message)

    assert list(socket) == [message, message]
    assert outgoing.getvalue() == frame(payload, True)


def test_the_handshake_gives_the_key_of_the_standard():
    assert accept_key("dGhlIHNhbXBsZSBub25jZQ==") == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
