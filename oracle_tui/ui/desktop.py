"""The programs around the window: the editor and whatever opens a file."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from oracle_tui.errors import OracleError

GO_TO_FLAG = ("code", "code-insiders", "codium", "cursor", "windsurf")
CANNOT_RUN = (126, 127)
"""The shell's exit statuses for a program that is not executable, or not there."""
PATH_COLON_LINE = ("hx", "helix", "subl", "zed")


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
