"""One table of actions per widget feeds its keys, the footer, the help and the palette."""

from typing import Any, NamedTuple

from textual.binding import ActiveBinding, Binding, BindingType
from textual.keys import format_key
from textual.screen import Screen

NO_KEY = "unbound:"
DECLARED: dict[str, Binding] = {}
"""Every action imported so far, by id."""


class Action(NamedTuple):
    name: str
    """Runs `action_<name>`. With its area, it is the id that the config's `keys` remaps."""
    keys: str
    """Comma-separated. With none, the action is in the palette only."""
    help: str
    footer: str = ""
    """A word or two. With none, the action stays out of the footer."""
    run: str = ""
    """A Textual action to run in place of `action_<name>`."""
    priority: bool = False
    """Whether it beats the focused widget's own use of the key."""


def actions(area: str, *table: Action) -> list[BindingType]:
    """A widget's `BINDINGS`."""
    declared = {
        f"{area}.{action.name}": Binding(
            action.keys or f"{NO_KEY}{area}.{action.name}",
            action.run or action.name,
            action.footer,
            show=bool(action.footer),
            priority=action.priority,
            tooltip=action.help,
            id=f"{area}.{action.name}",
        )
        for action in table
    }
    DECLARED.update(declared)
    return list(declared.values())


class LiveAction(NamedTuple):
    """An action that works right now, with the keys that reach it."""

    id: str
    keys: list[str]
    active: ActiveBinding

    @property
    def area(self) -> str:
        return self.id.partition(".")[0]

    async def run(self) -> None:
        node = self.active.node
        await node.app.run_action(self.active.binding.action, node)


def live_actions(screen: Screen[Any]) -> list[LiveAction]:
    """What can be done on `screen`, from the focused widget outwards."""
    found: dict[str, LiveAction] = {}
    for active in sorted(screen.active_bindings.values(), key=_rank):
        action_id, key = active.binding.id, active.binding.key
        if action_id and action_id in DECLARED and active.enabled:
            action = found.setdefault(action_id, LiveAction(action_id, [], active))
            if not key.startswith(NO_KEY):
                action.keys.append(key_label(key))
    as_declared = (found[action_id] for action_id in DECLARED if action_id in found)
    return sorted(as_declared, key=lambda action: -len(action.active.node.ancestors))


def _rank(active: ActiveBinding) -> int:
    """A key's place among its action's keys; the first is the one to show."""
    declared = DECLARED.get(active.binding.id or "")
    keys = declared.key.split(",") if declared else []
    return keys.index(active.binding.key) if active.binding.key in keys else 0


def key_label(key: str) -> str:
    """`^s`, `?`, `esc`."""
    *modifiers, name = key.split("+")
    label = name if name == "enter" else format_key(name)
    return "".join("^" if modifier == "ctrl" else f"{modifier}+" for modifier in modifiers) + label


def spelled_out(label: str) -> str:
    """`^y` as `ctrl+y`, where a newcomer must not misread it."""
    return label.replace("^", "ctrl+")


EVERYWHERE = actions(
    "window",
    Action("save_copy", "Y", "Save the last copied text to a file", run="app.save_copy"),
    Action("palette", "ctrl+p,colon", "Find any action by name", run="app.palette"),
    Action("help", "question_mark,f1", "Show the keys that work here", "keys", run="app.help"),
)
"""Repeated on each screen, since a dialog blocks the keys of the screens beneath it."""

GO_AHEAD = "ctrl+s,ctrl+y"
"""The keys that do at once what a field's Enter would first ask about."""
