"""Chromium's command line.

Playwright's own would open a first window and take the keyboard's focus, so this replaces it.
Nothing here hides that the browser is automated.
"""

import os
import sys
from pathlib import Path

from oracle_tui import environment, locations
from oracle_tui.config import Config
from oracle_tui.files import private_dir

# Both launches must encrypt cookies alike, or a sign-in made by hand could not be read back.
PROFILE = (
    *("--password-store=basic", "--use-mock-keychain"),
    *("--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen"),
    "--hide-crash-restore-bubble",
)
NO_TRAFFIC_OF_ITS_OWN = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-breakpad", "--disable-domain-reliability", "--metrics-recording-only"),
    *("--disable-field-trial-config", "--disable-default-apps", "--disable-extensions"),
    "--disable-component-extensions-with-background-pages",
    # These two would still call Google at every start.
    "--component-updater=url-source=about:blank",
    '--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}',
)
AWAKE_WHILE_HIDDEN = (
    *("--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"),
    *("--disable-renderer-backgrounding", "--disable-hang-monitor"),
)
DRIVEN = (
    *("--remote-debugging-pipe", "--no-startup-window", "--allow-pre-commit-input"),
    *("--disable-back-forward-cache", "--disable-dev-shm-usage", "--mute-audio"),
    "--enable-features=CDPScreenshotNewSurface",
)
HEADLESS = (
    *("--headless", "--disable-gpu"),
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
)
UNWANTED_FEATURES = (
    *("AimEnabled", "AutofillServerCommunication", "DestroyProfileOnBrowserClose"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter"),
    *("NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "PreconnectToSearch"),
    *("SpareRendererForSitePerProcess", "Translate", "msForceBrowserSignIn"),
    # On macOS, each start would copy the app, or make this copy the user's preferred Edge.
    *("MacAppCodeSignClone", "msEdgeUpdateLaunchServicesPreferredVersion"),
    # Each window would start a process for its address bar.
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup"),
)


def profile_dir() -> Path:
    return private_dir(locations.state_dir() / "profile")


def has_display() -> bool:
    variables = environment.variables()
    if sys.platform == "darwin":
        return "SSH_CONNECTION" not in variables
    return bool(variables.get("DISPLAY") or variables.get("WAYLAND_DISPLAY"))


def is_wayland() -> bool:
    return bool(environment.variables().get("WAYLAND_DISPLAY"))


def is_root() -> bool:
    return os.getuid() == 0


def plain_flags(config: Config, *, sandbox: bool = True) -> list[str]:
    """For a window that only the user drives."""
    # Chromium refuses to run its sandbox as root.
    no_sandbox = () if sandbox and not is_root() else ("--no-sandbox",)
    own = (f"--user-data-dir={profile_dir()}", *PROFILE, *NO_TRAFFIC_OF_ITS_OWN, *no_sandbox)
    return [*own, f"--disable-features={','.join(UNWANTED_FEATURES)}", *config.browser.args]


def driven_flags(config: Config, *, headed: bool, sandbox: bool) -> list[str]:
    # Through Xwayland, a window may not minimise at all.
    mode = HEADLESS if not headed else ("--ozone-platform=wayland",) if is_wayland() else ()
    return [*DRIVEN, *AWAKE_WHILE_HIDDEN, *mode, *plain_flags(config, sandbox=sandbox)]
