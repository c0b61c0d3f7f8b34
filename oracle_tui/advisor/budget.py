"""Hard caps on calls and cost. A call is made only if its worst case fits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.text import dollars

BYTES_PER_TOKEN = 2  # Even dense code averages more, so this errs towards spending less.
SHORTEST_REPLY_TOKENS = 200
MILLION = 1_000_000


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float = 0
    output: float = 0

    def to_read(self, text: str) -> float:
        return len(text.encode()) / BYTES_PER_TOKEN * self.input / MILLION


@dataclass
class Budget:
    max_calls: int = 30
    max_cost_usd: float = 5
    calls: int = 0
    cost_usd: float = 0

    def __str__(self) -> str:
        return (
            f"{self.calls}/{self.max_calls} calls · "
            f"{dollars(self.cost_usd)} of {dollars(self.max_cost_usd)}"
        )

    def admit(self, prompt: str, price: Price, wanted_tokens: int) -> int:
        """Count one call, and return how many tokens its reply may take."""
        if self.calls >= self.max_calls:
            raise self._refusal("calls", "maxCalls")
        left = self.max_cost_usd - self.cost_usd - price.to_read(prompt)
        affordable = left / price.output * MILLION if price.output else math.inf
        # A model with no list price can still report a cost.
        is_spent = self.cost_usd > 0 and self.cost_usd >= self.max_cost_usd
        if is_spent or left < 0 or affordable < SHORTEST_REPLY_TOKENS:
            raise self._refusal("cost", "maxCostUsd")
        self.calls += 1
        return int(min(wanted_tokens, affordable))

    def _refusal(self, cap: str, setting: str) -> OracleError:
        return OracleError(
            "advisor_cap_reached",
            f"Another call would pass the advisor's cap on {cap} ({self}).",
            f"Go on without it, or raise advisor.{setting}.",
        )
