"""The server's half of RFC 6455, for JSON messages."""

import json
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha1
from io import BufferedIOBase
from itertools import cycle
from operator import xor
from typing import Any

import msgspec

HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
LAST_FRAGMENT, TEXT, CLOSE = 0x80, 0x1, 0x8
MEDIUM, LONG = 126, 127  # In place of a length, these say that it follows in more bytes.
LENGTH_BYTES = {MEDIUM: 2, LONG: 8}


def accept_key(key: str) -> str:
    return b64encode(sha1((key + HANDSHAKE_GUID).encode()).digest()).decode()


class WebSocket:
    def __init__(self, reader: BufferedIOBase, writer: BufferedIOBase) -> None:
        self._reader = reader
        self._writer = writer

    def send(self, document: object) -> None:
        payload = msgspec.json.encode(document)
        size = len(payload)
        if size < MEDIUM:
            length = bytes([size])
        else:
            marker = MEDIUM if size <= 0xFFFF else LONG
            length = bytes([marker]) + size.to_bytes(LENGTH_BYTES[marker])
        self._writer.write(bytes([LAST_FRAGMENT | TEXT]) + length + payload)

    def __iter__(self) -> Iterator[Any]:
        """Each message, until the page closes the socket."""
        message = b""
        while len(head := self._reader.read(2)) == 2 and head[0] & 0xF != CLOSE:
            size = head[1] & 0x7F
            if size in LENGTH_BYTES:
                size = int.from_bytes(self._reader.read(LENGTH_BYTES[size]))
            mask = self._reader.read(4)
            message += bytes(map(xor, self._reader.read(size), cycle(mask)))
            if head[0] & LAST_FRAGMENT:
                yield json.loads(message)
                message = b""
