"""Notices loops locally. That only brings a check forward, so false alarms are cheap."""

import re
from collections import deque

from oracle_tui.advisor.steps import Edit, Step

WINDOW = 20
SAME_FAILURES = 3
SAME_RESULTS = 5
REVERSALS = 2
SHORTEST_DISTINCT_ERROR = 60  # A bare exit code, say, is shared by unrelated commands.

# Addresses, hashes, temporary paths and numbers.
_VOLATILE = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|/tmp\S+|\d+")


def failure_key(step: Step) -> str:
    """The same for the same failure, whatever its timings, addresses and line numbers."""
    ending = _VOLATILE.sub("#", (step.output or "").strip()[-2000:])[-400:]
    return ending if len(ending) >= SHORTEST_DISTINCT_ERROR else f"{step.action}\n{ending}"


class LoopDetector:
    """Watches finished steps for a loop. Once reported, a loop is counted afresh."""

    def __init__(self) -> None:
        self._outcomes: deque[int] = deque(maxlen=WINDOW)
        self._replaced: deque[int] = deque(maxlen=WINDOW)
        self._reversals: deque[str | None] = deque(maxlen=WINDOW)
        self._contents: dict[str, int] = {}

    def observe(self, step: Step) -> str | None:
        """The warning sign that `step` completes, if any."""
        if step.failed:
            if self._recurs(hash(failure_key(step)), SAME_FAILURES):
                return f"the same failure {SAME_FAILURES} times"
        elif step.edit:
            if self._goes_back_and_forth(step.edit):
                return "edits going back and forth"
        elif self._recurs(hash((step.action, step.output)), SAME_RESULTS):
            return f"the same step with the same result {SAME_RESULTS} times"
        return None

    def _recurs(self, outcome: int, times: int) -> bool:
        self._outcomes.append(outcome)
        if self._outcomes.count(outcome) < times:
            return False
        self._outcomes.clear()
        return True

    def _goes_back_and_forth(self, edit: Edit) -> bool:
        """A reversal is an edit that brings back text which a recent one replaced."""
        after = hash((edit.path, edit.after))
        self._reversals.append(edit.path if after in self._replaced else None)
        if edit.before is not None:
            self._replaced.append(hash((edit.path, edit.before)))
        else:
            self._replaced.append(self._contents.get(edit.path, 0))
            self._contents[edit.path] = after
        if self._reversals.count(edit.path) < REVERSALS:
            return False
        self._reversals.clear()
        return True
