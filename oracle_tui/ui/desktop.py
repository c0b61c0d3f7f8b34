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
    ("HOME", "env LC_ALL=en_US.UTF-8 pbcopy"),
    ("WAYLAND_DISPLAY", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard"),
    ("DISPLAY", "xsel --clipboard --input"),
)
GO_TO_FLAG = ("code", "code-insiders", "codium", "cursor", "windsurf")
CANNOT_RUN = (126, 127)
"""The shell's exit statuses for a program that is not executable, or not there."""
PATH_COLON_LINE = ("hx", "helix", "subl", "zed")


def copy_locally(text: str) -> bool:
    """Whether a clipboard program took `text`. The terminal's own route gives no such proof."""
    if "TMUX" in os.environ:
        # By default tmux drops a program's clipboard sequence, but sends one of its own.
        _pipe_to("tmux load-buffer -w -", text)
    if "SSH_CONNECTION" in os.environ:
        return False
    return any(_pipe_to(command, text) for needed, command in CLIPBOARDS if needed in os.environ)


def editor_command(path: Path, line: int | None = None) -> str:
    """A line for the shell, which is how git and other programs read $EDITOR."""
    editor = os.getenv("VISUAL", "").strip() or os.getenv("EDITOR", "").strip() or "vi"
    name, target = Path(shlex.split(editor)[0]).name, str(path.absolute())
    if line is None:
        arguments = [target]
    elif name in GO_TO_FLAG:
        arguments = ["--goto", f"{target}:{line}"]
    elif name in PATH_COLON_LINE:
        arguments = [f"{target}:{line}"]
    else:
        arguments = [f"+{line}", target]
    return f"{editor} {shlex.join(arguments)}"


def open_outside(target: str) -> None:
    """Hand a web address or an absolute path to the desktop."""
    program = "open" if sys.platform == "darwin" else shutil.which("wslview") or "xdg-open"
    if not shutil.which(program) or "SSH_CONNECTION" in os.environ:
        raise OracleError("no_desktop", f"There is no desktop here to open {target}.")
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [program, target], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )


def _pipe_to(command: str, text: str) -> bool:
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(
            command.split(), input=text.encode(), stdout=quiet, stderr=quiet, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
