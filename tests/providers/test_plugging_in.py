"""A provider is one folder: dropped into a copy of the package, it works in every front end."""

import json
import shutil
import subprocess
import sys

import pytest

from oracle_tui.locations import PACKAGE, resource_dir
from tests.support.cli import cli, cli_json, configure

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
def toy(tmp_path, monkeypatch):
    package = shutil.copytree(PACKAGE, tmp_path / "installed" / "oracle_tui")
    for name in ("prompts", "styles"):
        shutil.copytree(resource_dir(name), package / name)
    (folder := package / "providers" / "toy").mkdir()
    (folder / "descriptor.py").write_text(DESCRIPTOR)
    (folder / "runner.py").write_text(RUNNER)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))


def test_a_new_folder_is_a_provider_everywhere(repo, toy, monkeypatch):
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
