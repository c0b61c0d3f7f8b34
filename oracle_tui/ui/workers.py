"""Decorators that run an async method as a Textual worker, and show its error."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import Worker

from oracle_tui.ui.window import Window

Node = TypeVar("Node", bound=DOMNode)
Arguments = ParamSpec("Arguments")


def background(
    method: Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, Arguments], Worker[None]]:
    """Run a method beside the message loop, so that it may wait. Keys go on meanwhile."""

    @wraps(method)
    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Worker[None]:
        app = cast(Window, node.app)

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
        cast(Window, node.app).type_ahead.wait_for(start_worker(node, *args, **kwargs))

    return start
