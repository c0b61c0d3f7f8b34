"""A real terminal for interactive tests: a tmux server of its own."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from tests.support.waiting import wait_for


class Tmux:
    """Runs `command` in one pane, as a context manager. `pane` defaults to the focused one."""

    def __init__(self, cwd, *command, columns=160, rows=40):
        self._folder = tempfile.TemporaryDirectory(prefix="tmux-", dir="/tmp")
        self._socket = Path(self._folder.name) / "socket"
        size = ("-x", columns, "-y", rows)
        line = f"exec {shlex.join(map(str, command))}"
        self.run("-f", "/dev/null", "new-session", "-d", *size, "-c", cwd, line)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        subprocess.run(["tmux", "-S", self._socket, "kill-server"], capture_output=True)
        self._folder.cleanup()

    def run(self, *arguments):
        command = ["tmux", "-u", "-S", self._socket, *map(str, arguments)]
        # readline adds COLUMNS and LINES to the real environment, and they would fix a pane's size.
        return subprocess.check_output(command, env=os.environ, text=True)

    def panes(self):
        return self.run("list-panes", "-F", "#{pane_id}").split()

    def focused(self):
        return self.run("display-message", "-p", "#{pane_id}").strip()

    def screen(self, pane=""):
        return self.run("capture-pane", "-p", "-J", "-t", pane)

    def press(self, *keys, pane=""):
        self.run("send-keys", "-t", pane, *keys)

    def enter(self, text, pane=""):
        """Type a line, see it arrive, and send it."""
        self.press("-l", text, pane=pane)
        self.wait_text(text[-20:].strip(), pane)
        self.press("Enter", pane=pane)

    def wait_text(self, text, pane=""):
        """The screen, once it shows `text`."""
        try:
            return wait_for(lambda: text in (screen := self.screen(pane)) and screen)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed on:\n{self.screen(pane)}") from None
