"""Results go to stdout, as text or as one JSON document; all else goes to stderr."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from oracle_tui.errors import OracleError
from oracle_tui.json_text import to_json
from oracle_tui.text import printable, size

QUIET_SECONDS = 0.4
REDRAW_SECONDS = 0.1
BAR_WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


def show(args: Namespace, document: Any, text: str) -> None:
    """Print a result in the form that was asked for."""
    if args.json:
        print_json(document)
    elif text:
        print_text(text)


def print_json(document: Any) -> None:
    # Only for a person, since indenting takes five times as long.
    print(to_json(document, indent=2 if sys.stdout.isatty() else None))


def print_text(text: str) -> None:
    print(printable(text).removesuffix("\n"), flush=True)


def print_verbatim(text: bytes) -> None:
    """Byte for byte into a pipe or a file. A terminal gets nothing that it would obey."""
    if sys.stdout.isatty():
        print_text(text.decode())
    else:
        sys.stdout.buffer.write(text)
        sys.stdout.flush()


def copy_text(text: str) -> str:
    """Put `text` on the clipboard, and say how sure that is."""
    from oracle_tui.clipboard import copy_locally, copy_through_terminal

    if copy_locally(text):
        return "It is on the clipboard."
    if copy_through_terminal(text):
        return "It was sent to the terminal's clipboard. Some terminals refuse that, or long texts."
    raise OracleError(
        "no_clipboard",
        "There is no clipboard program here, and no terminal.",
        "Use - in place of --copy, and pipe the text where you need it.",
    )


def tell(text: str) -> None:
    """Progress or advice for the person. The command goes on if nobody reads it any more."""
    try:
        print(printable(text).removesuffix("\n"), file=sys.stderr, flush=True)
    except OSError:
        discard_output(sys.stderr)


def discard_output(stream: TextIO) -> None:
    """For a stream that cannot be written, which Python would otherwise try again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def report_error(error: OracleError, *, as_json: bool) -> None:
    if as_json:
        print_json({"error": error.to_json()})
    else:
        tell(f"oracle-tui: {error.message}\n{error.next_step}".strip())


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
            bar = ("━" * round(share * BAR_WIDTH)).ljust(BAR_WIDTH, "─")
            line = f"{_CLEAR_LINE}{label} {bar} {share:4.0%} of {size(total)}"
            print(line, end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if due != first_due:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
