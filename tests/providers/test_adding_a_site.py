"""A site that is added as the docs say gets a question, with no selector of its own."""

import re
import shutil

import pytest

from oracle_tui.locations import PACKAGE, resource_dir
from tests.support.cli import cli, cli_json, configure
from tests.support.web_server import web_server

THREAD, QUESTION = (f"0a1b2c3d-0000-4000-8000-00000000000{n}" for n in (1, 2))
PAGE = """<select id="tier"><option value="small">Small<option value="large">Large</select>
<textarea id="text"></textarea><button id="go">Go</button>
<script>go.onclick = () => {
  const body = JSON.stringify({ messageId: "%s", text: text.value, model: tier.value });
  fetch("/ask", { method: "POST", body }).then((reply) => reply.text());
}</script>"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The page's example, in a copy of the package."""
    package = shutil.copytree(PACKAGE, tmp_path / "installed" / "oracle_tui")
    for name in ("prompts", "styles"):
        shutil.copytree(resource_dir(name), package / name)
    (folder := package / "providers" / "acme").mkdir()
    page = (PACKAGE.parent / "docs" / "adding-a-site.md").read_text()
    for name, code in re.findall(r"(?s)`acme/([\w.]+)`[^\n]*\n\n```\w+\n(.*?)```", page):
        (folder / name).write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))


def test_the_documented_site_answers(repo, folder, tmp_path):
    with web_server() as site:
        site.serve("/", PAGE % QUESTION)
        site.serve("/api/me", {"email": "ada@example.com"})
        site.serve("/ask", {"conversation_id": THREAD})
        turn = {"id": QUESTION, "answer": "Because.", "model": "large", "done": True}
        site.serve(f"/api/chats/{THREAD}", {"turns": [turn]})
        configure(browser={"acmeUrl": site.url})
        (cookies := tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t1\n")
        cli("auth", "acme", "--cookies-file", cookies)
        job = cli_json("ask", "Why?", "--provider", "acme", "--no-files", "--wait")

    [sent] = [it.json for it in site.requests if it.path == "/ask"]
    assert (sent["text"][:4], sent["model"], job["model"]["verified"]) == ("Why?", "large", True)
    assert cli("read", job["id"]).stdout.strip() == "Because."
