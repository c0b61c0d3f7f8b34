"""What commands take in: paths, and text from a file or a pipe."""

from pathlib import Path

from oracle_tui.files import read_input as read_input


def absolute_paths(arguments: list[str]) -> list[str]:
    """An empty one, as from an unset variable, stays empty: it must not mean the whole folder."""
    return [str(Path(path).absolute()) if path else "" for path in arguments]
