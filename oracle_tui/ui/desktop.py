"""The programs around the window: the clipboard, the editor and whatever opens a file."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from oracle_tui.errors import OracleError

# Each is tried only where its variable shows that it would reach this person's clipboard.
CLIPBOARDS = (
    ("HOME", "pbcopy"),
    ("WAYLAND_DISPLAY", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard"),
    ("DISPLAY", "xsel --clipboard --input"),
)
GO_TO_FLAG = ("code", "code-insiders", "codium", "cursor", "windsurf")
PATH_COLON_LINE = ("hx", "helix", "subl", "zed")


def copy_locally(text: str) -> bool:
    """Whether a clipboard program took `text`. The terminal's own route gives no such proof."""
    if "TMUX" in os.environ:
        # By default tmux drops a program's clipboard sequence, but sends one of its own.
        _feed("tmux load-buffer -w -", text)
    if "SSH_CONNECTION" in os.environ:
        return False
    return any(_feed(command, text) for needed, command in CLIPBOARDS if needed in os.environ)


def editor_command(path: Path, line: int | None = None) -> list[str]:
    command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    if not command or not shutil.which(command[0]):
        raise OracleError("editor_missing", "No editor was found.", "Set $EDITOR to yours.")
    name, target = Path(command[0]).name, str(path.absolute())
    if line is None:
        return [*command, target]
    if name in GO_TO_FLAG:
        return [*command, "--goto", f"{target}:{line}"]
    if name in PATH_COLON_LINE:
        return [*command, f"{target}:{line}"]
    return [*command, f"+{line}", target]


def open_outside(target: str) -> None:
    """Hand a web address or an absolute path to the desktop."""
    program = "open" if sys.platform == "darwin" else shutil.which("wslview") or "xdg-open"
    if not shutil.which(program) or "SSH_CONNECTION" in os.environ:
        raise OracleError("no_desktop", f"There is no desktop here to open {target}.")
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [program, target], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )


def _feed(command: str, text: str) -> bool:
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(
            command.split(), input=text.encode(), stdout=quiet, stderr=quiet, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
