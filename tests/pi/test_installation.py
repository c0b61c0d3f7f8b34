import json
import shlex
import subprocess

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.locations import PACKAGE, agent_dir
from oracle_tui.pi.installation import check_no_clash, extension_dir, is_installed
from tests.support.cli import cli, cli_json
from tests.support.pi import RpcPi, pi_installed
from tests.support.repos import write_files


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_install_and_uninstall_repeat_and_touch_nothing_else(repo):
    with pi_installed(bridge=False):
        write_files(agent_dir(), {"extensions/oracle.json": "{}", "extensions/notes.txt": "Mine"})
        before = contents(agent_dir())
        assert cli_json("install") == cli_json("install")
        assert before.items() < contents(agent_dir()).items()
        cli("uninstall")
        assert "was not installed" in cli("uninstall").stdout
        assert contents(agent_dir()) == before


def test_pi_installs_the_checkout_as_a_package(repo):
    def commands():
        with RpcPi(repo) as pi:
            names = [command["name"] for command in pi.request("get_commands")["commands"]]
            assert "oracle" not in names or "no oracle jobs" in pi.command("/oracle-status")
        return sorted(names)

    with pi_installed(bridge=False):
        plain = commands()
        subprocess.run(["pi", "install", PACKAGE.parent], check=True, capture_output=True)
        as_package = commands()
        assert "oracle" in as_package and is_installed()
        cli("install")
        assert commands() == as_package  # Nothing twice.
        subprocess.run(["pi", "remove", PACKAGE.parent], check=True, capture_output=True)
        assert commands() == as_package  # And none of the internal prompts.
        cli("uninstall")
        assert commands() == plain and not is_installed()


def test_the_command_that_install_suggests_removes_the_clash(repo, tmp_path):
    checkout = tmp_path / "my checkout"
    package = {"name": "pi-oracle", "pi": {"extensions": ["index.js"]}}
    write_files(
        checkout, {"package.json": json.dumps(package), "index.js": "export default ()=>{}"}
    )
    with pi_installed(bridge=False):
        subprocess.run(["pi", "install", checkout], check=True, capture_output=True)
        error = cli_json("install", status=1)["error"]
        assert error["code"] == "extension_conflict" and not extension_dir().exists()
        removal = shlex.split(error["suggestedNextStep"].split("`")[1])
        subprocess.run(removal, check=True, capture_output=True)
        cli("install")
        with RpcPi(repo) as pi:
            assert "no oracle jobs" in pi.command("/oracle-status")


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"packages": ["npm:pi-oracle"]}, "`pi remove npm:pi-oracle`"),
        ({"packages": [{"source": "npm:@me/pi-ouroboros@1.2"}]}, "remove npm:@me/pi-ouroboros@1.2"),
        ({"packages": ["https://example.com/a/pi-oracle.git"]}, "remove https://example.com/a/"),
        ({"packages": ["git:example.com/a/Pi-Oracle@v1"]}, "remove git:example.com/a/Pi-Oracle"),
        ({"extensions": ["/src/pi-ouroboros/index.ts"]}, 'take "/src/pi-ouroboros/index.ts" out'),
        ({"packages": ["npm:pi-oracle-themes", "npm:my-pi-oracle"]}, None),
        ({"packages": [{"source": "npm:pi-oracle", "extensions": []}]}, None),
        ({"packages": 3, "extensions": [None, "!pi-oracle"]}, None),
    ],
)
def test_clashes_are_found_however_pi_was_told(repo, settings, advice):
    write_files(agent_dir(), {"settings.json": f"\ufeff{json.dumps(settings)}\r\n"})
    if advice is None:
        assert check_no_clash(repo) is None
    else:
        with pytest.raises(OracleError, match=advice):
            check_no_clash(repo)


def test_a_clash_in_the_project_or_in_the_extensions_folder_is_found(repo):
    write_files(repo, {".pi/settings.json": '{"packages": ["npm:pi-oracle"]}'})
    write_files(agent_dir(), {"extensions/pi-ouroboros/index.ts": ""})
    with pytest.raises(OracleError, match=r"move \S+pi-ouroboros out.*npm:pi-oracle -l`"):
        check_no_clash(repo)
