"""The side agent as a window or a terminal calls it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec

from oracle_tui import rpc
from oracle_tui.errors import OracleError
from oracle_tui.side.transcript import Transcript, TranscriptEvent


class SideClient:
    def __init__(self, peer: rpc.Peer) -> None:
        self.peer = peer

    async def follow(
        self,
        thread_id: str | None,
        question: str | None,
        on_start: Callable[[Transcript], None],
        on_event: Callable[[TranscriptEvent], None],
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
                transcript = msgspec.convert(update, Transcript)
                on_start(transcript)
            else:
                event = msgspec.convert(update, TranscriptEvent)
                transcript.apply(event)
                on_event(event)

        params = {"thread": thread_id, "question": question, "canApprove": can_approve}
        try:
            await self.peer.call("side.follow", params, on_update)
        except OracleError as error:
            if error.code != "disconnected":
                raise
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
