"""Putting text on the clipboard of the person at the keyboard, also over SSH."""

import os
import subprocess
from base64 import b64encode

# Each is tried only where its variable shows that it would reach this person's clipboard.
CLIPBOARDS = (
    ("HOME", "env LC_ALL=en_US.UTF-8 pbcopy"),
    ("WAYLAND_DISPLAY", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard"),
    ("DISPLAY", "xsel --clipboard --input"),
)


def copy_locally(text: str) -> bool:
    """Whether a clipboard program took `text`. The terminal's own route gives no such proof."""
    if "TMUX" in os.environ:
        # By default tmux drops a program's clipboard sequence, but sends one of its own.
        _pipe_to("tmux load-buffer -w -", text)
    if "SSH_CONNECTION" in os.environ:
        return False
    return any(_pipe_to(command, text) for needed, command in CLIPBOARDS if needed in os.environ)


def copy_through_terminal(text: str) -> bool:
    """Whether there is a terminal to send the clipboard sequence, OSC 52, to."""
    try:
        with open("/dev/tty", "wb") as terminal:  # noqa: PTH123
            terminal.write(b"\x1b]52;c;" + b64encode(text.encode()) + b"\a")
    except OSError:
        return False
    return True


def _pipe_to(command: str, text: str) -> bool:
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(
            command.split(), input=text.encode(), stdout=quiet, stderr=quiet, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
