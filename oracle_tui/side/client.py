"""The side agent from a window or a terminal: in a live pi, or in a headless one."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from oracle_tui import rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi.primitives import Pi
from oracle_tui.pi.sessions import saved_sessions
from oracle_tui.side.transcript import Event, Transcript


class SideClient:
    def __init__(self, peer: rpc.Peer) -> None:
        self.peer = peer

    async def follow(
        self,
        thread_id: str | None,
        question: str | None,
        on_start: Callable[[Transcript], None],
        on_event: Callable[[Event], None],
        *,
        can_approve: bool,
    ) -> None:
        """Ask, if there is a question, and follow the thread to the answer's end.

        The transcript that `on_start` gets is kept up to date. Cancelling ends the request.
        """
        transcript: Transcript

        def on_update(update: dict[str, Any]) -> None:
            nonlocal transcript
            if "events" in update:
                on_start(transcript := msgspec.convert(update, Transcript))
            else:
                transcript.apply(event := msgspec.convert(update, Event))
                on_event(event)

        params = {"thread": thread_id, "question": question, "canApprove": can_approve}
        try:
            await self.peer.call("side.follow", params, on_update)
        except rpc.Disconnected as error:
            raise OracleError(
                "pi_gone", "The pi session has ended, and this thread with it.", "Start a new one."
            ) from error

    def approve(self, thread_id: str, approved: bool) -> None:
        self.peer.notify("side.approve", {"thread": thread_id, "approved": approved})

    def stop(self, thread_id: str) -> None:
        self.peer.notify("side.stop", {"thread": thread_id})

    async def threads(self) -> list[tuple[str, datetime, str]]:
        """The id, start and first question of each earlier thread, newest first."""
        listed = await self.peer.call("side.threads")
        return msgspec.convert(listed, list[tuple[str, datetime, str]])


def newest_session(project: Path) -> Path:
    if sessions := saved_sessions(project):
        return sessions[0]
    raise OracleError(
        "session_not_found",
        "No pi is running in this project, and it has no saved session.",
        "Start `pi` here, or name a session with `--session FILE`.",
    )


@asynccontextmanager
async def on_saved_session(project: Path, session: Path) -> AsyncIterator[SideClient]:
    """Other extensions have side effects, so they load only if the session's model needs one."""
    from oracle_tui.pi.helper import headless_pi

    async with headless_pi(project, session) as peer:
        if _last_model(session) in (None, (await Pi(peer).state()).model):
            yield SideClient(peer)
            return
    async with headless_pi(project, session, extensions=True) as peer:
        yield SideClient(peer)


def _last_model(session: Path) -> str | None:
    for line in reversed(session.read_bytes().split(b"\n")):
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"type": "model_change", "provider": provider, "modelId": model}:
                    return f"{provider}/{model}"
                case {"message": {"role": "assistant", "provider": provider, "model": model}}:
                    return f"{provider}/{model}"
    return None
