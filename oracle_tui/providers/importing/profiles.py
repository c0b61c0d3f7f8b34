"""The browser profiles on this machine, found without opening any of them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oracle_tui.config import Keychain
from oracle_tui.errors import OracleError

_MAC, _FLATPAK = "Library/Application Support", ".var/app/*/config"
SAFARI_ADVICE = "Give your terminal Full Disk Access, in System Settings under Privacy & Security."

# Where each browser keeps its profiles, under the home folder. Named as in browser-cookie3.
BROWSERS = {
    "Chrome": (".config/google-chrome*", f"{_FLATPAK}/google-chrome*", f"{_MAC}/Google/Chrome*"),
    "Chromium": (
        *(".config/chromium", f"{_FLATPAK}/chromium", "snap/chromium/common/chromium"),
        f"{_MAC}/Chromium",
    ),
    "Brave": tuple(f"{root}/BraveSoftware/Brave-Browser*" for root in (".config", _FLATPAK, _MAC)),
    "Edge": (".config/microsoft-edge*", f"{_FLATPAK}/microsoft-edge*", f"{_MAC}/Microsoft Edge*"),
    "Arc": (f"{_MAC}/Arc/User Data",),
    "Vivaldi": (".config/vivaldi*", f"{_FLATPAK}/vivaldi", f"{_MAC}/Vivaldi"),
    "Firefox": (
        *(".mozilla/firefox", ".config/mozilla/firefox", "snap/firefox/common/.mozilla/firefox"),
        *(".var/app/org.mozilla.firefox/.mozilla/firefox", f"{_MAC}/Firefox/Profiles"),
    ),
    "Safari": ("Library/Containers/com.apple.Safari/Data/Library",),
}
COOKIE_FILES = ("Cookies", "Network/Cookies", "cookies.sqlite", "Cookies.binarycookies")
_FIREFOX_SALT = re.compile(r"^\w+\.(?=.)")  # As in `x7k2p9qa.default-release`.


class Profile(NamedTuple):
    browser: str
    folder: Path
    label: str
    """The name that the browser shows for it."""
    cookie_file: Path
    keychain: Keychain | None = None
    """Where its key is, for a browser that browser-cookie3 does not know."""

    def __str__(self) -> str:
        return self.browser if self.browser == "Safari" else f"{self.browser} ({self.label})"

    def is_called(self, name: str) -> bool:
        """By its label, its folder's name or its folder's path."""
        names = (self.label.lower(), self.folder.name.lower())
        return name.strip().lower() in names or Path(name) == self.folder


def find_profiles(browser: str | None = None) -> list[Profile]:
    """The profiles of one browser, or of all."""
    return [
        profile
        for name in ([browser_name(browser)] if browser else BROWSERS)
        for pattern in BROWSERS[name]
        for root in sorted(Path.home().glob(pattern))
        for profile in _profiles_in(root, name)
    ]


def browser_name(spelling: str) -> str:
    """`Chrome` for `chrome` or `Google Chrome`."""
    for name in BROWSERS:
        if name.lower() in spelling.lower().replace("-", " ").split():
            return name
    known = [name.lower() for name in BROWSERS]
    raise OracleError(
        "invalid_browser",
        f"There is no browser {spelling!r} to import from.",
        f"Use one of: {', '.join(known)}.",
        allowedValues=known,
    )


def _profiles_in(root: Path, browser: str) -> Iterator[Profile]:
    labels = _labels(root)
    # macOS hides Safari's folder from a terminal without Full Disk Access.
    with suppress(PermissionError):
        for folder in sorted(root.glob("*/")):
            files = [folder / name for name in COOKIE_FILES if (folder / name).is_file()]
            if files:
                newest = max(files, key=lambda file: file.stat().st_mtime)
                label = labels.get(folder.name) or _FIREFOX_SALT.sub("", folder.name)
                yield Profile(browser, folder, label, newest)


def _labels(root: Path) -> dict[str, str]:
    try:
        known = json.loads((root / "Local State").read_bytes())["profile"]["info_cache"]
        return {folder: str(details["name"]) for folder, details in known.items()}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
