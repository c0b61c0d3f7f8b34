"""Jobs in a browser that the user has running, which is left as it was found."""

import json
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pytest

from oracle_tui.config import Browser, Config
from oracle_tui.config_files import load_config
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.flags import NO_TRAFFIC_OF_ITS_OWN, PROFILE
from oracle_tui.providers.contract import Account
from oracle_tui.providers.executable import require_browser
from oracle_tui.standin.server import Response
from tests.support.cli import cli, cli_json, configure
from tests.support.desktop import IS_AVAILABLE, PROGRAMS, desktop, xdotool
from tests.support.repos import write_files
from tests.support.standin import chatgpt_site
from tests.support.waiting import wait_for

# It signs in, and then waits in a dialog that an attached Playwright would dismiss.
USERS_PAGE = b"""<title>Signing in</title><script>
    fetch("/auth/login", { method: "POST" }).then(() => {
        document.title = "Unsaved work";
        setTimeout(() => { document.title = `Lost: ${confirm("Keep it?")}`; }, 100);
    });
</script>"""


@pytest.fixture
def site():
    with chatgpt_site() as site:
        site.routes.append(("GET /mine", lambda _: Response(USERS_PAGE, "text/html")))
        yield site


@contextmanager
def users_browser(folder, site, *flags):
    """Gives the port on which it offers remote debugging."""
    command = [require_browser(Config()), f"--user-data-dir={folder}", "--no-sandbox", *flags]
    browser = subprocess.Popen(
        [*command, *PROFILE, *NO_TRAFFIC_OF_ITS_OWN, f"{site.url}mine"], stderr=subprocess.DEVNULL
    )
    try:
        port_file = folder / "DevToolsActivePort"
        yield wait_for(lambda: port_file.exists() and port_file.read_text()).split()[0]
        assert browser.poll() is None
    finally:
        browser.kill()
        browser.wait()


def test_jobs_at_an_address_touch_only_their_own_tabs(site, repo, home):
    with users_browser(home / "theirs", site, "--headless", "--remote-debugging-port=0") as port:

        def titles():
            tabs = httpx.get(f"http://127.0.0.1:{port}/json/list", trust_env=False).json()
            return [tab["title"] for tab in tabs if tab["type"] == "page"]

        wait_for(lambda: titles() == ["Unsaved work"])
        configure(browser={"attach": f"http://127.0.0.1:{port}"})
        assert "at risk" in cli("auth").stderr
        with site.gates.midway:
            job = cli_json("ask", "Why?")
            site.gates.midway.wait_for_arrival()
            psutil.Process(cli_json("worker", "status")["pid"]).kill()
        assert cli_json("wait", job["id"])["status"] == "complete"

        sign_ins.update("chatgpt", load_config(), account=Account("other@example.com"))
        paused = cli_json("ask", "And here?", "--wait", status=3)
        cli("auth", "--logout")
        cli("worker", "stop")

        assert "another account" in paused["needs"]["message"]
        assert len(site.questions) == 1
        wait_for(lambda: titles() == ["Unsaved work"])
        stored = [path for path in (home / "state").rglob("*") if path.is_file()]
        assert not any(site.account.token.encode() in path.read_bytes() for path in stored)


@pytest.mark.skipif(not IS_AVAILABLE, reason=f"needs {', '.join(PROGRAMS)}")
def test_a_job_waits_for_chromes_own_prompt(site, repo, home):
    folder = home / ".config/chromium"
    switch = {"devtools": {"remote_debugging": {"user-enabled": True}}}
    write_files(folder, {"Local State": json.dumps(switch)})
    configure(browser={"attach": "chromium"})
    sign_in = sign_ins.SignIn(account=Account("demo@example.com"), cookies=[])
    sign_ins.save("chatgpt", load_config(), sign_in)
    with desktop(home / "events"):
        job = cli_json("ask", "Why?", "--wait", status=3)
        assert "chrome://inspect" in job["needs"]["message"]

        with users_browser(folder, site):
            cli("retry", job["id"])
            assert "Press Allow" in cli_json("wait", job["id"], status=3)["needs"]["message"]
            xdotool("key", "Tab", "space")  # From Cancel to Allow.
            site.wait_until(lambda: site.questions)
            assert cli_json("wait", job["id"])["status"] == "complete"
            assert cli_json("ask", "With no second prompt?", "--wait")["status"] == "complete"


@pytest.mark.parametrize("address", ["http://example.com:9222", "ws://localhost.example.com/"])
def test_only_a_loopback_address_is_accepted(address):
    with pytest.raises(ValueError, match="loopback"):
        Browser(attach=address)
