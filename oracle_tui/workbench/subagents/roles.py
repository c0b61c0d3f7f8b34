"""The bundled subagents. Each one's instructions are in `prompts/agents/`."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

Agent = Literal[
    "explorer",
    "web-researcher",
    "implementer",
    "spec-reviewer",
    "acceptance-reviewer",
    "adversarial-reviewer",
    "looker",
]
INSIDE_SUBAGENT = "ORACLE_TUI_SUBAGENT"  # Set for a subagent's shell commands.
READING = ("read", "grep", "find", "ls")


class Task(Struct, forbid_unknown_fields=True):
    agent: Agent
    task: str
    images: list[str] = []


@dataclass(frozen=True)
class Role:
    tools: tuple[str, ...]
    """All that its pi is given. No instruction can add to them."""
    reviews: bool = False
    """Whether its prompt includes the current work and the uncommitted diff."""

    @property
    def sees_project(self) -> bool:
        return "read" in self.tools


ROLES: dict[Agent, Role] = {
    "explorer": Role(READING),
    "web-researcher": Role(("oo_search", "oo_fetch")),
    "implementer": Role((*READING, "bash", "edit", "write")),
    "spec-reviewer": Role(READING, reviews=True),
    "acceptance-reviewer": Role(READING, reviews=True),
    "adversarial-reviewer": Role(READING, reviews=True),
    "looker": Role(()),
}
