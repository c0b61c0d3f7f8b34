"""A throwaway home that nothing outside it can influence."""

import os
import sys
from contextlib import suppress

import psutil

from oracle_tui.providers.executable import playwright_folder

MARKER = "ORACLE_TUI_TEST"
BROWSERS = playwright_folder()  # In the real home, where `scripts/setup` may have put Chromium.
OUTSIDE_INFLUENCES = (
    *("NO_COLOR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "EDITOR", "VISUAL"),
    *("TMUX", "TERM_PROGRAM", "ZELLIJ", "WEZTERM", "KITTY", "ITERM", "XDG_", "PI_"),
    "PYTHONDONTWRITEBYTECODE",  # Each process would compile the whole package again.
)


def sandbox_environment(home, outside):
    kept = {
        name: value
        for name, value in outside.items()
        if not name.startswith(OUTSIDE_INFLUENCES) and not name.endswith("_API_KEY")
    }
    if sys.platform == "darwin":
        kept["SSH_CONNECTION"] = "sandbox"  # How macOS comes to have no desktop.
    return kept | {
        "HOME": str(home),
        "PI_CODING_AGENT_DIR": str(home / ".pi" / "agent"),
        "PI_ORACLE_STATE_DIR": str(home / "state"),
        "PI_ORACLE_JOBS_DIR": str(home / "jobs"),
        "PI_OFFLINE": "1",
        "PLAYWRIGHT_BROWSERS_PATH": str(BROWSERS),
        "GIT_CONFIG_NOSYSTEM": "1",
        MARKER: str(home),
    }


def started_in(home):
    """The live processes started in this sandbox, detached ones and their children too."""
    found = set()
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get(MARKER) == str(home) and process.pid != os.getpid():
            # Chromium overwrites its environment block, so it is found through its parent.
            with suppress(psutil.NoSuchProcess):
                found |= {process, *process.children(recursive=True)}
    return list(found)


def end_processes(home):
    # Twice, since a client can start a worker in the moment before it is ended.
    for _ in range(2):
        if not (processes := started_in(home)):
            return
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
