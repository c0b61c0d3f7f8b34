"""Counting tokens of `o200k_base`: exactly for a short text, and from a sample for a long one."""

from functools import cache
from threading import Lock, Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from splintr import AnyTokenizer

_WINDOW = 512
_WINDOWS = 256
_LONGEST_EXACT = _WINDOW * _WINDOWS
_TOKENS_PER_CUT = 0.7
"""What cutting a word in two adds, on average."""
_MOST_TALLIED = 1024
_loading = Lock()


def count_tokens(text: str | bytes) -> int:
    """Takes about 5 ms at most, however long the text, once the vocabulary is loaded."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if len(data) <= _LONGEST_EXACT:
        return _encoded_length(data)
    starts = (len(data) * number // _WINDOWS for number in range(_WINDOWS))
    sampled = sum(_encoded_length(data[start : start + _WINDOW]) for start in starts)
    return round((sampled - _WINDOWS * _TOKENS_PER_CUT) * len(data) / _LONGEST_EXACT)


class TokenTally:
    """The tokens in many texts together. It keeps an even sample, which thins as they grow."""

    def __init__(self) -> None:
        self._length = 0
        self._stride = _WINDOW
        self._windows: list[bytes] = []
        """The start of each stride."""

    def add(self, data: bytes) -> None:
        if self._windows and (missing := _WINDOW - len(self._windows[-1])):
            self._windows[-1] += data[:missing]
        starts = range(-self._length % self._stride, len(data), self._stride)
        self._windows += (data[start : start + _WINDOW] for start in starts)
        self._length += len(data)
        while len(self._windows) > _MOST_TALLIED:
            self._windows, self._stride = self._windows[::2], 2 * self._stride

    def total(self) -> int:
        if self._stride == _WINDOW:
            return _encoded_length(b"".join(self._windows))
        sampled = sum(map(_encoded_length, self._windows)) - len(self._windows) * _TOKENS_PER_CUT
        return round(sampled * self._length / sum(map(len, self._windows)))


def load_vocabulary_aside() -> None:
    """Start on it in a thread, for a count that will be wanted soon."""
    Thread(target=_tokenizer).start()


def _encoded_length(data: bytes) -> int:
    return len(_tokenizer().encode_ordinary(data.decode(errors="replace")))


def _tokenizer() -> "AnyTokenizer":
    with _loading:
        return _loaded()


@cache
def _loaded() -> "AnyTokenizer":
    from splintr import Tokenizer

    tokenizer = Tokenizer.from_pretrained("o200k_base")
    # The first rare word builds a table. Only this call lets other threads run meanwhile.
    tokenizer.encode_batch(["qzxjkvw"])
    return tokenizer
