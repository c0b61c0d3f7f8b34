"""Markers in expanded words, for unknown text and unquoted wildcards, and matching such words.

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


def regex_matches(pattern: str, text: str, *, is_extended: bool, is_whole: bool = False) -> bool:
    """Match as `grep`, `find` and `[[` do, in linear time. A broken pattern matches nothing."""
    import re2

    if not is_extended:  # In a basic expression, the backslash is what makes these special.
        pattern = re.sub(r"(\\?)([(){}|])", _toggle_backslash, pattern)
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(plain(pattern).encode(errors="replace"), options)
    except re2.error:
        return False
    match = compiled.fullmatch if is_whole else compiled.search
    return bool(match(text.encode(errors="replace")))


def _toggle_backslash(found: re.Match[str]) -> str:
    backslash, character = found.groups()
    return character if backslash else f"\\{character}"
