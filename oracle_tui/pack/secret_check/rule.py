"""What a rule of the secret check consists of."""

from collections.abc import Callable, Iterator
from enum import Flag, auto
from typing import NamedTuple

Span = tuple[int, int]
Located = tuple[int, Span]
"""Where the text that gave a secret away begins, and where the secret is."""


class FileType(Flag):
    CODE = auto()
    """Where a value without quotes is an expression."""
    TEXT = auto()
    """Settings and prose."""
    BINARY = auto()
    """Where a name of two or three letters occurs by chance."""
    ANY = CODE | TEXT | BINARY


class Rule(NamedTuple):
    kind: str
    pattern: str
    """For RE2. The last group that matches is the value."""
    accepts: Callable[[str], bool] = bool
    files: FileType = FileType.ANY
    prefilter: str = ""
    """A cheaper pattern that matches wherever `pattern` does, to try in its place first."""
    starts_word: bool = False
    locate: Callable[[bytes], Iterator[Located]] | None = None
    """For secrets of several lines: finds them in data where `pattern` has matched."""
