"""Text that a command takes from a file or a pipe."""

import sys


def read_input(name: str, limit: int) -> str:
    """A text file, or stdin for `-`. Reads just past `limit`, so that the excess is refused."""
    is_stdin = name == "-"
    source = sys.stdin.fileno() if is_stdin else name
    with open(source, encoding="utf-8-sig", errors="replace", closefd=not is_stdin) as file:
        return file.read(limit + 1)
