"""A paste arrives whole, and as plain text.

Textual reads an escape inside a paste as key presses, so pasting a coloured log would run commands.
"""

from collections.abc import Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message

from oracle_tui.text import printable

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"


class PasteParser(XTermParser):
    _pasted: str | None = None

    def feed(self, data: str) -> Iterator[Message]:
        if not data:  # The terminal has gone.
            yield from super().feed(data)
        while data:
            if self._pasted is None:
                keys, start, data = data.partition(PASTE_START)
                yield from super().feed(keys) if keys else ()
                self._pasted = "" if start else None
                continue
            self._pasted, end, data = (self._pasted + data).partition(PASTE_END)
            if end:
                text = self._pasted.replace("\r\n", "\n").replace("\r", "\n")
                self._pasted = None
                yield events.Paste(printable(text))


def keep_pastes_whole() -> None:
    """Textual's driver has no other way to be given a parser."""
    linux_driver.XTermParser = PasteParser  # type: ignore[attr-defined]
