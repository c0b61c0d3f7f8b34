"""ChatGPT's five tiers: their names in the picker, and their models in its records."""

import re

from oracle_tui.providers.catalog import Selection

# In the slider's order. A label that is not listed here is judged by its position.
NAMES = {
    "Instant": ("Instant", "Sofort", "极速", "最速"),
    "Medium": ("Medium", "Mittel", "中", "中程度", "Thinking", "Thinking Standard"),
    "High": ("High", "Hoch", "高", "高い", "Thinking Extended"),
    "Extra High": ("Extra High", "Sehr hoch", "Extra hoch", "极高", "非常に高い", "Thinking Heavy"),
    "Pro": ("Pro",),
}
TIERS = tuple(NAMES)
EFFORTS = {"Medium": ("standard", "min"), "High": ("extended",), "Extra High": ("max", "xhigh")}

_TIER_BY_NAME = {name.casefold(): tier for tier, names in NAMES.items() for name in names}
_NAME = re.compile(rf"(?<!\w)({'|'.join(sorted(_TIER_BY_NAME, key=len, reverse=True))})(?!\w)")


def tier_of(label: str) -> str | None:
    """The tier that a label such as `5.6 Sol Extra High, 4 of 5.` names."""
    words = " ".join(re.findall(r"\w+", label.casefold().replace("thinking effort", "")))
    if words in ("standard", "extended"):
        return "Pro"  # A row of its submenu.
    tiers = _NAME.findall(words)
    specific = [name for name in tiers if name != "thinking"] or tiers  # As in `Thinking, High`.
    return _TIER_BY_NAME[specific[0]] if specific else None


def is_requested(selection: Selection, model: str, effort: str | None) -> bool:
    """Judged by the slug's class, since versions come and go."""
    words = set(re.split(r"[^a-z0-9]+", model.lower()))
    if words & {"mini", "nano", "wm"}:
        return False
    if selection.label == "Pro":
        return "pro" in words
    if selection.label == "Instant":
        may_think = selection.requested == "instant_auto_switch"
        return "pro" not in words and (may_think or "thinking" not in words)
    is_known_effort = any(effort in efforts for efforts in EFFORTS.values())
    return "thinking" in words and (effort in EFFORTS[selection.label] or not is_known_effort)
