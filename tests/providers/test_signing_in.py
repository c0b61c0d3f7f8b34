"""A sign-in counts once the site confirms it, and then survives rotation and crashes."""

import psutil
import pytest

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers import sign_ins
from tests.support.cli import cli_json, configure
from tests.support.standin import chatgpt_site, grok_site

in_shared_browser = pytest.mark.asyncio(loop_scope="module")


def saved_token():
    cookies = sign_ins.load("chatgpt", load_config()).cookies
    return "".join(cookie["value"] for cookie in cookies if "session-token" in cookie["name"])


@in_shared_browser
@pytest.mark.parametrize("host", ["chatgpt.localhost", "127.0.0.1"])
async def test_signing_in_and_out(runner, make_job, host):
    with chatgpt_site() as site:
        configure(browser={"chatUrl": f"http://{host}:{site.port}/"})
        own = [cookie | {"domain": f".{host}"} for cookie in site.cookies(chunked=True)]
        other = {"name": "cf_clearance", "value": "theirs", "domain": f".{host}", "path": "/"}
        account = await runner.sign_in("chatgpt", [other, *own])

        assert "@" in account.name
        assert await runner.check("chatgpt") == account
        assert saved_token() == site.account.token
        assert "theirs" not in str(sign_ins.load("chatgpt", load_config()).cookies)
        assert (await make_job().run()).outcome == "complete"

        await runner.logout("chatgpt")
        assert await runner.check("chatgpt") is None


@in_shared_browser
async def test_two_sites_on_one_host_leave_each_other_signed_in(runner):
    with chatgpt_site() as chatgpt, grok_site() as grok:
        sites = {"grok": grok, "chatgpt": chatgpt}
        urls = {name: f"http://127.0.0.1:{site.port}/" for name, site in sites.items()}
        configure(browser={"chatUrl": urls["chatgpt"], "grokUrl": urls["grok"]})
        async with runner._window("grok") as open_window:
            for name, site in sites.items():
                await runner.sign_in(name, [it | {"domain": "127.0.0.1"} for it in site.cookies()])

            assert await open_window.tab.cookies.current()


@in_shared_browser
@pytest.mark.parametrize("change", [{"value": "expired"}, {"domain": ".chatgpt.com"}])
async def test_a_failed_attempt_keeps_the_previous_sign_in(site, runner, change):
    with pytest.raises(OracleError, match="previous sign-in is kept"):
        await runner.sign_in("chatgpt", [cookie | change for cookie in site.cookies()])

    assert sign_ins.is_signed_in("chatgpt", load_config())
    assert await runner.check("chatgpt")


@in_shared_browser
async def test_doctor_names_what_is_broken_and_nothing_private(site, runner, make_job, short_waits):
    await make_job("A private question").run()
    healthy = await runner.examine("chatgpt")
    site.switch(removed=["picker"], read_status=403)
    broken = await runner.examine("chatgpt")

    assert {check.status for check in healthy[:-1]} == {"ok"}
    statuses = {check.name: check.status for check in broken}
    assert (statuses["picker"], statuses["editor"]) == ("fail", "ok")
    assert "warn" in statuses.values()
    for private in ("@", "private", site.account.token, site.questions[0].conversation_id):
        assert private not in str(healthy + broken)
    assert len(site.questions) == 1


def test_a_rotating_token_serves_parallel_jobs_and_a_killed_worker(site, repo):
    site.switch(rotate_tokens=True)
    first_token = site.account.token
    together = [cli_json("ask", prompt)["id"] for prompt in ("One", "Two")]
    jobs = [cli_json("wait", job_id) for job_id in together]
    jobs.append(cli_json("ask", "Three", "--wait"))
    worker = psutil.Process(cli_json("worker", "status")["pid"])
    for process in [*worker.children(recursive=True), worker]:
        process.kill()
    assert first_token != saved_token() == site.account.token
    jobs.append(cli_json("ask", "Four", "--wait"))

    assert [job["status"] for job in jobs] == ["complete"] * 4
    stored = b"".join(path.read_bytes() for path in JobStore().root.rglob("*") if path.is_file())
    for secret in (first_token, site.account.token, site.account.bearer):
        assert secret.encode() not in stored
