"""The browser profiles on this machine, found without opening any of them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oracle_tui import environment
from oracle_tui.config import Keychain
from oracle_tui.errors import OracleError

_MAC, _FLATPAK = "Library/Application Support", ".var/app/*/config"
CONFIG_HOMES = ("CHROME_CONFIG_HOME", "XDG_CONFIG_HOME")  # Each stands in for `~/.config`.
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
# A cookie store's name, and whose it is taken to be outside the folders above.
COOKIE_FILES = {
    "Cookies": "Chrome",
    "Network/Cookies": "Chrome",
    "cookies.sqlite": "Firefox",
    "Cookies.binarycookies": "Safari",
}
CONTAINER_MARK = "::"
_FIREFOX_SALT = re.compile(r"^\w+\.(?=.)")  # As in `x7k2p9qa.default-release`.
_CONTAINER_KEY = re.compile(r"user-?context-?|\.label", re.IGNORECASE)


class Profile(NamedTuple):
    browser: str
    folder: Path
    label: str
    """The name that the browser shows for it."""
    cookie_file: Path
    keychain: Keychain | None = None
    """Where its key is, for a browser that browser-cookie3 does not know."""
    container: int = 0
    """The Firefox container whose cookies are meant, or 0 for ordinary tabs."""

    def __str__(self) -> str:
        label = f"{self.label}{self._container_suffix}"
        return self.browser if self.browser == "Safari" else f"{self.browser} ({label})"

    @property
    def full_name(self) -> str:
        """What `--profile` takes to mean exactly this one."""
        return f"{self.folder}{self._container_suffix}"

    @property
    def container_name(self) -> str:
        """As Firefox shows it. Its own four have only the key of their translation."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            for it in json.loads((self.folder / "containers.json").read_bytes())["identities"]:
                if it["userContextId"] == self.container:
                    key = it.get("l10nId") or it.get("l10nID", "")
                    return str(it.get("name") or _CONTAINER_KEY.sub("", key).title())
        return str(self.container)

    @property
    def _container_suffix(self) -> str:
        return CONTAINER_MARK + self.container_name if self.container else ""

    def is_called(self, name: str) -> bool:
        """By its label, its folder's name or its folder's path."""
        names = (self.label.lower(), self.folder.name.lower())
        return name.strip().lower() in names or Path(name).resolve() == self.folder.resolve()


def find_profiles(browser: str | None = None) -> list[Profile]:
    """The profiles of one browser, or of all."""
    return [
        profile
        for name in ([browser_name(browser)] if browser else BROWSERS)
        for root in data_folders(name)
        for profile in _profiles_in(root, name)
    ]


def data_folders(browser: str) -> list[Path]:
    """The folders that hold a browser's profiles, one for each of its editions."""
    homes = [Path(path) for name in CONFIG_HOMES if (path := environment.variables().get(name))]
    folders: list[Path] = []
    for pattern in BROWSERS[browser]:
        folders += sorted(Path.home().glob(pattern))
        if pattern.startswith(".config/"):
            for home in homes:
                folders += sorted(home.glob(pattern.removeprefix(".config/")))
    return list({folder.resolve(): folder for folder in folders}.values())


def profile_at(folder: Path, browser: str | None) -> Profile | None:
    """The profile in a folder outside the usual places."""
    if not (store := _newest_store(folder)):
        return None
    owner = COOKIE_FILES[store.relative_to(folder).as_posix()]
    if owner == "Chrome" and browser:  # Each of these encrypts with a key of its own.
        owner = browser_name(browser)
    return Profile(owner, folder, folder.name, store)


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
            if store := _newest_store(folder):
                label = labels.get(folder.name) or _FIREFOX_SALT.sub("", folder.name)
                yield Profile(browser, folder, label, store)


def _newest_store(folder: Path) -> Path | None:
    files = [folder / name for name in COOKIE_FILES if (folder / name).is_file()]
    return max(files, key=lambda file: file.stat().st_mtime, default=None)


def _labels(root: Path) -> dict[str, str]:
    try:
        known = json.loads((root / "Local State").read_bytes())["profile"]["info_cache"]
        return {folder: str(details["name"]) for folder, details in known.items()}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
