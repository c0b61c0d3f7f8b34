"""How a session's advisor is doing, for pi's footer and the window."""

from msgspec import Struct

from oracle_tui.advisor.budget import Budget
from oracle_tui.config import AdvisorMode

MODES: dict[AdvisorMode, str] = {
    "off": "answers only when asked",
    "periodic": "advises during the work",
    "checkpoints": "looks in every few turns",
    "watchdog": "can stop a runaway agent",
}
CONDITIONS = {"advisor_cap_reached": "cap reached", "model_not_set": "no model"}


class Status(Struct, frozen=True):
    mode: AdvisorMode
    model: str | None
    budget: Budget
    fault: str = ""
    condition: str = ""
    """The fault in a word or two."""
    is_coding: bool = False

    def footer(self) -> str | None:
        if self.mode == "off" and not self.is_coding:
            return None
        doing = "coding" if self.is_coding else self.mode
        return " · ".join(filter(None, [f"advisor: {doing}", self.condition, str(self.budget)]))

    def describe(self) -> str:
        lines = [
            f"Advisor: {self.mode}; it {MODES[self.mode]}.",
            self.model and f"{self.model} · {self.budget}",
            f"Broken: {self.fault}" if self.condition == "broken" else self.fault,
        ]
        return "\n".join(filter(None, lines))
