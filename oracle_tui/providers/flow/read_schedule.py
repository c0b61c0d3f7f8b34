"""When to read a site's record: at once when the page changes its story, else ever more rarely."""

import random
from collections.abc import Hashable

SLOWEST_SECONDS = 60.0
GROWTH = 1.8
CLOSEST_SECONDS = 0.1


class ReadSchedule:
    """Times are in seconds, on any steady clock."""

    def __init__(self, now: float) -> None:
        self.due = now
        self._story: Hashable = None
        self._gap = 0.0
        self._not_before = now
        self._changes = 0

    def follow(self, story: Hashable, now: float, *, first_gap: float, is_news: bool) -> None:
        """Note what the page shows. `is_news` when the answer may have ended."""
        if story == self._story:
            return
        self._story, self._gap = story, first_gap
        self.due = max(self._not_before, now if is_news else now + first_gap)
        self._changes += is_news

    def has_read(self, now: float, retry_after: float = 0) -> None:
        # A page that flickers between stories earns fewer and fewer reads.
        closest = min(CLOSEST_SECONDS * max(1, self._changes - 4) ** 2, SLOWEST_SECONDS)
        self._not_before = now + max(retry_after, closest)
        self.due = max(self._not_before, now + self._gap * random.uniform(0.9, 1.1))
        self._gap = min(self._gap * GROWTH, SLOWEST_SECONDS)
