"""One thing that the work did, and how a model is told of it."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from oracle_tui.advisor.excerpts import WITHHELD, excerpt, secret_file_in, without_secret_hits
from oracle_tui.text import duration


class Edit(NamedTuple):
    """A change to a file. `before` is None when the whole file was replaced."""

    path: str
    before: str | None
    after: str


@dataclass(eq=False)
class Step:
    action: str
    output: str | None = None
    """None while the step is running."""
    failed: bool = False
    edit: Edit | None = None
    started: float = field(default_factory=time.monotonic)

    def describe(self, width: int) -> str:
        """The step in about twice `width` characters, free of secrets."""
        action, output = self.action, without_secret_hits(self.output or "")
        if secret_file := secret_file_in(self.edit.path if self.edit else action):
            output = WITHHELD
            if self.edit or ">" in action:
                action = f"write or read {secret_file}"
        if self.output is None:
            output = f"[still running after {duration(time.monotonic() - self.started)}]"
        failure = "[failed]" if self.failed else ""
        lines = [f"> {excerpt(action, width)}", failure, excerpt(output, width)]
        return "\n".join(filter(None, lines))
