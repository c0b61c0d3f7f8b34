"""An account's allowance for reading its conversations, which all jobs and page loads share.

ChatGPT allows 150 to 200 reads at once and then about one a minute. Past that it also refuses the
user's own pages.
"""

import time

from msgspec import Struct

from oracle_tui.providers.learned import Learned

SPARE_READS = 120
"""The rest is left for answers that have ended, and for the user."""
UNSTATED_PAUSE_SECONDS = 15.0
LONGEST_PAUSE_SECONDS = 3600.0


class Spending(Struct):
    """Times are the wall clock's, so that a new worker can go on from them."""

    repaid_at: float = 0
    """When the site will have given back every read."""
    refused_until: float = 0


class ReadBudget:
    def __init__(self, learned: Learned, seconds_per_read: float) -> None:
        self._learned = learned
        self._seconds_per_read = seconds_per_read
        self._credit = (SPARE_READS - 1) * seconds_per_read

    @property
    def seconds_until_allowed(self) -> float:
        return max(0, self._spending().refused_until - time.time())

    @property
    def seconds_until_spare(self) -> float:
        """Until a read that can wait may be made."""
        spending = self._spending()
        return max(0, max(spending.repaid_at - self._credit, spending.refused_until) - time.time())

    def spend(self) -> None:
        spending, now = self._spending(), time.time()
        spent = max(spending.repaid_at, now) + self._seconds_per_read
        spending.repaid_at = min(spent, now + self._credit + self._seconds_per_read)
        self._learned.put("reads", spending)

    def note_refusal(self, retry_after: float) -> None:
        until = time.time() + min(retry_after or UNSTATED_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
        self._learned.put("reads", Spending(until + self._credit, until))

    def _spending(self) -> Spending:
        """Nothing, if the clock has been set back since."""
        spending = self._learned.get("reads", Spending) or Spending()
        is_possible = spending.repaid_at <= time.time() + self._credit + LONGEST_PAUSE_SECONDS
        return spending if is_possible else Spending()
