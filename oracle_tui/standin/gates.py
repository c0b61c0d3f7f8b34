"""Points at which a test can hold the site still, so that it never has to sleep."""

from collections.abc import Callable
from threading import Condition
from typing import Self


class Gate:
    """Open until held. `with gate:` holds it for the block."""

    def __init__(self, changed: Condition) -> None:
        self._changed = changed
        self.held = False
        self.waiting = 0

    def hold(self) -> None:
        self.held = True

    def release(self) -> None:
        with self._changed:
            self.held = False
            self._changed.notify_all()

    def wait_for_arrival(self, count: int = 1, timeout: float = 120) -> None:
        """Block until `count` uploads, sends or generations stand at this gate."""
        with self._changed:
            if not self._changed.wait_for(lambda: self.waiting >= count, timeout):
                raise TimeoutError(f"{self.waiting} of {count} arrived at the gate")

    def pass_through(self, give_up: Callable[[], bool] = lambda: False) -> None:
        with self._changed:
            self.waiting += 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self.held or give_up())
            self.waiting -= 1

    def __enter__(self) -> Self:
        self.hold()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Gates:
    def __init__(self, changed: Condition) -> None:
        self.hydration = Gate(changed)
        """With `late_hydration`, before the real editor appears."""
        self.upload = Gate(changed)
        """The bytes have arrived and the page does not know yet."""
        self.accept = Gate(changed)
        """The question is stored and the page does not know yet."""
        self.address = Gate(changed)
        """The address bar still lacks the conversation's real id."""
        self.thinking = Gate(changed)
        """The preamble is out, and none of the answer."""
        self.midway = Gate(changed)
        """Half of the answer is out."""

    def by_name(self) -> dict[str, Gate]:
        return vars(self)
