import json
import os
import signal
import subprocess
import sys
from socket import create_server

import httpx
import pytest

from oracle_tui import locations
from oracle_tui.cli.demo import is_demo
from oracle_tui.config_files import load_config, state_config_path
from oracle_tui.files import is_locked
from oracle_tui.pack.formats import REGULAR, Member, writer
from oracle_tui.providers import sign_ins
from oracle_tui.standin.chatgpt.site import ChatGptStandIn
from oracle_tui.standin.demo import launcher
from oracle_tui.standin.demo.answer import compose
from oracle_tui.standin.grok.site import GrokStandIn
from oracle_tui.standin.questions import ReceivedFile, ReceivedQuestion
from tests.standin.client import ask, signed_in_client, upload
from tests.support.cli import cli
from tests.support.waiting import wait_for

DIFF = b"diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n@@ -1 +1,2 @@\n-a\n+b\n+++c\n"
FILES = {
    ".oracle/README.md": b"# TODO: not the project's\n",
    ".oracle/changes.diff": DIFF,
    "app.py": b"x = 1\n# TODO: handle [refunds](now)\nname = '# TODO'",
    "a|`b.md": b"word\n" + b"w" * 2043,
    "logo.png": b"\0TODO\n",
}
COMMAND = """
import json, os, sys
from oracle_tui.cli.demo import enter_demo
enter_demo()
enter_demo()
folders = {name: os.environ[name] for name in ("PI_ORACLE_STATE_DIR", "PI_ORACLE_JOBS_DIR")}
print(json.dumps([folders, "http.server" in sys.modules]), flush=True)
sys.stdin.read()
"""


def archive(folder, ending):
    path = folder / f"pack.{ending}"
    with path.open("wb") as file, writer(file, ending) as add:
        for name, content in FILES.items():
            add(Member(name, REGULAR, len(content), [content]))
    return path


def answer_to(path):
    attachment = ReceivedFile("id", path.name, path.stat().st_size, "", str(path))
    ids = {"conversation_id": "c", "message_id": "m"}
    return compose(
        ReceivedQuestion(**ids, model="m", text="Why *so*?", attachments=[attachment])
    ).markdown


@pytest.fixture
def demo_command(monkeypatch):
    """Start a demo command that lives until its input is closed, and follow it into the demo."""

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen([sys.executable, "-c", COMMAND], **pipes)
        folders, imported_server = json.loads(process.stdout.readline())
        assert not imported_server
        for name, folder in folders.items():
            monkeypatch.setenv(name, folder)
        return process

    return start


def site_pid():
    return int(launcher.site_lock().read_text())


def kill_site():
    os.kill(site_pid(), signal.SIGKILL)
    wait_for(lambda: not is_locked(launcher.site_lock()))


def chatgpt():
    return signed_in_client(launcher.address("chatgpt").port, launcher.account("chatgpt"))


@pytest.mark.parametrize("ending", ["tar.zst", "tar.gz", "zip"])
def test_the_answer_is_counted_from_the_archive(tmp_path, ending):
    answer = answer_to(archive(tmp_path, ending))

    assert "No model wrote this" in answer
    assert r"Why \*so\*?" in answer
    assert "**3 files**" in answer
    assert "| `app.py` | +2 | −1 |" in answer
    assert "| Python | 3 |" in answer
    assert "|\n| `` a\\|`b.md `` | 2 KiB | 2 |\n| `app.py` |" in answer
    assert "do\n\n- `app.py:2` TODO: handle \\[refunds\\](now)\n\n##" in answer


@pytest.mark.parametrize("readme", [b"# A\n```sh\nmake\n```\n", b"# A\r\n\r\n", b"# A"])
def test_the_patch_in_the_answer_applies_time_after_time(repo, tmp_path, readme):
    (repo / "README.md").write_bytes(readme)
    for times in (1, 2):
        cli("pack", "--output", pack := tmp_path / f"pack{times}.zip")
        cli("apply", "--file", "-", stdin=answer_to(pack))
        written = b"".join(path.read_bytes() for path in repo.glob("*.md"))
        assert written.count(b"- src/ has 1 file") == times
    assert (repo / "README.md").read_bytes().startswith(readme)


@pytest.mark.parametrize("name", ["pack.tar.zst", "pack.tar.gz", "pack.zip", "prompt.md"])
def test_an_unreadable_archive_is_said_to_be_so(tmp_path, name):
    (tmp_path / name).write_text("no archive")
    assert "No readable archive" in answer_to(tmp_path / name)


def test_the_demo_keeps_apart_and_its_site_survives_a_kill(home, demo_command, tmp_path):
    assert not is_demo()
    demo_command().communicate()
    assert is_demo()
    assert locations.jobs_dir() == home / "state" / "demo" / "jobs"
    assert [path.name for path in (home / "state").iterdir()] == ["demo"]
    config = load_config()
    assert all(sign_ins.is_signed_in(site, config) for site in ("chatgpt", "grok"))
    with chatgpt() as http:
        ask(http, files=[upload(http, "pack.zip", archive(tmp_path, "zip").read_bytes())])

    kill_site()
    with create_server(("127.0.0.1", launcher.address("grok").port)):
        demo_command().communicate()

    assert load_config().browser.chat_url == config.browser.chat_url
    assert load_config().browser.grok_url != config.browser.grok_url
    with chatgpt() as http:
        [conversation] = http.get("/backend-api/conversations").json()["items"]
        wait_for(
            lambda: "3 files" in http.get(f"/backend-api/conversation/{conversation['id']}").text
        )


def test_another_user_of_the_machine_cannot_sign_in(demo_command):
    demo_command().communicate()
    for site in (ChatGptStandIn, GrokStandIn):
        url = f"http://127.0.0.1:{launcher.address(site.name).port}{site.login_path}"
        response = httpx.post(url, trust_env=False)
        assert (response.status_code, response.headers.get("Set-Cookie")) == (403, None)


def test_the_site_exits_only_after_its_last_client(demo_command, monkeypatch):
    monkeypatch.setenv("ORACLE_TUI_DEMO_IDLE_SECONDS", "0.01")
    window = demo_command()
    pid, config = site_pid(), load_config()
    with chatgpt() as http:
        assert http.get("/").is_success
    sign_ins.forget("chatgpt", config)
    state_config_path().unlink()

    demo_command().communicate()

    assert (site_pid(), load_config()) == (pid, config)
    assert not sign_ins.is_signed_in("chatgpt", config)
    window.communicate()
    wait_for(lambda: not is_locked(launcher.site_lock()))
    assert (launcher.folder() / "site.log").read_text() == ""
