"""Two corrections to how Textual reads the terminal.

It takes an escape inside a paste for key presses, so pasting a coloured log would run commands.
And it takes Esc with a key right behind it for Alt, so `d`, Esc, `j`, `y` would delete a job.
"""

import re
from collections.abc import Iterator
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.message import Message
from textual.screen import Screen

from oracle_tui.text import printable

ESCAPE = "\x1b"
REST_OF_ESCAPE_KEY = "[27u"
"""After an Esc, this completes the sequence that names the Esc key in kitty's protocol."""
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
ESCAPE_AND_CHARACTER = re.compile(r"\x1b([^\x1b[O])")
"""`[` and `O` start the sequences of arrows, function keys and the mouse."""
ALT_IN_TEXT = {
    "b": "ctrl+left",
    "f": "ctrl+right",
    "d": "alt+delete",
    "backspace": "ctrl+w",
    "enter": "enter",
    "tab": "shift+tab",
}
"""What these keys do with Alt in a text field, in Textual's names."""


class EscapeAndKey(events.Key):
    """Two key presses, or one with Alt: most terminals send the same bytes for both."""

    def __init__(self, second: events.Key) -> None:
        super().__init__("escape", None)
        self.second = second

    def meaning(self, screen: Screen[Any]) -> list[events.Key]:
        """Alt only where that does something."""
        key = self.second.key
        with_alt = f"alt+shift+{key.lower()}" if key.isupper() else f"alt+{key}"
        is_typing = screen.focused and screen.focused.check_consume_key("a", "a")
        if is_typing and key in ALT_IN_TEXT:
            return [events.Key(ALT_IN_TEXT[key], None)]
        if with_alt in screen.active_bindings:
            return [events.Key(with_alt, None)]
        return [events.Key("escape", None), self.second]


class InputParser(XTermParser):
    _pasted: str | None = None
    _has_open_escape = False
    """Whether Textual is waiting to see if a sequence follows the last Esc."""

    def feed(self, data: str) -> Iterator[Message]:
        if not data:  # The terminal has gone.
            yield from super().feed(data)
        while data:
            if self._pasted is None:
                keys, start, data = data.partition(PASTE_START)
                yield from self._read_keys(keys)
                self._pasted = "" if start else None
                continue
            self._pasted, end, data = (self._pasted + data).partition(PASTE_END)
            if end:
                text = self._pasted.replace("\r\n", "\n").replace("\r", "\n")
                self._pasted = None
                yield events.Paste(printable(text))

    def tick(self) -> Iterator[Message]:
        for event in super().tick():
            self._has_open_escape = False
            yield event

    def _read_keys(self, keys: str) -> Iterator[Message]:
        for index, part in enumerate(ESCAPE_AND_CHARACTER.split(keys)):
            if not part:
                continue
            is_after_escape = index % 2 == 1
            if self._has_open_escape and (is_after_escape or part[0] not in "[O"):
                yield from super().feed(REST_OF_ESCAPE_KEY)
            self._has_open_escape = part.endswith(ESCAPE)
            for event in super().feed(part):
                if is_after_escape and isinstance(event, events.Key):
                    yield EscapeAndKey(event)
                else:
                    yield event


def use_input_parser() -> None:
    """Textual's driver has no other way to be given a parser."""
    linux_driver.XTermParser = InputParser  # type: ignore[attr-defined]
