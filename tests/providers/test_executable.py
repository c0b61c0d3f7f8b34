"""Finding the browser on macOS, as far as its folders can be imitated."""

import sys

import pytest

from oracle_tui.config import Browser, Config
from oracle_tui.errors import OracleError
from oracle_tui.providers import executable


def test_playwrights_download_is_found_where_it_lands_on_macos(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(executable, "COMMANDS", ())
    monkeypatch.setattr(executable, "MAC_APPS", ())
    monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    name, download = "Google Chrome for Testing", "ms-playwright/chromium-1200/chrome-mac-arm64"
    program = home / f"Library/Caches/{download}/{name}.app/Contents/MacOS/{name}"
    program.parent.mkdir(parents=True)
    program.touch(0o755)

    assert executable.find_browser(Config()) == program


def test_a_configured_app_bundle_leads_to_the_program_inside_it(home):
    (app := home / "Helium.app").mkdir()
    with pytest.raises(OracleError, match=r"Helium\.app/Contents/MacOS/Helium"):
        executable.require_browser(Config(browser=Browser(executable_path=str(app))))


def test_ubuntu_is_not_sent_to_its_own_package(tmp_path, monkeypatch):
    monkeypatch.setattr(executable, "USER_NAMESPACE_RULE", tmp_path / "rule")
    assert "system package" in executable.sandbox_advice()
    (tmp_path / "rule").write_text("1\n")
    assert "Google Chrome's .deb" in executable.sandbox_advice()
