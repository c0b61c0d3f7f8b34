"""What ChatGPT's model picker offers."""

from typing import Any

from msgspec import Struct

from oracle_tui.standin.switches import Switches

LABELS = ("Instant", "Medium", "High", "Extra High", "Pro")
SIX_LABELS = (*LABELS[:4], "Max", "Ultra")
EFFORTS = {
    "High": "extended",
    "Extended": "extended",
    "Extra High": "max",
    "Heavy": "max",
    "Max": "maximum",
    "Ultra": "ultra",
}


class Tier(Struct):
    label: str
    model: str
    effort: str | None
    locked: bool


def tiers(switches: Switches) -> list[Tier]:
    """In the picker's order."""
    offered = switches.rows or (
        SIX_LABELS if switches.positions == 6 else LABELS[: switches.positions]
    )
    upsell = ["Pro"] if switches.locked_tick and "Pro" not in offered else []
    return [_tier(label, locked=label in upsell) for label in (*offered, *upsell)]


def models_list(switches: Switches, words: dict[str, str]) -> dict[str, Any]:
    presets = [
        {
            "title": words.get(tier.label, tier.label),
            "model_slug": tier.model,
            "thinking_effort": tier.effort,
            "preset_type": "upgrade" if tier.locked else "available",
        }
        for tier in tiers(switches)
    ]
    return {"versions": [{"id": "6", "intelligence_presets": presets}]}


def _tier(label: str, locked: bool) -> Tier:
    if label.startswith("Instant"):
        return Tier(label, "gpt-6-instant", None, locked)
    model = "gpt-6-pro" if label.startswith("Pro") else "gpt-6-thinking"
    effort = EFFORTS.get(label) or EFFORTS.get(label.split()[-1], "standard")
    return Tier(label, model, effort, locked)
