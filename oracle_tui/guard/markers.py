"""Markers in expanded words, for unknown text and unquoted wildcards.

As Unicode noncharacters, they travel with the text through variables, pipes and nested shells.
"""

import re
from fnmatch import fnmatchcase

UNKNOWN = "\ufdd0"
"""Text that only running the command would reveal."""

ALL_FILES = "\ufdd1\ufdd1\ufdd1\ufdd1\ufdd1.\ufdd1"
"""A file name that stands for all of a folder's files: only a catch-all pattern matches it."""

_WILDCARDS = "\ufdd2\ufdd3\ufdd4"
AS_WILDCARDS = str.maketrans("*?[", _WILDCARDS)
_AS_TEXT = str.maketrans(_WILDCARDS, "*?[")
_WILDCARD = re.compile(f"[{_WILDCARDS}]")

STAR = "*".translate(AS_WILDCARDS)


def plain(word: str) -> str:
    """`word` with its unquoted wildcards as ordinary characters again."""
    return word.translate(_AS_TEXT)


def shown(word: str) -> str:
    """`word` for a person to read: no markers, and `…` for each unknown stretch."""
    return re.sub(f"(?:^/)?{UNKNOWN}(/?{UNKNOWN})*", "…", plain(word).replace(ALL_FILES, "*"))


def has_wildcard(word: str) -> bool:
    return bool(_WILDCARD.search(word))


def matches(name: str, pattern: str) -> bool:
    """Whether the shell would expand `pattern` to the file `name`."""
    if name.startswith(".") and not pattern.startswith("."):
        return False
    return fnmatchcase(name, plain(pattern).replace("[^", "[!"))
