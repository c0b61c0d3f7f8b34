"""A progress bar on stderr, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from oracle_tui.text import size

QUIET_SECONDS = 0.4
REDRAW_SECONDS = 0.1
WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_bar(label: str = "Packing") -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the bytes done and in all. Only a terminal sees the bar."""
    is_terminal = sys.stderr.isatty()
    first_due = due = time.monotonic() + QUIET_SECONDS

    def draw(done: int, total: int) -> None:
        nonlocal due
        if is_terminal and time.monotonic() >= due:
            due = time.monotonic() + REDRAW_SECONDS
            share = done / max(total, 1)
            bar = ("━" * round(share * WIDTH)).ljust(WIDTH, "─")
            line = f"{_CLEAR_LINE}{label} {bar} {share:4.0%} of {size(total)}"
            print(line, end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if due != first_due:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
