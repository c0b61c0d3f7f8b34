"""A small threaded web server on loopback: requests in, responses out."""

import json
import ssl
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socket import SHUT_RDWR, socket
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec
from wsproto.connection import SERVER, Connection, ConnectionState
from wsproto.events import CloseConnection, TextMessage
from wsproto.utilities import generate_accept_token

BLOCK = 1024 * 1024


class HttpRequest:
    def __init__(self, handler: BaseHTTPRequestHandler) -> None:
        address = urlsplit(handler.path)
        self.method = handler.command
        self.path = address.path
        self.query = dict(parse_qsl(address.query))
        self.headers = handler.headers
        self.host = self.headers.get("Host", "")
        pairs = (pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";"))
        self.cookies = {name: value for name, _, value in pairs}
        self._stream = handler.rfile
        self._unread = int(self.headers.get("Content-Length", 0))

    def blocks(self) -> Iterator[bytes]:
        while self._unread > 0:
            if not (block := self._stream.read(min(self._unread, BLOCK))):
                raise ConnectionResetError
            self._unread -= len(block)
            yield block

    def json(self) -> Any:
        return json.loads(b"".join(self.blocks()))


class WebSocket:
    """JSON messages over a connection that has been upgraded."""

    def __init__(self, connection: socket) -> None:
        self._socket, self._protocol = connection, Connection(SERVER)

    def send(self, document: object) -> None:
        if self._protocol.state is ConnectionState.OPEN:
            message = TextMessage(msgspec.json.encode(document).decode())
            self._socket.sendall(self._protocol.send(message))

    def __iter__(self) -> Iterator[Any]:
        """Each message, until the page closes the socket."""
        text = ""
        while data := self._socket.recv(BLOCK):
            self._protocol.receive_data(data)
            for event in self._protocol.events():
                if isinstance(event, CloseConnection):
                    return
                if isinstance(event, TextMessage):
                    text += event.data
                    if event.message_finished:
                        yield json.loads(text)
                        text = ""


@dataclass
class Response:
    body: bytes | Iterable[str] = b""
    """Bytes are sent whole, and strings one by one as they come."""
    content_type: str = "application/json"
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    on_socket: Callable[[WebSocket], None] | None = None
    """If set, the connection becomes a WebSocket and is handed to it."""


def json_response(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status=status)


def refusal(status: int, detail: object) -> Response:
    return json_response({"detail": detail}, status)


def not_found() -> Response:
    return refusal(404, "Not Found")


def redirect(path: str) -> Response:
    return Response(status=303, headers=[("Location", path)])


class Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(
        self,
        respond: Callable[[HttpRequest], Response],
        listener: socket,
        tls: ssl.SSLContext | None,
    ) -> None:
        self.respond = respond
        self.connections: set[socket] = set()
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        if tls:
            listener = tls.wrap_socket(listener, server_side=True, do_handshake_on_connect=False)
        self.socket = listener

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers hang up whenever they like.
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(request, client_address)

    def close_connections(self) -> None:
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        request = HttpRequest(self)
        response = self.server.respond(request)
        for _ in request.blocks():  # An unread body would be taken for the next request.
            pass
        if response.on_socket:
            self._upgrade(response.on_socket)
        else:
            self._send(response)

    do_POST = do_PUT = do_PATCH = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, response: Response) -> None:
        headers = [("Content-Type", response.content_type), *response.headers]
        if isinstance(response.body, bytes):
            self._send_head(response.status, *headers, ("Content-Length", str(len(response.body))))
            self.wfile.write(response.body)
            return
        self._send_head(response.status, *headers, ("Transfer-Encoding", "chunked"))
        for chunk in map(str.encode, response.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _upgrade(self, on_socket: Callable[[WebSocket], None]) -> None:
        token = generate_accept_token(self.headers.get("Sec-WebSocket-Key", "").encode())
        key = ("Sec-WebSocket-Accept", token.decode())
        self._send_head(101, ("Upgrade", "websocket"), ("Connection", "Upgrade"), key)
        self.close_connection = True
        on_socket(WebSocket(self.connection))

    def _send_head(self, status: int, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
