"""One pi session, as the features see it: its events and hooks, and the clients attached to it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Any

from oracle_tui import rpc
from oracle_tui.errors import OracleError, explain
from oracle_tui.host.windows import Windows
from oracle_tui.pi.messages import Json
from oracle_tui.pi.primitives import Pi, State
from oracle_tui.project import find_project
from oracle_tui.tools.declare import Context

DIALOG_COLUMNS, DIALOG_ROWS = 80, 10  # pi's dialog does not scroll; its transcript does.

Listener = Callable[[Json], None]
Hook = Callable[[Json], Awaitable[Json | None]]
Method = Callable[[rpc.Request], Awaitable[Any]]

logger = logging.getLogger(__name__)


class Host:
    def __init__(self, pi: Pi, session: State, *, helper: bool) -> None:
        self.pi = pi
        self.session = session
        """As it was at the start. A change of session starts another host."""
        self.helper = helper
        self.project = find_project(Path(session.cwd))
        self.windows = Windows(pi, session)
        self.methods: dict[str, Method] = {
            "attach": self.windows.attach,
            "focus_pi": self.windows.focus_pi,
        }
        """What windows and commands can call. Features add to it."""
        self.is_live = asyncio.Event()
        """Set once this session is listed among the live ones."""
        self.busy = not session.idle
        self.running_tools: dict[str, Json] = {}
        """The `tool_execution_start` event of each unfinished call, by its id."""
        self._services: dict[type, Any] = {}
        self._listeners: dict[str, list[Listener]] = defaultdict(list)
        self._hooks: dict[str, Hook] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def on(self, event_type: str, listener: Listener) -> Callable[[], None]:
        """Listen for an event; pi does not wait. Returns a function that stops listening."""
        self._listeners[event_type].append(listener)
        return lambda: self._listeners[event_type].remove(listener)

    def next_event(self, event_type: str) -> asyncio.Future[Json]:
        """Listens from this moment on, so it can be taken before the action that causes it."""
        event: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

        def resolve(found: Json) -> None:
            if not event.done():
                event.set_result(found)

        stop = self.on(event_type, resolve)
        event.add_done_callback(lambda _: stop())
        return event

    def hook(self, event_type: str, hook: Hook | None) -> None:
        """Answer one kind of pi's events, such as `turn_end`, while pi waits. None stops it."""
        if hook:
            self._hooks[event_type] = hook
        else:
            self._hooks.pop(event_type, None)
        # The manifest asks for `tool_call`, which has to hold even before this process is up.
        self.pi.set_hooks([name for name in self._hooks if name != "tool_call"])

    def provide(self, service: object) -> None:
        """Let tools and commands find `service` by its class."""
        self._services[type(service)] = service

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `work` in the background until the session ends. A failure is shown in pi."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def confirm(self, title: str, message: str) -> bool | None:
        """Ask the person wherever they are looking. None if there is nobody."""
        if self.helper or not self.session.is_attended:
            return None
        if window := self.windows.covering_pi:
            return bool(await window.call("confirm", {"title": title, "message": message}))
        rows = sum(len(line) // DIALOG_COLUMNS + 1 for line in message.split("\n"))
        if self.session.mode == "tui" and rows > DIALOG_ROWS:
            self.pi.notify(message)
            message = "The details are above. Scroll up to read them all."
        return await self.pi.confirm(title, message)

    def context(self, progress: Callable[[str], None] = lambda text: None) -> Context:
        return Context(
            self.project,
            pi=self.pi,
            session=self.session,
            progress=progress,
            confirm=self.confirm,
            show_window=self.windows.show,
            services=self._services,
        )

    def report(self, error: BaseException) -> None:
        logger.error("Failed in the background", exc_info=error)
        self.pi.notify(f"oracle-tui: {explain(error)}", "error")

    def dispatch(self, event: Json) -> None:
        match event["type"]:
            case "agent_start" | "agent_settled":
                self.busy = event["type"] == "agent_start"
                self.running_tools.clear()
            case "tool_execution_start":
                self.running_tools[event["toolCallId"]] = event
            case "tool_execution_end":
                self.running_tools.pop(event["toolCallId"], None)
        for listener in [*self._listeners[event["type"]]]:
            try:
                listener(event)
            except Exception as error:  # noqa: BLE001 (the other listeners still get the event)
                self.report(error)

    async def answer(self, event: Json) -> Json | None:
        if hook := self._hooks.get(event["type"]):
            return await hook(event)
        if event["type"] == "tool_call":
            raise OracleError("guard_missing", "It failed to load.", "Type /reload to see why.")
        return None

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report(error)
