"""What a provider that is paid by the token can tell of a question before it is sent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from oracle_tui.pack.manifest import Manifest
from oracle_tui.text import count, dollars


class Material(Struct, frozen=True, kw_only=True):
    """All that a question could take with it, without its secrets."""

    project: Path
    prompt: str
    message: str
    """The prompt, and the notes that follow it."""
    earlier_turns: Sequence[tuple[str, str]] = ()
    pack: Path | None
    manifest: Manifest
    attachments: Mapping[str, bytes] = {}


class Estimate(Struct, frozen=True, kw_only=True, rename="camel"):
    model: str
    context_window: int
    tokens: int
    """Of the whole request, as `o200k_base` counts them."""
    cost_usd: float
    """Of sending it."""
    most_answer_cost_usd: float
    fitting: list[str]
    """The best first."""
    too_large: list[str]
    not_text: list[str]
    warnings: list[str]
    """What the attachments and the thread would lose."""

    @property
    def summary(self) -> str:
        files = len(self.fitting) + len(self.too_large)
        share = f"{len(self.fitting):,} of {count(files, 'file')}, " if files else ""
        price = "pi lists no price for it"
        if self.cost_usd or self.most_answer_cost_usd:
            answer = dollars(self.most_answer_cost_usd)
            price = f"about {dollars(self.cost_usd)} to send, and up to {answer} for the answer"
        tokens = f"{self.tokens:,} tokens in a window of {self.context_window:,}"
        return f"{self.model} gets {share}{tokens}: {price}."


Estimator = Callable[[str, Material], Awaitable[Estimate]]
"""Takes the model's name. Raises `OracleError` for whatever would fail the job before its call."""
