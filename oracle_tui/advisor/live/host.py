"""What the advisor needs of the host process, which it may not import."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Any, Protocol

from oracle_tui.pi.messages import Json
from oracle_tui.pi.primitives import Pi, State


class HostProcess(Protocol):
    pi: Pi
    session: State
    project: Path
    busy: bool

    def hook(self, event_type: str, hook: Callable[[Json], Awaitable[Any]] | None) -> None: ...
    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]: ...
    async def confirm(self, title: str, message: str) -> bool | None: ...
