"""Follows Grok's reply in the frames of its socket."""

from oracle_tui.providers.json_search import decode, find
from oracle_tui.providers.site import Streamed

ANSWER_CHANNEL = "ASSISTANT_RESPONSE"


class FrameStream:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._ending: str | None = None

    def feed(self, frame: str | bytes) -> None:
        """A frame after the first reply's last belongs to some other question."""
        if self._ending is not None:
            return
        event = decode(frame)
        kind = find(event, str, "type") or ""
        if kind.endswith(".done") and kind.count(".") == 1:
            self._ending = find(event, str, "status") or ""
        elif kind.endswith("text.delta") or ANSWER_CHANNEL in (find(event, str, "channel") or ""):
            self._pieces.append(find(event, str, "text", "delta") or "")

    def streamed(self) -> Streamed:
        return Streamed("".join(self._pieces), is_whole=self._ending == "completed")
