"""Where things live. The environment is read at each call, so `--demo` can move it all."""

import os
import sys
from pathlib import Path

from oracle_tui import environment
from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir

PACKAGE = Path(__file__).resolve().parent
LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes, Linux 108.

# Runs this installation. -P keeps the caller's folder, which may be any repo, off the import path.
PYTHON = (sys.executable, "-P", "-m")


def _from_environment(name: str) -> Path | None:
    value = environment.variables().get(name, "").strip()
    return Path(value).expanduser().absolute() if value else None


def _user_state_dir() -> Path:
    import platformdirs

    return platformdirs.user_state_path("oracle-tui")


def state_dir() -> Path:
    """Sockets, locks, sign-ins and the browser profile."""
    return _from_environment("PI_ORACLE_STATE_DIR") or _user_state_dir()


def jobs_dir() -> Path:
    return _from_environment("PI_ORACLE_JOBS_DIR") or _user_state_dir() / "jobs"


def changes_dir() -> Path:
    """Holds an empty file per job, touched at each change: the one folder that readers watch."""
    return state_dir() / "changes"


def project_state_dir(project: Path) -> Path:
    """What is remembered of a project, out of the reach of its files."""
    from hashlib import sha256

    return state_dir() / "projects" / sha256(os.fsencode(project.resolve())).hexdigest()[:16]


def agent_dir() -> Path:
    """pi's own folder."""
    return _from_environment("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent"


def socket_path(name: str) -> Path:
    """A private place for a Unix socket: in the state folder, unless that path is too long."""
    path = private_dir(state_dir() / "sockets") / f"{name}.sock"
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    from hashlib import sha256

    folder = private_dir(Path(f"/tmp/oracle-tui-{os.getuid()}"))
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise OracleError(
            "socket_folder_unsafe",
            f"{folder} is not private to you.",
            "Remove it, or set PI_ORACLE_STATE_DIR to a shorter path.",
        )
    return folder / f"{sha256(os.fsencode(path.resolve())).hexdigest()[:24]}.sock"


def resource_dir(name: str) -> Path:
    """`styles` or `prompts`: inside the package in a wheel, beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def prompt_text(name: str, /, **values: str) -> str:
    """`prompts/<name>.md`, with each `$placeholder` filled in."""
    from string import Template

    text = (resource_dir("prompts") / f"{name}.md").read_text(encoding="utf-8")
    return Template(text).safe_substitute(values).strip()
