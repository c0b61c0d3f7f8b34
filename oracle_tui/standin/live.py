"""The socket that keeps a page up to date. The real sites have no such API."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING

from oracle_tui.standin.server import WebSocket

if TYPE_CHECKING:
    from oracle_tui.standin.site import StandIn


class LiveFeed:
    def __init__(self, site: StandIn) -> None:
        self._site = site
        self._open = True
        self._switches_sent: object = None
        self._progress_sent: dict[str, object] = {}

    def run(self, socket: WebSocket) -> None:
        """The page names the messages that it wants to hear about."""
        Thread(target=self._push, args=(socket,), daemon=True).start()
        try:
            for message_id in socket:
                with self._site.changed:
                    self._progress_sent[message_id] = None
                    self._site.changed.notify_all()
        finally:
            with self._site.changed:
                self._open = False
                self._site.changed.notify_all()

    def _push(self, socket: WebSocket) -> None:
        with suppress(OSError, ValueError):  # The socket closed under us.
            while self._open:
                with self._site.changed:
                    if not (updates := list(self._updates())) and self._open:
                        self._site.changed.wait()
                for update in updates:
                    socket.send(update)

    def _updates(self) -> Iterator[dict[str, object]]:
        if self._site.switches is not self._switches_sent:
            self._switches_sent = self._site.switches
            yield {"switches": self._switches_sent}
        for question in self._site.questions:
            progress = (question.phase, question.written, question.answer.preamble)
            if self._progress_sent.get(question.message_id, progress) != progress:
                self._progress_sent[question.message_id] = progress
                yield {"turn": self._site.view(question)}
