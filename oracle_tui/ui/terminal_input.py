"""Corrections to how Textual reads the terminal.

It takes an escape inside a paste for key presses, so pasting a coloured log would run commands.
It takes Esc with a key right behind it for Alt, so the Esc would be lost.
It asks for every key as an escape code, which garbles what an input method types.
And its shortcuts go by the layout's letters, so none works in Russian or Greek.
"""

import re
import sys
from collections.abc import Iterable, Iterator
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
KEY_REPORT = re.compile(r"\x1b\[(\d+)(?::\d*(?::(\d+))?)?((?:;[\d:]*)*u)")
"""In kitty's protocol: the key's letter, perhaps that key's letter on a US keyboard, the rest."""
LAST_LATIN = 0x24F
US_LETTERS = {
    letter: us_letter
    for letters, us_letters in (
        ("йцукенгшщзфывапролдячсмитьі", "qwertyuiopasdfghjklzxcvbnms"),
        ("ερτυθιοπασδφγηξκλζχψωβνμ", "ertyuiopasdfghjklzxcvbnm"),
    )
    for case in (str.lower, str.upper)
    for letter, us_letter in zip(case(letters), case(us_letters), strict=True)
}
"""For terminals that send only the letter: its key, in the usual Cyrillic and Greek layouts."""


def as_shortcut(key: events.Key, screen: Screen[Any]) -> events.Key:
    """The key as a US keyboard has it, unless it is being typed into a field."""
    letter = US_LETTERS.get(key.character or "")
    return events.Key(letter, letter) if letter and not _is_typing(screen) else key


def _is_typing(screen: Screen[Any]) -> bool:
    return bool(screen.focused and screen.focused.check_consume_key("a", "a"))


class EscapeAndKey(events.Key):
    """Two key presses, or one with Alt: most terminals send the same bytes for both."""

    def __init__(self, second: events.Key) -> None:
        super().__init__("escape", None)
        self.second = second

    def meaning(self, screen: Screen[Any]) -> list[events.Key]:
        """Alt only where that does something."""
        key = self.second.key
        with_alt = f"alt+shift+{key.lower()}" if key.isupper() else f"alt+{key}"
        if _is_typing(screen) and key in ALT_IN_TEXT:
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

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        if report := KEY_REPORT.fullmatch(sequence):
            code, us_code, rest = int(report[1]), report[2], report[3]
            # A Latin layout such as Dvorak keeps its own letters.
            if code > LAST_LATIN and (us_code or code <= sys.maxunicode):
                code = int(us_code) if us_code else ord(US_LETTERS.get(chr(code), chr(code)))
            sequence = f"{ESCAPE}[{code}{rest}"
        return super()._sequence_to_key_events(sequence, alt)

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
    """Textual's driver has no other way to be given a parser, or the protocol's flags."""
    # Text then arrives as text, and a chord comes with its key's place on a US keyboard.
    alternates = linux_driver.KITTY_REPORT_ALTERNATE_KEYS
    vars(linux_driver).update(KITTY_REPORT_ALL_KEYS=0, KITTY_REPORT_ASSOCIATED_TEXT=alternates)
    linux_driver.XTermParser = InputParser  # type: ignore[attr-defined]
