"""The user's own rules, from safety.json. They only ever add to the built-in ones."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from oracle_tui.config_files import fold_key, read_json_object
from oracle_tui.errors import OracleError

RULES_KEY = "extraBlockPatterns"


class SafetyRule(NamedTuple):
    search: Callable[[str], object]
    reason: str


class Safety(NamedTuple):
    """The rules that work, and what is wrong with the rest of the file."""

    rules: tuple[SafetyRule, ...] = ()
    problems: tuple[str, ...] = ()


def safety_path() -> Path:
    return Path.home() / ".pi" / "ouroboros" / "safety.json"


def load_safety() -> Safety:
    path = safety_path()
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return Safety()
    except OSError as error:
        return Safety(problems=(f"{path} cannot be read: {error.strerror}.",))
    return _read(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=1)
def _read(path: Path, _version: tuple[int, ...]) -> Safety:
    try:
        document = read_json_object(path)
    except OracleError as error:
        return Safety(problems=(error.message,))
    rules, problems = [], []
    for key, entries in document.items():
        if fold_key(key) != fold_key(RULES_KEY):
            problems.append(f"{path}: {key!r} has no effect; the only key is {RULES_KEY}.")
        elif not isinstance(entries, list):
            problems.append(f"{path}: {key} must be a list.")
        else:
            for number, entry in enumerate(entries, start=1):
                try:
                    rules.append(_rule(entry))
                except (ValueError, re.error) as error:
                    problems.append(f"{path}: rule {number} is skipped: {error}.")
    return Safety(tuple(rules), tuple(problems))


def _rule(entry: Any) -> SafetyRule:
    import re2

    fields = {fold_key(key): item for key, item in entry.items()} if isinstance(entry, dict) else {}
    pattern = fields.get("pattern")
    if not (isinstance(pattern, str) and pattern.strip()):
        raise ValueError('it must look like {"pattern": "...", "reason": "..."}')
    if "\b" in pattern:
        raise ValueError(r"in JSON, a word boundary is written \\b")
    if re.fullmatch("/.+/g?i", pattern):
        raise ValueError("write the pattern without the slashes and flags around it")
    reason = str(fields.get("reason") or f"it matches {pattern}")
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        linear = re2.compile(pattern.encode(), options)
    except re2.error:
        # RE2 cannot be made to hang, but it has no lookarounds.
        return SafetyRule(re.compile(pattern, re.IGNORECASE).search, reason)
    return SafetyRule(lambda text: linear.search(text.encode(errors="replace")), reason)
