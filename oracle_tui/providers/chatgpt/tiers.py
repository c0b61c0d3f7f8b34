"""ChatGPT's five tiers: their names in the picker, and their models in its records."""

import re

from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.sending.tier_names import OTHER

# In the slider's order. Other names come from the site's list of models, or go by their position.
NAMES = {
    "Instant": ("Instant", "Sofort", "极速", "最速"),
    "Medium": ("Medium", "Mittel", "中", "中程度", "Thinking", "Thinking Standard"),
    "High": ("High", "Hoch", "高", "高い", "Thinking Extended"),
    "Extra High": ("Extra High", "Sehr hoch", "Extra hoch", "极高", "非常に高い", "Thinking Heavy"),
    "Pro": ("Pro",),
}
TIERS = tuple(NAMES)
EFFORTS = {"Medium": ("standard", "min"), "High": ("extended",), "Extra High": ("max", "xhigh")}
THINKING = "a thinking model at an unknown effort"

_TIER_BY_NAME = {name.casefold(): tier for tier, names in NAMES.items() for name in names}
_NAME = re.compile(rf"(?<!\w)({'|'.join(sorted(_TIER_BY_NAME, key=len, reverse=True))})(?!\w)")


def tier_of(label: str, selection: Selection | None = None) -> str | None:
    """The tier that a label such as `5.6 Sol Extra High` names.

    Where Pro comes in two efforts, only the one that `selection` asks for counts as Pro.
    """
    words = " ".join(re.findall(r"\w+", label.casefold().replace("thinking effort", "")))
    tiers = _NAME.findall(words)
    specific = [name for name in tiers if name != "thinking"] or tiers  # As in `Thinking, High`.
    tier = _TIER_BY_NAME[specific[0]] if specific else None
    efforts = re.findall("standard|extended", words)
    if tier == "Pro" and efforts and selection and not selection.requested.endswith(efforts[0]):
        return OTHER
    return tier


def tier_serving(model: str, effort: str | None) -> str | None:
    """The tier of a model's slug, by its class, since versions come and go. None if unknown."""
    words = set(re.split(r"[^a-z0-9]+", model.lower()))
    if words & {"mini", "nano", "wm"}:
        return OTHER
    if "pro" in words:
        return "Pro"
    is_plain = re.fullmatch(r"auto|gpt[\d.-]+o?", model.lower())
    if "thinking" in words or (is_plain and effort):
        return next((tier for tier, efforts in EFFORTS.items() if effort in efforts), THINKING)
    return "Instant" if "instant" in words or is_plain else None


def is_requested(selection: Selection, model: str, effort: str | None) -> bool | None:
    """Whether a slug with its effort is the tier that was asked for. None if it may be."""
    tier = tier_serving(model, effort)
    if tier in (THINKING, *EFFORTS) and selection.requested == "instant_auto_switch":
        return True
    if selection.label == "Instant" and tier != tier_serving(model, None) == "Instant":
        return None  # The effort may be left over from another tier.
    if tier == THINKING and selection.label in EFFORTS:
        return None if effort else True
    return tier == selection.label if tier else None
