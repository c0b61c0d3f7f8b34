"""Counting tokens of `o200k_base`: exactly for a short text, and from a sample for a long one."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from splintr import AnyTokenizer

_WINDOW = 512
_WINDOWS = 256
_LONGEST_EXACT = _WINDOW * _WINDOWS
_TOKENS_PER_CUT = 0.7
"""What cutting a word in two adds, on average."""
_BATCH = 4 * 1024 * 1024


def count_tokens(text: str | bytes) -> int:
    """Takes about 5 ms at most, however long the text, once the vocabulary is loaded."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) <= _LONGEST_EXACT:
        return _encoded_length(data)
    starts = (len(data) * number // _WINDOWS for number in range(_WINDOWS))
    sampled = sum(_encoded_length(data[start : start + _WINDOW]) for start in starts)
    return round((sampled - _WINDOWS * _TOKENS_PER_CUT) * len(data) / _LONGEST_EXACT)


class TokenTally:
    """The tokens in many texts together, for far less work than counting each."""

    def __init__(self) -> None:
        self._counted = 0
        self._waiting = bytearray()

    def add(self, data: bytes) -> None:
        self._waiting += data
        if len(self._waiting) >= _BATCH:
            self.total()

    def total(self) -> int:
        self._counted += count_tokens(bytes(self._waiting))
        self._waiting.clear()
        return self._counted


def _encoded_length(data: bytes) -> int:
    return len(_tokenizer().encode_ordinary(data.decode(errors="replace")))


@cache
def _tokenizer() -> "AnyTokenizer":
    from splintr import Tokenizer

    return Tokenizer.from_pretrained("o200k_base")
