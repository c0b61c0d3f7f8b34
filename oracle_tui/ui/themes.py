"""The window's own two themes. Textual's can be chosen too."""

from collections.abc import Container

from textual.theme import Theme

DARK = Theme(
    name="oracle-dark",
    primary="#7aa2f7",
    secondary="#73cbd6",
    accent="#bb9af7",
    success="#8fce7a",
    warning="#e5b567",
    error="#f2748a",
    foreground="#d3d9ea",
    background="#14161f",
    surface="#1c1f2b",
    panel="#272b3b",
    variables={
        "text-primary": "#8fb2fa",
        "text-secondary": "#80d3dd",
        "text-accent": "#c4a7f8",
        "text-success": "#9ad686",
        "text-warning": "#e9bf7a",
        "text-error": "#f58a9c",
    },
)
LIGHT = Theme(
    name="oracle-light",
    primary="#2f5fd0",
    secondary="#0b7a8c",
    accent="#7a44d1",
    success="#2b7d3b",
    warning="#a05f00",
    error="#c6304c",
    foreground="#1c2130",
    background="#fbfbfd",
    surface="#eff1f6",
    panel="#e0e4ee",
    dark=False,
    variables={
        "text-primary": "#2755c2",
        "text-secondary": "#096d7d",
        "text-accent": "#6d39c2",
        "text-success": "#237033",
        "text-warning": "#8f5400",
        "text-error": "#b72843",
        "foreground-muted": "#1c2130b0",
    },
)

MUTED = "$foreground-muted"
FAINT = "$foreground 30%"
KEY = "bold $text-accent"


def named(setting: str | None, available: Container[str]) -> str | None:
    """The theme that the config's `window.theme` means."""
    wanted = "-".join((setting or "dark").lower().split())
    return next((name for name in (wanted, f"oracle-{wanted}") if name in available), None)
