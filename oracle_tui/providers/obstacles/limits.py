"""When a usage limit ends, from the site's own words."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from oracle_tui.providers.contract import Paused
from oracle_tui.text import now

UNKNOWN_WAIT = timedelta(minutes=30)
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(hours=24)
"""Looking again costs nothing, and a date may have been misread."""
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def usage_limit(message: str, hint: str = "", seconds: float = 0) -> Paused:
    start = now().astimezone()
    wait = timedelta(seconds=min(seconds, 1e9)) if seconds else wait_in(hint, start)
    wake_at = start + max(SHORTEST_WAIT, min(wait, LONGEST_WAIT))
    text = f"{message.rstrip('.')}. The job tries again at {wake_at:%H:%M}."
    return Paused("usage_limit", text, wake_at=wake_at)


def wait_in(hint: str, start: datetime) -> timedelta:
    """How long `hint` says to wait: `in 2 hours 5 min`, `at 3:45 PM`, a timestamp or JSON."""
    if seconds := re.search(r'"clears_in":\s*(\d{1,9})', hint):
        return timedelta(seconds=int(seconds[1]))
    if stamp := re.search(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[+-]\d\d:\d\d)?", hint):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(stamp[0]).astimezone() - start
    if clock := re.search(r"(?i)\b([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?\s*(?:([ap])\.?m\b)?", hint):
        hour = int(clock[1])
        if half_of_day := clock[3]:
            hour = hour % 12 + (12 if half_of_day in "pP" else 0)
        # The clock is rounded down, so the limit can last to the end of that minute.
        reset = start.replace(hour=hour, minute=int(clock[2]), second=59)
        return (reset - start) % timedelta(days=1)
    spans = re.findall(r"(?i)\b(\d{1,4})\s*(sec|min|hour|hr|day|[smhd]\b)", hint)
    total = sum(int(number) * UNITS[unit[0].lower()] for number, unit in spans)
    return timedelta(seconds=total) or UNKNOWN_WAIT
