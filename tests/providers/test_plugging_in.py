"""A provider is one folder: dropped into a copy of the package, it works in every front end."""

import json
import shutil
import subprocess
import sys

import pytest

from oracle_tui.locations import PACKAGE, resource_dir
from tests.support.cli import cli, cli_json, configure
from tests.support.repos import write_files
from tests.support.standin import cookies_file, grok_site

DESCRIPTOR = """
from oracle_tui.providers.descriptor import Option, OptionValue, Provider

PROVIDER = Provider(
    id="toy",
    name="Toy",
    choice=Option("voice", "its voice", (OptionValue("calm"), OptionValue("loud")), default="calm"),
    options=(Option("signOff", "its last word", setting="signOff"),),
    runner="oracle_tui.providers.toy.runner:ToyRunner",
)
"""
SITE_DESCRIPTOR = """
from oracle_tui.providers.descriptor import Option, OptionValue, Provider, Website

PROVIDER = Provider(
    id="toy",
    name="Toy",
    site=Website("https://toy.example/", "toyUrl"),
    choice=Option("mode", "the model", (OptionValue("heavy", "Heavy"),), default="heavy"),
)
"""
RUNNER = """
from oracle_tui.providers.contract import Answer, Delivery

class ToyRunner:
    async def ask(self, handle):
        handle.record(Delivery("accepted"))
        handle.keep(Answer(f"{handle.selection.requested} {handle.selection['signOff']}", "model"))
        return []

    async def warm_up(self): ...
    async def stop(self, handle): ...
    async def release(self, job_id): ...
    async def close(self): ...
"""
DIALOG = """
from oracle_tui.providers.catalog import Selection
from oracle_tui.ui.asking.targets import target_name

print(target_name(Selection("toy", voice="loud", signOff="bye")))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where the new provider goes."""
    package = shutil.copytree(PACKAGE, tmp_path / "installed" / "oracle_tui")
    for name in ("prompts", "styles"):
        shutil.copytree(resource_dir(name), package / name)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    return package / "providers" / "toy"


def test_a_new_folder_is_a_provider_everywhere(repo, folder, monkeypatch):
    write_files(folder, {"descriptor.py": DESCRIPTOR, "runner.py": RUNNER})
    assert "--sign-off NAME" in cli("ask", "--help").stdout
    configure(defaults={"signOff": "bye"})
    assert cli("ask", "Why?", "--voice", "LOUD", "--wait").stdout.strip() == "loud bye"

    arguments = {"prompt": "And?", "files": ["."], "provider": "toy", "signOff": "ciao"}
    job = cli_json("tool", "oracle_submit", json.dumps(arguments))["details"]["job"]
    assert job["selection"] == {"provider": "toy", "voice": "calm", "signOff": "ciao"}
    cli("wait", job["id"])
    shown = subprocess.run([sys.executable, "-c", DIALOG], capture_output=True, text=True)
    assert shown.stdout == "Toy · loud · bye\n"

    monkeypatch.delenv("PYTHONPATH")  # Its answers outlast the provider.
    assert cli("read", job["id"]).stdout.strip() == "calm ciao"
    assert "toy calm" in cli("status", job["id"]).stdout


def test_a_new_site_can_be_signed_in_to_and_asked(repo, folder):
    """The site is Grok's folder under another name, driving Grok's stand-in."""
    shutil.copytree(folder.with_name("grok"), folder, ignore=shutil.ignore_patterns("*.pyc"))
    for file in folder.glob("*.py"):
        code = (
            file.read_text().replace("providers.grok", "providers.toy").replace('"grok"', '"toy"')
        )
        file.write_text(code)
    (folder / "descriptor.py").write_text(SITE_DESCRIPTOR)
    with grok_site() as site:
        configure(browser={"toyUrl": site.url, "grokUrl": "http://127.0.0.1:1/"})
        assert "Signed in to Toy" in cli("auth", "toy", "--cookies-file", cookies_file(site)).stdout
        answer = cli("ask", "Why?", "--provider", "toy", "--wait").stdout
        assert answer.strip() == site.questions[0].answer.markdown.strip()
