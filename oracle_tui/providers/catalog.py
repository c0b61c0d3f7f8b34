"""Every provider, found by its folder's `descriptor.py`. Light enough for any command to import."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from oracle_tui.config import ArchiveFormat as ArchiveFormat
from oracle_tui.providers.descriptor import Option, Provider, Website, look_up

MIB = 1024 * 1024

PROVIDERS: dict[str, Provider] = {
    folder: import_module(f"{__package__}.{folder}.descriptor").PROVIDER
    for folder in sorted(path.parent.name for path in Path(__file__).parent.glob("*/descriptor.py"))
}
SITES: dict[str, Website] = {it.id: it.site for it in PROVIDERS.values() if it.site}


class Selection(dict[str, str]):
    """A provider and its options for one job: `{"provider": ..., "preset": ..., "tool": ...}`."""

    def __init__(self, provider: str, **options: str) -> None:
        super().__init__(provider=provider, **options)

    @property
    def provider(self) -> str:
        return self["provider"]

    @property
    def options(self) -> dict[str, str]:
        return {name: value for name, value in self.items() if name != "provider"}

    @property
    def given(self) -> dict[str, str]:
        """Its options for a question that means exactly these: the others are empty."""
        return {option.name: self.get(option.name, "") for option in self.descriptor.all_options}

    @property
    def descriptor(self) -> Provider:
        """A stored job may name a provider that is no longer installed, and must still be shown."""
        return PROVIDERS.get(self.provider) or Provider(
            id=self.provider,
            name=self.provider,
            choice=Option(next(iter(self.options), ""), ""),
            runner="",
        )

    @property
    def requested(self) -> str:
        """The value that picks the model: a preset, a mode or a pi model's `provider/id`."""
        return self.get(self.descriptor.choice.name, "")

    @property
    def label(self) -> str:
        """`Pro`, `Heavy` or the model's id."""
        value = self.descriptor.choice.value(self.requested)
        return value.short or value.label or value.id

    @property
    def full_name(self) -> str:
        """`ChatGPT Pro`, `Grok Heavy` or the model's id."""
        return f"{self.descriptor.name} {self.label}" if self.descriptor.site else self.label

    @property
    def needs_text(self) -> bool:
        """Whether the pack must go as one Markdown file."""
        options = self.descriptor.all_options
        return any(option.value(self.get(option.name, "")).needs_text for option in options)


def decode_selection(_: type, stored: object) -> Selection:
    """msgspec's `dec_hook` for a `Selection`."""
    if not (isinstance(stored, dict) and all(isinstance(it, str) for it in stored.values())):
        raise TypeError("Expected an object of strings")
    return Selection(**stored)


def options_by_name() -> Mapping[str, Mapping[str, Option]]:
    """Each option's name, with the providers that have it."""
    found: dict[str, dict[str, Option]] = {}
    for provider in PROVIDERS.values():
        for option in provider.all_options:
            found.setdefault(option.name, {})[provider.id] = option
    return found


def describe_option(name: str) -> str:
    """One line of help for a flag or a tool's parameter."""
    return "; ".join(
        f"{PROVIDERS[provider].name}: {option.description}"
        + (f" ({', '.join(value.id for value in option.values)})" if option.values else "")
        for provider, option in options_by_name()[name].items()
    )


def archive_limit(archive_format: str) -> int:
    """The bytes allowed to a pack that goes to no provider yet: as if to those that take it."""
    takers = [it for it in PROVIDERS.values() if it.archive_format == archive_format]
    return max(it.archive_limit for it in takers or PROVIDERS.values())


def site_names() -> str:
    """`ChatGPT or Grok`."""
    return " or ".join(PROVIDERS[site].name for site in SITES)


def provider_id(name: str) -> str:
    return look_up("provider", name, {it.id: it.aliases for it in PROVIDERS.values()})


def site_id(name: str) -> str:
    """Like `provider_id`, among the providers that have a sign-in."""
    return look_up("provider", name, {site: PROVIDERS[site].aliases for site in SITES})
