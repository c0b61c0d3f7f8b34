"""One table of actions per widget feeds its keys, the footer, the help and the palette."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from textual.binding import ActiveBinding, Binding, BindingType
from textual.dom import DOMNode
from textual.keys import format_key
from textual.screen import Screen
from textual.worker import Worker

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp

NO_KEY = "unbound:"
DECLARED: dict[str, Binding] = {}
"""Every action imported so far, by id."""

Node = TypeVar("Node", bound=DOMNode)
Arguments = ParamSpec("Arguments")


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
    nodes: dict[DOMNode, int] = {}
    for key, active in sorted(screen.active_bindings.items(), key=lambda pair: _rank(pair[1])):
        if (action_id := active.binding.id) and action_id in DECLARED and active.enabled:
            nodes.setdefault(active.node, -len(active.node.ancestors))
            action = found.setdefault(action_id, LiveAction(action_id, [], active))
            if not key.startswith(NO_KEY):
                action.keys.append(key_label(key))
    order = {action_id: position for position, action_id in enumerate(DECLARED)}
    return sorted(found.values(), key=lambda action: (nodes[action.active.node], order[action.id]))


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


def background(
    method: Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, Arguments], Worker[None]]:
    """Run a method beside the message loop, so that it may wait. Its error is shown."""

    @wraps(method)
    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Worker[None]:
        app = cast("OracleApp", node.app)

        async def attempt() -> None:
            try:
                await method(node, *args, **kwargs)
            except Exception as error:  # noqa: BLE001 (whatever it is, the person is told)
                app.show_error(error)

        return node.run_worker(attempt, name=method.__name__, group=method.__name__)

    return start


def foreground(
    method: Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, Arguments], None]:
    """Like `background`, but later keys wait until the method has ended or shown a dialog.

    For actions, and for loading what the next key acts on. Leave slow waits to `background`.
    """
    start_worker = background(method)

    @wraps(method)
    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        cast("OracleApp", node.app).type_ahead.wait_for(start_worker(node, *args, **kwargs))

    return start


EVERYWHERE = actions(
    "window",
    Action("save_copy", "Y", "Save the last copied text to a file", run="app.save_copy"),
    Action("palette", "ctrl+p,colon", "Find any action by name", run="app.palette"),
    Action("help", "question_mark,f1", "Show the keys that work here", "keys", run="app.help"),
)
"""Repeated on each screen, since a dialog blocks the keys of the screens beneath it."""
