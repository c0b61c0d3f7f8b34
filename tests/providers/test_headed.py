"""With a display the browser is a real window, which keeps out of the way until it is wanted."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracle_tui.config_files import load_config
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.flags import plain_flags
from oracle_tui.providers.executable import require_browser
from oracle_tui.providers.site_runner import SiteRunner
from tests.support.cli import cli, cli_json, configure
from tests.support.desktop import IS_AVAILABLE, PROGRAMS, desktop, focused, xdotool
from tests.support.repos import write_files
from tests.support.site_jobs import InProcessJob
from tests.support.waiting import until, wait_for

pytestmark = pytest.mark.skipif(not IS_AVAILABLE, reason=f"needs {', '.join(PROGRAMS)}")


@pytest.fixture
def focus_events(tmp_path):
    with desktop(tmp_path / "events") as events:
        yield events


@pytest.fixture
async def runner(focus_events):
    runner = SiteRunner()
    yield runner
    await runner.close()


async def test_jobs_take_no_focus_until_one_is_shown(site, repo, runner, focus_events):
    before = focus_events.read_text()
    site.switch(mode="work", dialog="announcement", draft="old")
    assert (await InProcessJob(runner, repo).run()).outcome == "complete"
    site.switch(shell="old", picker="flat", dialog=None)
    assert (await InProcessJob(runner, repo, preset="instant").run()).outcome == "complete"
    site.switch(dialog="suspicious")
    paused = await InProcessJob(runner, repo).run()

    assert [question.model for question in site.questions] == ["gpt-6-pro", "gpt-6-instant"]
    assert "FocusOut" not in focus_events.read_text().removeprefix(before)
    assert not xdotool("search", "--onlyvisible", "--name", "ChatGPT")
    await runner.show(paused)
    await until(lambda: "ChatGPT" in focused())


async def test_a_headless_browser_becomes_headed_to_be_shown(site, repo, runner):
    configure(browser={"runMode": "headless"})
    site.switch(dialog="suspicious")
    job = await InProcessJob(runner, repo).run()
    await runner.show(job)
    await until(lambda: "ChatGPT" in focused())

    site.switch(dialog=None)
    assert (await job.run()).outcome == "complete"


async def test_signing_in_by_hand_in_a_plain_window(site, repo, runner):
    sign_ins.forget("chatgpt", load_config())
    login = asyncio.create_task(runner.login("chatgpt"))
    await until(lambda: "Log in" in focused())
    while "Log in" in focused():
        xdotool("key", "Return")
        await asyncio.sleep(0.3)
    await until(lambda: "ChatGPT" in focused())
    xdotool("key", "ctrl+shift+w")

    assert "@" in (await login).name
    assert (await InProcessJob(runner, repo).run()).outcome == "complete"


def test_a_check_that_loops_in_the_driven_window_is_taken_in_the_plain_one(
    site, repo, focus_events
):
    site.switch(challenge=True)
    job = cli_json("ask", "Why?", "--wait", status=3)
    assert "auth chatgpt --login" in job["needs"]["message"]

    with ThreadPoolExecutor() as pool:
        login = pool.submit(cli, "auth", "--login")
        wait_for(lambda: "ChatGPT" in focused())
        xdotool("key", "ctrl+shift+w")
    assert "at risk" not in login.result().stderr
    assert cli_json("wait", job["id"])["status"] == "complete"


async def test_a_link_that_lands_in_our_browser_is_passed_on(site, runner, tmp_path, monkeypatch):
    write_files(tmp_path, {"open": '#!/bin/sh\necho open "$@" > "$0.log"\n'})
    (tmp_path / "open").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr("oracle_tui.providers.browser.desktop.CATCHES_LINKS", True)
    tab, link, config = await runner._own.open("chatgpt"), f"{site.url}?mine", load_config()
    await tab.page.goto(site.url)
    # A second start on the same profile hands its link over, as macOS does.
    clicked = [require_browser(config), *plain_flags(config, sandbox=False), link]
    await asyncio.to_thread(subprocess.run, clicked, capture_output=True)

    log = tmp_path / "open.log"
    await until(lambda: log.exists() and log.read_text().endswith(f"--args {link}\n"))
    await until(lambda: tab.page.context.pages == [tab.page])
