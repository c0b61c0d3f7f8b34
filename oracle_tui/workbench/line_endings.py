"""Keeps a file's byte-order mark and line endings through an edit."""

import re
from collections import Counter
from difflib import SequenceMatcher

from oracle_tui.text import BOM, normalized

_ENDING = re.compile(r"\r\n|\r|\n")


def in_style_of(saved: str, text: str) -> str:
    """`text` with the BOM of `saved`; kept lines end as they did, new ones as most do."""
    text = normalized(text)
    bom = BOM if saved.startswith(BOM) else ""
    if "\r" not in saved:
        return bom + text
    old_endings = _ENDING.findall(saved)
    kinds = Counter(old_endings)
    *lines, last = text.split("\n")
    endings = [kinds.most_common(1)[0][0]] * len(lines)
    if len(kinds) > 1:
        matcher = SequenceMatcher(None, normalized(saved).split("\n")[:-1], lines)
        for old, new, length in matcher.get_matching_blocks():
            endings[new : new + length] = old_endings[old : old + length]
    return bom + "".join(line + ending for line, ending in zip(lines, endings, strict=True)) + last
