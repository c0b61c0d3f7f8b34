import shlex
import subprocess
import sys

import pytest

from oracle_tui.pi.terminals import TERMINALS, current_pane, current_terminal

KITTY = {"KITTY_WINDOW_ID": "3", "KITTY_LISTEN_ON": "unix:/one", "TERM": "xterm-kitty"}
GHOSTTY = {"GHOSTTY_RESOURCES_DIR": "/ghostty", "TERM_PROGRAM": "ghostty"}
ITERM = {"ITERM_SESSION_ID": "w0t0p0:AB", "TERM_PROGRAM": "iTerm.app"}


def enter(monkeypatch, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("environment", "platform", "program"),
    [
        ({}, "linux", None),
        (KITTY, "linux", "kitty"),
        (KITTY | {"TMUX_PANE": "%1"}, "linux", "tmux"),
        (GHOSTTY | {"ZELLIJ_PANE_ID": "0"}, "darwin", "zellij"),
        ({"WEZTERM_PANE": "0", "TERM_PROGRAM": "WezTerm"}, "linux", "wezterm"),
        (GHOSTTY, "linux", "ghostty"),
        (GHOSTTY | {"__CFBundleIdentifier": "com.mitchellh.ghostty"}, "darwin", "osascript"),
        (GHOSTTY | {"__CFBundleIdentifier": "com.cmuxterm.app"}, "darwin", None),
        (ITERM, "darwin", "osascript"),
        (ITERM | {"TERM_PROGRAM": "vscode"}, "darwin", None),
    ],
)
def test_the_innermost_terminal_opens_the_pane(monkeypatch, environment, platform, program):
    enter(monkeypatch, environment)
    monkeypatch.setattr(sys, "platform", platform)
    terminal = current_terminal()
    assert (terminal and terminal.split[0]) == program


@pytest.mark.parametrize("terminal", TERMINALS, ids=lambda terminal: terminal.name)
def test_the_pane_gets_its_folder_and_arguments_as_they_are(monkeypatch, tmp_path, terminal):
    monkeypatch.setenv(terminal.pane_variable, "1")
    folder = tmp_path / "it's {pane} $HOME;"
    folder.mkdir()
    split = terminal.split_command(["sh", "-c", 'printf %s "$PWD $0"', "a 'b'"], folder)
    is_line = "{line}" in terminal.split
    command = shlex.split(split[-1]) if is_line else split[split.index("/bin/sh") :]
    assert subprocess.check_output(command, text=True) == f"{folder} a 'b'"


def test_a_window_in_another_instance_is_not_focused(monkeypatch):
    enter(monkeypatch, KITTY)
    pane = current_pane()
    assert current_terminal().focus_command(pane)[-1] == "id:3"
    monkeypatch.setenv("KITTY_LISTEN_ON", "unix:/two")
    assert current_terminal().focus_command(pane) == []
