"""Small pieces of styled text. Nothing here parses markup, so any text is safe."""

import re

from textual.content import Content

from oracle_tui.text import printable
from oracle_tui.ui.themes import FAINT, KEY, MUTED


def label(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def hint(text: str, style: str = MUTED) -> Content:
    """Advice in which `backticks` mark the keys."""
    parts = re.split(r"`([^`]+)`", text)
    return Content("").join(label(part, KEY if n % 2 else style) for n, part in enumerate(parts))


def key_hint(key: str, words: str) -> Content:
    return label(key, KEY) + label(f" {words}", MUTED)


def checkbox(mark: str, style: str = "bold $text-success") -> Content:
    return Content.assemble(("[", FAINT), (mark, style), ("] ", FAINT))


def heading(title: str, right: Content, width: int) -> Content:
    """The row above a group in a list: its title, a rule, and perhaps a count."""
    ruled = label(title, "bold") + label(f" {'─' * width}", FAINT)
    return spread(ruled.truncate(_room_beside(right, width)), right, width)


def spread(left: Content, right: Content, width: int) -> Content:
    """One row with `right` at its end. `left` gives way when they do not fit."""
    left = left.truncate(_room_beside(right, width), ellipsis=True, pad=True)
    return left + " " + right if right else left


def _room_beside(right: Content, width: int) -> int:
    return max(0, width - right.cell_length - 1 if right else width)


def dotted(*parts: str | Content | None) -> Content:
    """The parts that have any text, with a dot between them."""
    shown = [label(part) if isinstance(part, str) else part for part in parts if part]
    return label(" · ", MUTED).join(shown)
