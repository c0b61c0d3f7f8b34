"""How each terminal opens a pane beside pi, and brings one to the front."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Place = dict[str, str]
"""The variables by which a process knows its terminal and its pane."""


def _applescript(application: str, *lines: str) -> tuple[str, ...]:
    script = ("on run argv", f'tell application "{application}"', *lines, "end tell", "end run")
    return ("osascript", "-e", "\n".join(script))


@dataclass(frozen=True)
class Terminal:
    """In the commands, `{pane}` is the value of `variable`, and `{line}` a quoted command line."""

    name: str
    variable: str
    split: tuple[str, ...]
    focus: tuple[str, ...] = ()
    server: str = ""
    """The variable that tells two instances apart, whose pane ids can be alike."""
    sign: tuple[str, str] = ("", "")
    """A variable with the value that only this terminal gives it. `variable` is inherited, also
    by an editor that was started from here and has terminals of its own."""
    platform: str = ""

    @property
    def is_current(self) -> bool:
        name, value = self.sign
        is_signed = os.environ.get(name, "") == value
        return self.variable in os.environ and is_signed and sys.platform.startswith(self.platform)

    def split_command(self, command: Sequence[str], folder: Path) -> list[str]:
        # The pane changes folder by itself: tmux alters a `#` in an option, and a final `;`.
        wrapped = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', f"{folder}/", *command]
        values = {"{pane}": [os.environ[self.variable]], "{line}": [shlex.join(wrapped)]}
        return _fill(self.split, values | {"{command}": wrapped})

    def focus_command(self, place: Place) -> list[str]:
        """Empty if the window at `place` is out of this terminal's reach."""
        if self.variable not in place or place.get(self.server) != os.environ.get(self.server):
            return []
        pane = place[self.variable]
        return _fill(self.focus, {"{pane}": [pane], "id:{pane}": [f"id:{pane}"]})


# Multiplexers come first, since the outer terminal's variables leak into their panes.
TERMINALS = (
    Terminal(
        "tmux",
        "TMUX_PANE",
        ("tmux", "split-window", "-h", "-l", "45%", "-t", "{pane}", "--", "{command}"),
        ("tmux", "select-window", "-t", "{pane}", ";", "select-pane", "-t", "{pane}"),
        server="TMUX",
    ),
    Terminal(
        "zellij",
        "ZELLIJ_PANE_ID",
        (
            "zellij",
            "run",
            "--direction=right",
            "--close-on-exit",
            "--name=oracle",
            "--",
            "{command}",
        ),
        ("zellij", "action", "move-focus", "right"),
        server="ZELLIJ_SESSION_NAME",
    ),
    Terminal(
        "WezTerm",
        "WEZTERM_PANE",
        ("wezterm", "cli", "split-pane", "--right", "--percent", "45", "--", "{command}"),
        ("wezterm", "cli", "activate-pane", "--pane-id", "{pane}"),
        server="WEZTERM_UNIX_SOCKET",
        sign=("TERM_PROGRAM", "WezTerm"),
    ),
    Terminal(
        "kitty",
        "KITTY_WINDOW_ID",
        ("kitty", "@", "launch", "--location=vsplit", "{command}"),
        ("kitty", "@", "focus-window", "--match", "id:{pane}"),
        server="KITTY_LISTEN_ON",
        sign=("TERM", "xterm-kitty"),
    ),
    Terminal(
        "iTerm2",
        "ITERM_SESSION_ID",
        (
            *_applescript(
                "iTerm2",
                "tell current session of current window",
                "select (split vertically with default profile command (item 1 of argv))",
                "end tell",
            ),
            "{line}",
        ),
        (
            *_applescript(
                "iTerm2",
                "repeat with candidate in sessions of current tab of current window",
                "if (item 1 of argv) ends with (unique id of candidate) then select candidate",
                "end repeat",
            ),
            "{pane}",
        ),
        sign=("TERM_PROGRAM", "iTerm.app"),
        platform="darwin",
    ),
    Terminal(
        "Ghostty",
        "GHOSTTY_RESOURCES_DIR",
        (
            *_applescript(
                "Ghostty",
                "set setup to new surface configuration",
                "set command of setup to item 1 of argv",
                "set here to focused terminal of selected tab of front window",
                "split here direction right with configuration setup",
            ),
            "{line}",
        ),
        _applescript(
            "Ghostty",
            "set here to focused terminal of selected tab of front window",
            'perform action "goto_split:right" on here',
        ),
        sign=("TERM_PROGRAM", "ghostty"),
        platform="darwin",
    ),
    Terminal(
        "Ghostty",
        "GHOSTTY_RESOURCES_DIR",
        ("ghostty", "-e", "{command}"),
        sign=("TERM_PROGRAM", "ghostty"),
    ),
)


def current_terminal() -> Terminal | None:
    return next((terminal for terminal in TERMINALS if terminal.is_current), None)


def where_am_i() -> Place:
    terminal = current_terminal()
    names = (terminal.variable, terminal.server) if terminal else ()
    return {name: os.environ[name] for name in names if name in os.environ}


def _fill(template: Sequence[str], values: Mapping[str, list[str]]) -> list[str]:
    return [word for part in template for word in values.get(part, [part])]
