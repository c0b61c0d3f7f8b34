"""What a rule of the secret check consists of, and what it finds."""

from collections.abc import Callable, Iterator
from enum import Flag, auto
from functools import cache
from typing import Any, NamedTuple

import re2

_AUTOMATON_BYTES = 8 * 1024 * 1024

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


class FoundSecret(NamedTuple):
    start: int
    end: int
    kind: str
    anchor: int
    """Where the text that gave it away begins. The lines of one private key share it."""
    in_binary: bool = False
    in_utf16: bool = False


@cache
def options() -> Any:
    settings = re2.Options()
    settings.encoding = re2.Options.Encoding.LATIN1
    settings.max_mem = _AUTOMATON_BYTES
    return settings


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), options())
