"""Points at which a test can hold the site still, so that it never has to sleep."""

from collections.abc import Callable
from threading import Condition
from typing import Self


class Barrier:
    """Open until held. `with barrier:` holds it for the block."""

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
        """Block until `count` uploads, sends or generations stand at this barrier."""
        with self._changed:
            if not self._changed.wait_for(lambda: self.waiting >= count, timeout):
                raise TimeoutError(f"{self.waiting} of {count} arrived at the barrier")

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


class Barriers:
    def __init__(self, changed: Condition) -> None:
        self.hydration = Barrier(changed)
        """With `late_hydration`, before the real editor appears."""
        self.upload = Barrier(changed)
        """The bytes have arrived and the page does not know yet."""
        self.accept = Barrier(changed)
        """The question is stored and the page does not know yet."""
        self.address = Barrier(changed)
        """The address bar still lacks the conversation's real id."""
        self.thinking = Barrier(changed)
        """The preamble is out, and none of the answer."""
        self.midway = Barrier(changed)
        """Half of the answer is out."""

    def by_name(self) -> dict[str, Barrier]:
        return vars(self)
