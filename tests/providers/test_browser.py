"""Finding and starting the browser, and what it does on the network."""

import asyncio
import gc
import os
import shlex
import socket
from contextlib import suppress

import psutil
import pytest
from playwright.async_api import Error

from oracle_tui.config import Browser, Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser import flags
from oracle_tui.providers.browser.driver import start_driver
from oracle_tui.providers.executable import find_browser, require_browser
from oracle_tui.providers.site_runner import SiteRunner
from oracle_tui.standin.questions import Answer, File
from tests.support.cli import configure
from tests.support.site_jobs import InProcessJob
from tests.support.waiting import PATIENCE


def program(path, script="exit 0"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
async def runner():
    runner = SiteRunner()
    yield runner
    await runner.close()


def test_an_installed_browser_beats_a_download_and_a_snap_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "downloads"))
    monkeypatch.setattr("oracle_tui.providers.executable.MAC_APPS", ())
    program(tmp_path / "bin/chromium-browser", 'exec /snap/bin/chromium "$@"')
    with pytest.raises(OracleError, match="playwright install"):
        require_browser(Config())

    program(tmp_path / "downloads/chromium-999/chrome-linux/chrome")
    newest = program(tmp_path / "downloads/chromium-1200/chrome-linux64/chrome")
    assert find_browser(Config()) == newest
    installed = program(tmp_path / "bin/brave-browser")
    assert find_browser(Config()) == installed
    with pytest.raises(OracleError, match="configured browser"):
        require_browser(Config(browser=Browser(executable_path=str(tmp_path / "gone"))))


async def test_a_browser_that_will_not_start_gives_its_own_reason(site, repo, runner, tmp_path):
    broken = program(tmp_path / "chrome", "echo 'libnss3.so is missing' >&2; sleep 0.1; exit 127")
    configure(browser={"executablePath": str(broken)})
    job = await InProcessJob(runner, repo).run()

    assert job.outcome == "browser_launch_failed"
    assert "libnss3.so is missing" in job.job.error


async def test_without_a_sandbox_only_a_local_site_is_opened(
    site, repo, runner, tmp_path, monkeypatch
):
    real = shlex.quote(str(require_browser(load_config())))
    script = f'case "$*" in *--no-sandbox*) exec {real} "$@";; esac; echo "No usable sandbox!" >&2'
    strict = program(tmp_path / "chrome", script)
    nowhere = "--host-resolver-rules=MAP grok.com ~NOTFOUND"
    configure(browser={"executablePath": str(strict), "args": [nowhere]})
    monkeypatch.setattr(flags, "is_root", lambda: False)
    (flags.profile_dir() / "SingletonLock").symlink_to(f"another-host-{os.getpid()}")

    assert (await InProcessJob(runner, repo).run()).outcome == "complete"
    with pytest.raises(OracleError, match="--no-sandbox"):
        await runner._browser.open("grok")


async def test_a_session_cookie_outlives_a_jobs_window(site, repo, runner):
    sign_ins.update(
        "chatgpt", load_config(), cookies=[it | {"expires": -1} for it in site.cookies()]
    )
    jobs = [await InProcessJob(runner, repo).run() for _ in range(2)]

    assert ([job.outcome for job in jobs], site.page_loads) == (["complete"] * 2, 2)


async def test_a_browser_killed_at_the_downloads_costs_no_file_and_leaves_none(site, repo, runner):
    site.script(Answer("Here.", files=[File("fix.patch", b"+a")]))
    job, scratches = InProcessJob(runner, repo), []

    def keep_and_kill(answer, keep=job.keep):
        keep(answer)
        scratches.append((flags.profile_dir() / "SingletonSocket").readlink().parents[1])
        if len(scratches) == 1:
            for process in psutil.Process().children(recursive=True):
                if str(flags.profile_dir()) in " ".join(process.cmdline()):
                    process.kill()
                    break

    job.keep = keep_and_kill
    await job.run()
    await runner.close()

    assert (job.files.artifacts / "fix.patch").read_bytes() == b"+a"
    assert [folder.exists() for folder in scratches] == [False, False]


async def test_the_browser_makes_no_requests_of_its_own(site, repo, runner):
    requests = []

    async def note(reader, writer):
        requests.append(await reader.readline())
        writer.close()

    async with await asyncio.start_server(note, "127.0.0.1", 0) as proxy:
        port = proxy.sockets[0].getsockname()[1]
        configure(browser={"args": [f"--proxy-server=127.0.0.1:{port}"]})
        site.switch(thinking_seconds=3)
        assert (await InProcessJob(runner, repo).run()).outcome == "complete"
        assert requests == []

        tab = await runner._browser.open("chatgpt")
        await tab.page.evaluate("fetch('http://proxied.invalid/').catch(() => {})")
        assert b"proxied.invalid" in requests[0]


async def abandon_a_call_then_drop_an_error():
    playwright = await start_driver()
    browser = await playwright.chromium.launch(
        executable_path=require_browser(Config()), args=flags.NO_TRAFFIC_OF_ITS_OWN
    )
    page = await browser.new_page()
    with socket.create_server(("127.0.0.1", 0)) as silent:  # No handshake, so no headers either.
        image = f"<img src='https://127.0.0.1:{silent.getsockname()[1]}/'>"
        async with page.expect_request("**") as started:
            await page.set_content(image, wait_until="commit")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for((await started.value).header_value("accept"), 0.05)
        await browser.close()
    await playwright.stop()
    asyncio.get_running_loop().create_future().set_exception(KeyError("a bug"))


def test_a_call_abandoned_on_a_closed_page_logs_nothing_but_a_bug_does(caplog):
    asyncio.run(abandon_a_call_then_drop_an_error())
    gc.collect()
    assert [type(record.exc_info[1]) for record in caplog.records] == [KeyError]


@pytest.mark.parametrize("opener", ["oracle-tui", "a page"])
async def test_a_crashed_window_that_no_job_owns_holds_no_job_up(site, runner, make_job, opener):
    stray = (await runner._own.open("chatgpt")).page
    if opener == "a page":
        stray = await stray.context.new_page()
    async with stray.expect_event("crash"):
        with suppress(Error):
            await stray.goto("chrome://crash")
    job = await asyncio.wait_for(make_job().run(), PATIENCE)

    assert (job.outcome, len(site.questions)) == ("complete", 1)
