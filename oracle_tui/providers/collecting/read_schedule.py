"""When to read a site's record: at once when the answer may have ended, else ever more rarely."""

import random
from collections.abc import Hashable

SLOWEST_SECONDS = 60.0
GROWTH = 1.8
CLOSEST_SECONDS = 0.1
FREE_CHANGES = 4
"""A page that changes state more often than this earns fewer and fewer reads."""


class ReadSchedule:
    """Times are in seconds, on any steady clock."""

    def __init__(self, now: float) -> None:
        self.due = now
        self._state: Hashable = None
        self._gap = 0.0
        self._not_before = now
        self._changes = 0

    def observe(
        self, state: Hashable, now: float, *, first_gap: float, may_have_ended: bool
    ) -> None:
        """Note the page's state. With each new one, the gaps start again from `first_gap`."""
        if state == self._state:
            return
        self._state, self._gap = state, first_gap
        self.due = max(self._not_before, now if may_have_ended else now + first_gap)
        self._changes += may_have_ended

    def has_read(self, now: float, retry_after: float = 0) -> None:
        closest = min(CLOSEST_SECONDS * max(1, self._changes - FREE_CHANGES) ** 2, SLOWEST_SECONDS)
        self._not_before = now + max(retry_after, closest)
        self.due = max(self._not_before, now + self._gap * random.uniform(0.9, 1.1))
        self._gap = min(self._gap * GROWTH, SLOWEST_SECONDS)
