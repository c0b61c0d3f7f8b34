"""Who can be asked, under which names. Light enough for every command to import."""

import re
from typing import Literal

from msgspec import Struct

from oracle_tui.errors import OracleError

MIB = 1024 * 1024
ArchiveFormat = Literal["tar.zst", "tar.gz", "zip"]


class Provider(Struct, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...]
    archive_format: ArchiveFormat
    archive_limit: int


class Preset(Struct, frozen=True):
    id: str
    label: str
    tier: str
    """The model picker's name for it. Eight presets share five tiers."""


PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider("chatgpt", "ChatGPT", ("chat gpt", "openai"), "tar.zst", 250 * MIB),
        Provider("grok", "Grok", ("xai", "x ai"), "tar.gz", 200 * MIB),
        Provider("model", "pi model", (), "tar.zst", 250 * MIB),
    )
}
SITES = ("chatgpt", "grok")
ONE_JOB_AT_A_TIME = ("grok",)  # How many it takes side by side is unknown.

PRESETS = {
    preset.id: preset
    for preset in (
        Preset("pro_standard", "Pro - Standard", "Pro"),
        Preset("pro_extended", "Pro - Extended", "Pro"),
        Preset("thinking_light", "Thinking - Light", "Medium"),
        Preset("thinking_standard", "Thinking - Standard", "Medium"),
        Preset("thinking_extended", "Thinking - Extended", "High"),
        Preset("thinking_heavy", "Thinking - Heavy", "Extra High"),
        Preset("instant", "Instant", "Instant"),
        Preset("instant_auto_switch", "Instant - Auto-switch to Thinking Enabled", "Instant"),
    )
}


class Selection(Struct, frozen=True, omit_defaults=True):
    """A provider with its one choice: ChatGPT's preset, Grok's mode or pi's `provider/id`."""

    provider: str
    preset: str | None = None
    mode: str | None = None
    model: str | None = None

    @property
    def requested(self) -> str:
        return self.preset or self.mode or self.model or ""

    @property
    def label(self) -> str:
        """`Pro`, `Heavy` or the model's id."""
        if self.preset in PRESETS:
            return PRESETS[self.preset].tier
        return self.mode.title() if self.mode else self.requested


def provider_id(name: str) -> str:
    return _look_up("provider", name, {p.id: p.aliases for p in PROVIDERS.values()})


def site_id(name: str) -> str:
    """Like `provider_id`, among the providers that have a sign-in."""
    return _look_up("provider", name, {site: PROVIDERS[site].aliases for site in SITES})


def preset_id(name: str) -> str:
    return _look_up("preset", name, {p.id: (p.label,) for p in PRESETS.values()})


def grok_mode(name: str) -> str:
    return _look_up("mode", name, {"heavy": ("grok heavy",)})


def _look_up(kind: str, name: str, spellings: dict[str, tuple[str, ...]]) -> str:
    for canonical, others in spellings.items():
        if _words(name) in map(_words, (canonical, *others)):
            return canonical
    raise OracleError(
        f"invalid_{kind}",
        f"There is no {kind} {name!r}.",
        f"Use one of: {', '.join(spellings)}.",
        rejectedValue=name,
        allowedValues=list(spellings),
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())
