import pytest
from playwright.sync_api import expect, sync_playwright

from oracle_tui.config import Config
from oracle_tui.providers.browser.flags import NO_TRAFFIC_OF_ITS_OWN
from oracle_tui.providers.executable import require_browser


@pytest.fixture(scope="module")
def tab():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=require_browser(Config()), args=NO_TRAFFIC_OF_ITS_OWN
        )
        yield browser.new_page()


@pytest.fixture
def page(tab):
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    # The site closes before the page does, so a last request can fail.
    assert [error for error in errors if error.message != "Failed to fetch"] == []
