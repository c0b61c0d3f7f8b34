"""What commands take in: paths, and text from a file or a pipe."""

import sys
from pathlib import Path

from oracle_tui.errors import OracleError


def absolute_paths(arguments: list[str]) -> list[str]:
    """An empty one, as from an unset variable, stays empty: it must not mean the whole folder."""
    return [str(Path(path).absolute()) if path else "" for path in arguments]


def read_input(name: str, limit: int) -> str:
    """A text file, or stdin for `-`. Reads just past `limit`, so that the excess is refused."""
    is_stdin = name == "-"
    source = sys.stdin.fileno() if is_stdin else name
    try:
        with open(source, encoding="utf-8-sig", closefd=not is_stdin) as file:
            return file.read(limit + 1)
    except UnicodeDecodeError as error:
        raise OracleError(
            "input_not_utf8",
            f"{'The piped text' if is_stdin else name} is not UTF-8.",
            "Save it as UTF-8, or convert it with `iconv -t UTF-8 -f ENCODING`.",
        ) from error
