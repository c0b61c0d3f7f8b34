"""Grok's modes, as its requests and records name them."""

import re

MODES = ("auto", "fast", "expert", "heavy", "build")
"""In the picker's usual order."""


def mode_in(name: str) -> str | None:
    """`heavy` for `grok-4-heavy` or `MODEL_MODE_HEAVY`. A bare `grok-4` serves several modes."""
    words = re.findall("[a-z]+", name.lower().replace("multi-agent", "heavy"))
    return next((word for word in words if word in MODES), None)
