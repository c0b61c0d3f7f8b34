"""JSON-lines RPC, the same on every link. Either end may call the other.

{"id": 1, "method": "m", "params": {}}    a call; without `id`, a notification
{"id": 1, "update": ...}                  progress on that call, any number of times
{"id": 1, "result": ...}                  its result, or
{"id": 1, "error": {"code", "message", "suggestedNextStep"}}
{"cancel": 1}                             the caller no longer wants it
"""

import asyncio
import itertools
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracle_tui.errors import OracleError, explain
from oracle_tui.json_text import to_json

LONGEST_LINE = 256 * 1024 * 1024  # A whole pi conversation can travel as one message.

logger = logging.getLogger(__name__)


class Disconnected(OracleError):
    """The other end went away."""


@dataclass(frozen=True)
class Request:
    peer: "Peer"
    params: dict[str, Any]
    id: int | None = None

    def update(self, value: Any) -> None:
        """Report progress to the caller."""
        if self.id is not None:
            self.peer.send({"id": self.id, "update": value})


Handlers = Mapping[str, Callable[[Request], Awaitable[Any]]]


class Peer:
    """One end of a link. Each incoming request runs as a task, started in order of arrival."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, handlers: Handlers
    ) -> None:
        self._writer = writer
        self._handlers = handlers
        self._ids = itertools.count(1)
        self._calls: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self._serving: dict[asyncio.Task[None], int | None] = {}
        self._reading = asyncio.create_task(self._read(reader))

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()

    async def call(
        self, method: str, params: Any = None, on_update: Callable[[Any], None] | None = None
    ) -> Any:
        """The method's result. Cancelling this cancels it at the other end too."""
        if not self.is_open:
            raise _disconnected()
        call_id = next(self._ids)
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._calls[call_id] = (reply, on_update)
        try:
            self.send({"id": call_id, "method": method, "params": params or {}})
            return await reply
        except asyncio.CancelledError:
            self.send({"cancel": call_id})
            raise
        finally:
            del self._calls[call_id]

    def notify(self, method: str, params: Any = None) -> None:
        self.send({"method": method, "params": params or {}})

    def send(self, message: dict[str, Any]) -> None:
        if self.is_open:
            self._writer.write(f"{to_json(message)}\n".encode())

    def close(self) -> None:
        self._writer.close()
        self._reading.cancel()

    async def wait_closed(self) -> None:
        await asyncio.wait([self._reading])

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(OSError, ValueError):
                while (line := await reader.readline()).endswith(b"\n"):
                    self._receive(json.loads(line))
        finally:
            self._writer.close()
            for task in self._serving:
                task.cancel()
            for reply, _ in self._calls.values():
                if not reply.done():
                    reply.set_exception(_disconnected())

    def _receive(self, message: dict[str, Any]) -> None:
        if "method" in message:
            request = Request(self, message.get("params") or {}, message.get("id"))
            task = asyncio.create_task(self._serve(message["method"], request))
            self._serving[task] = request.id
            task.add_done_callback(self._serving.pop)
        elif "cancel" in message:
            for task, request_id in self._serving.items():
                if request_id == message["cancel"]:
                    task.cancel()
        elif (call := self._calls.get(message["id"])) and not call[0].done():
            reply, on_update = call
            if "update" in message:
                if on_update:
                    on_update(message["update"])
            elif "error" in message:
                reply.set_exception(OracleError.from_json(message["error"]))
            else:
                reply.set_result(message.get("result"))

    async def _serve(self, method: str, request: Request) -> None:
        try:
            if method not in self._handlers:
                raise OracleError("unknown_method", f"There is no method {method!r}.")
            outcome = {"result": await self._handlers[method](request)}
        except Exception as error:
            if (cause := explain(error)).code == "unexpected_error":
                logger.exception("%s failed", method)
            outcome = {"error": cause.to_json()}
        if request.id is not None:
            self.send({"id": request.id, **outcome})


async def connect(path: Path, handlers: Handlers | None = None) -> Peer:
    reader, writer = await asyncio.open_unix_connection(path, limit=LONGEST_LINE)
    return Peer(reader, writer, handlers or {})


async def listen(
    path: Path, handlers: Handlers, on_connect: Callable[[Peer], None]
) -> asyncio.Server:
    """Serve `handlers` on a private socket. `on_connect` keeps each peer alive."""
    server = await asyncio.start_unix_server(
        lambda reader, writer: on_connect(Peer(reader, writer, handlers)), path, limit=LONGEST_LINE
    )
    path.chmod(0o600)
    return server


def _disconnected() -> Disconnected:
    return Disconnected("disconnected", "The other process went away.", "Try again.")
