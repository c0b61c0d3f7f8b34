"""Finds a Chromium-based browser without starting anything."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from oracle_tui import environment
from oracle_tui.config import Config
from oracle_tui.errors import OracleError

COMMANDS = (
    *("google-chrome-stable", "google-chrome", "chromium", "chromium-browser"),
    *("brave-browser", "brave", "microsoft-edge-stable", "microsoft-edge"),
)
USER_NAMESPACE_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
MAC_APPS = ("Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge")


def find_browser(config: Config) -> Path | None:
    """The configured browser, usable or not; else an installed one; else Playwright's."""
    if config.browser.executable_path:
        return Path(config.browser.executable_path)
    return next(filter(_is_program, _candidates()), None)


def require_browser(config: Config) -> Path:
    """Like `find_browser`, with the reason when there is none that can run."""
    path = find_browser(config)
    if path is None:
        raise OracleError(
            "browser_executable_missing",
            "No Chrome, Chromium, Brave or Edge was found (a snap cannot be used).",
            "Install Google Chrome's .deb from google.com/chrome."
            if restricts_sandboxes()
            else f"Install one, or run `{sys.executable} -m playwright install chromium`.",
        )
    if _is_program(path):
        return path
    code, fault = ("not_executable", "cannot be run") if path.exists() else ("missing", "is gone")
    advice = "Correct or remove browser.executablePath in oracle.json."
    if path.suffix == ".app":
        advice = f"Name the program inside it: {_program_in(path)}."
    raise OracleError(
        f"browser_executable_{code}", f"The configured browser, {path}, {fault}.", advice
    )


def sandbox_advice() -> str:
    """How to get a browser that may use its sandbox."""
    if restricts_sandboxes():
        way = (
            "Ubuntu allows it only to browsers with an AppArmor profile, and its own Chromium is a"
            " snap, which cannot be used. Install Google Chrome's .deb from google.com/chrome, or"
            " give this browser a profile (see docs/troubleshooting.md)."
        )
    else:
        way = "Install Chrome or Chromium from a system package that is not a snap."
    return f'{way} Or accept the risk, and add "--no-sandbox" to browser.args in oracle.json.'


def restricts_sandboxes() -> bool:
    """Whether a browser that was merely downloaded is denied its sandbox, as on Ubuntu 24.04."""
    return USER_NAMESPACE_RULE.exists() and USER_NAMESPACE_RULE.read_bytes().strip() == b"1"


def _candidates() -> Iterator[Path]:
    for command in COMMANDS:
        if (found := environment.which(command)) and not _is_snap(Path(found)):
            yield Path(found)
    for app in MAC_APPS:
        for folder in (Path("/Applications"), Path.home() / "Applications"):
            yield _program_in(folder / f"{app}.app")
    downloads = playwright_folder().glob("chromium-[0-9]*")
    newest_first = sorted(downloads, key=lambda path: (len(path.name), path.name), reverse=True)
    for download in newest_first:
        yield from download.glob("chrome-linux*/chrome")
        yield from download.glob("chrome-mac*/*.app/Contents/MacOS/*")


def _program_in(mac_app: Path) -> Path:
    return mac_app / "Contents" / "MacOS" / mac_app.stem


def playwright_folder() -> Path:
    if chosen := environment.variables().get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if sys.platform == "darwin":  # Playwright ignores XDG_CACHE_HOME there.
        return Path.home() / "Library/Caches/ms-playwright"
    return Path(
        environment.variables().get("XDG_CACHE_HOME") or Path.home() / ".cache", "ms-playwright"
    )


def _is_snap(path: Path) -> bool:
    """A snap may not open hidden folders, where the profile and the packs are."""
    if path.resolve().name == "snap":
        return True
    with path.open("rb") as program:
        return b"/snap/bin/" in program.read(4096)  # Ubuntu's launcher script.


def _is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)
