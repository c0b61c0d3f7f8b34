"""Tells which of a picker's labels is the wanted tier, in whatever language they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

OTHER = "another model"
"""The tier of a label that is known to be none of the site's usual tiers."""


class ListedTier(NamedTuple):
    """A row of the picker, as the site's own list of models has it."""

    title: str
    tier: str | None
    is_locked: bool = False


class Guess(NamedTuple):
    position: int
    is_doubtful: bool = False


@dataclass
class TierNames:
    named: Callable[[str], str | None]
    """The tier that a label names in words that the site's folder knows."""
    usual: Sequence[str]
    listed: Sequence[ListedTier] = ()
    learned: dict[str, str] = field(default_factory=dict)
    ruled_out: set[str | None] = field(default_factory=set)
    """Labels that the job has tried, and whose requests named another model."""

    @property
    def order(self) -> list[str | None]:
        return [it.tier for it in self.listed] or [*self.usual]

    def of(self, label: str) -> str | None:
        """The tier that a label stands for. The site's own list outranks the label's words."""
        words = _spaced(label)
        exact = [it.tier for it in self.listed if _spaced(it.title) == words]
        known = (exact[0] if len(exact) == 1 else None) or self.learned.get(label)
        if known and not (self.named(label) == OTHER and exact):
            return known
        within = [it for it in self.listed if it.title and _spaced(it.title) in words]
        longest = max(within, key=lambda it: len(it.title), default=None)
        if longest and not self.named(longest.title) and words.endswith(_spaced(longest.title)):
            return longest.tier
        return self.named(label)

    def is_locked(self, tier: str) -> bool:
        locks = [it.is_locked for it in self.listed if it.tier == tier]
        return bool(locks) and all(locks)

    def locate(self, labels: Sequence[str], wanted: str) -> Guess | None:
        """The label to choose: by name, else by position, else the next unknown one."""
        tiers = [self.of(label) for label in labels]
        if named := [n for n, label in enumerate(labels) if wanted in (tiers[n], label)]:
            return Guess(min(named, key=lambda n: len(labels[n])))
        untried = [n for n, it in enumerate(labels) if not tiers[n] and it not in self.ruled_out]
        if wanted not in self.order:
            return None
        # Among names that are mostly known, an unknown one is a new tier, not a translation.
        is_foreign = 2 * sum(map(bool, map(self.named, labels))) <= len(labels)
        for order in (self.order, self.order[::-1]):
            fits = all(own in (None, usual) for own, usual in zip(tiers, order, strict=False))
            if fits and len(labels) == len(order) and order.index(wanted) in untried:
                return Guess(
                    order.index(wanted), is_doubtful=not is_foreign or bool(self.ruled_out)
                )
        is_short = len(labels) < len(self.order) and not self.listed
        usual = self.order.index(wanted)
        if not is_foreign or not untried or (is_short and usual >= len(labels) and len(labels) < 4):
            return None
        return Guess(min(untried, key=lambda n: abs(n - usual)), is_doubtful=True)

    def shown_in(self, text: str, labels: Sequence[str]) -> str | None:
        """The one of `labels` that a closed picker's text names."""
        same_tier = [it for it in labels if self.of(it) and self.of(it) == self.of(text)]
        within = [it for it in same_tier or labels if it and _spaced(it) in _spaced(text)]
        return max(within or same_tier, key=len, default=None)


def _spaced(text: str) -> str:
    return f" {' '.join(text.casefold().replace(':', ' ').split())} "
