"""Keeping a file's byte-order mark, line endings and last newline through an edit."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from oracle_tui.text import BOM, normalized

LINE = re.compile(r"([^\n]*?)(\r?\n)|([^\n]+)")
"""As diffs count lines. An editor also ends one at a CR alone."""
EDITOR_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)")


class SavedText:
    def __init__(self, text: str, line: re.Pattern[str] = LINE) -> None:
        self.bom = BOM if text.startswith(BOM) else ""
        found = line.findall(text.removeprefix(BOM))
        self.lines: list[str] = [ended or last for ended, _, last in found]
        self.endings: list[str] = [ending for _, ending, _ in found]
        """The last is empty if the text ends without one."""

    @property
    def ends_with_newline(self) -> bool:
        return not self.endings or bool(self.endings[-1])

    def ending_at(self, start: int, end: int) -> str:
        """For new lines in place of these: that of the line which they replace or follow."""
        nearest = start if end > start else max(0, start - 1)
        return next(filter(None, reversed(self.endings[max(0, nearest - 1) : nearest + 1])), "\n")

    def edited(self, edits: Iterable[tuple[int, int, list[str]]], *, last_newline: bool) -> str:
        """Each edit replaces a range of lines, in order. A new line may bring its own ending."""
        kept = [line + ending for line, ending in zip(self.lines, self.endings, strict=True)]
        added_ending = "" if self.ends_with_newline else self.ending_at(len(kept), len(kept))
        if added_ending:
            kept[-1] += added_ending
        lines, position = [], 0
        for start, end, new in edits:
            ending = self.ending_at(start, end)
            lines += kept[position:start]
            lines += [line if line.endswith("\n") else line + ending for line in new]
            position = end
        lines += kept[position:]
        if lines and not last_newline:
            is_kept = position < len(kept)
            lines[-1] = self.lines[-1] if is_kept else re.sub(r"(\r\n|\r|\n)\Z", "", lines[-1])
        return self.bom + "".join(lines)


def in_style_of(saved: str, text: str) -> str:
    """`text` with the BOM of `saved`. Kept lines end as they did, and new ones like them."""
    old, new = SavedText(saved, EDITOR_LINE), SavedText(normalized(text))
    if "\r" not in saved:
        return old.bom + normalized(text)
    codes = SequenceMatcher(None, old.lines, new.lines).get_opcodes()
    edits = [(a, b, new.lines[c:d]) for tag, a, b, c, d in codes if tag != "equal"]
    return old.edited(edits, last_newline=new.ends_with_newline)
