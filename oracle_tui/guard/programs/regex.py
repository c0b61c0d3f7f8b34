"""The regular expressions of `grep`, `find` and `[[`, matched in linear time."""

import re

from oracle_tui.guard.markers import plain


def regex_matches(pattern: str, text: str, *, is_extended: bool, is_whole: bool = False) -> bool:
    """A broken pattern matches nothing."""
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
