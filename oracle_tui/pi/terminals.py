"""How each terminal opens a pane beside pi, and brings one to the front."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Pane = dict[str, str]
"""The environment variables that identify a process's pane and its terminal's instance."""


@dataclass(frozen=True)
class Terminal:
    """In the commands, `{pane}` is a pane's id, and `{line}` is `{command}` quoted as one word."""

    name: str
    pane_variable: str
    split: Sequence[str]
    focus: Sequence[str] = ()
    instance_variable: str = ""
    """Tells two instances apart, whose pane ids can be alike."""
    required: Mapping[str, str] = field(default_factory=dict)
    """Variables that other terminals overwrite. An editor's terminal inherits `pane_variable`."""
    platform: str = ""

    @property
    def is_current(self) -> bool:
        return (
            self.pane_variable in os.environ
            and self.required.items() <= os.environ.items()
            and sys.platform.startswith(self.platform)
        )

    def split_command(self, command: Sequence[str], folder: Path) -> list[str]:
        # The pane changes folder by itself: tmux alters a `#` in an option, and a final `;`.
        wrapped = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', f"{folder}/", *command]
        values = {
            "{pane}": [os.environ[self.pane_variable]],
            "{command}": wrapped,
            "{line}": [shlex.join(wrapped)],
        }
        return [word for part in self.split for word in values.get(part, [part])]

    def focus_command(self, pane: Pane, side: str = "right") -> list[str]:
        """Empty if `pane` is out of reach. Some terminals go by its `side`, not by its id."""
        instance = self.instance_variable
        if self.pane_variable not in pane or pane.get(instance) != os.environ.get(instance):
            return []
        name = pane[self.pane_variable]
        return [part.replace("{side}", side).replace("{pane}", name) for part in self.focus]


def _applescript(application: str, argument: str, *lines: str) -> list[str]:
    """The script reads `argument` as `item 1 of argv`."""
    script = ("on run argv", f'tell application "{application}"', *lines, "end tell", "end run")
    return ["osascript", "-e", "\n".join(script), argument]


# Multiplexers come first, since the outer terminal's variables leak into their panes.
TERMINALS = (
    Terminal(
        "tmux",
        "TMUX_PANE",
        split=shlex.split("tmux split-window -h -l 45% -t {pane} -- {command}"),
        focus=shlex.split("tmux select-window -t {pane} ; select-pane -t {pane}"),
        instance_variable="TMUX",
    ),
    Terminal(
        "zellij",
        "ZELLIJ_PANE_ID",
        split=shlex.split("zellij run -d right --close-on-exit --name oracle -- {command}"),
        focus=shlex.split("zellij action move-focus {side}"),
        instance_variable="ZELLIJ_SESSION_NAME",
    ),
    Terminal(
        "WezTerm",
        "WEZTERM_PANE",
        split=shlex.split("wezterm cli split-pane --right --percent 45 -- {command}"),
        focus=shlex.split("wezterm cli activate-pane --pane-id {pane}"),
        instance_variable="WEZTERM_UNIX_SOCKET",
        required={"TERM_PROGRAM": "WezTerm"},
    ),
    Terminal(
        "kitty",
        "KITTY_WINDOW_ID",
        split=shlex.split("kitty @ launch --location=vsplit {command}"),
        focus=shlex.split("kitty @ focus-window --match id:{pane}"),
        instance_variable="KITTY_LISTEN_ON",
        required={"TERM": "xterm-kitty"},
    ),
    Terminal(
        "iTerm2",
        "ITERM_SESSION_ID",
        split=_applescript(
            "iTerm2",
            "{line}",
            "tell current session of current window",
            "select (split vertically with default profile command (item 1 of argv))",
            "end tell",
        ),
        focus=_applescript(
            "iTerm2",
            "{pane}",
            "repeat with candidate in sessions of current tab of current window",
            "if (item 1 of argv) ends with (unique id of candidate) then select candidate",
            "end repeat",
        ),
        required={"TERM_PROGRAM": "iTerm.app"},
        platform="darwin",
    ),
    Terminal(
        "Ghostty",
        "GHOSTTY_RESOURCES_DIR",
        split=_applescript(
            "Ghostty",
            "{line}",
            "set setup to new surface configuration",
            "set command of setup to item 1 of argv",
            "set here to focused terminal of selected tab of front window",
            "split here direction right with configuration setup",
        ),
        focus=_applescript(
            "Ghostty",
            "goto_split:{side}",
            "set here to focused terminal of selected tab of front window",
            "perform action (item 1 of argv) on here",
        ),
        # Programs that embed Ghostty, such as cmux, set its other variables too.
        required={"TERM_PROGRAM": "ghostty", "__CFBundleIdentifier": "com.mitchellh.ghostty"},
        platform="darwin",
    ),
    Terminal(
        "Ghostty",
        "GHOSTTY_RESOURCES_DIR",
        split=shlex.split("ghostty -e {command}"),
        required={"TERM_PROGRAM": "ghostty"},
        platform="linux",
    ),
)


def current_terminal() -> Terminal | None:
    return next((terminal for terminal in TERMINALS if terminal.is_current), None)


def current_pane() -> Pane:
    terminal = current_terminal()
    names = (terminal.pane_variable, terminal.instance_variable) if terminal else ()
    return {name: os.environ[name] for name in names if name in os.environ}
