"""The host comes and goes with pi's sessions, and pi survives whatever happens to it."""

import json
import subprocess

import psutil

from oracle_tui.config_files import project_config_path, user_config_path
from oracle_tui.pi.hosts import hosts_dir, live_hosts
from oracle_tui.pi.installation import extension_dir, shared_manifest_path
from tests.support.cli import configure
from tests.support.pi import PI, RpcPi, calls
from tests.support.repos import make_repo, write_files
from tests.support.sandbox import started_in
from tests.support.waiting import wait_for


def edit_manifest(**changes):
    path = shared_manifest_path()
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def offered(pi, model):
    """The names of the tools, commands and skills that pi has."""
    pi.prompt("Hello")
    tools = [tool["function"]["name"] for tool in model.requests[-1]["body"]["tools"]]
    return {*tools, *(command["name"] for command in pi.request("get_commands")["commands"])}


def test_one_host_lives_through_every_change_of_session(model, repo, home):
    reloader = home / "reloader.js"
    reloader.write_text(
        'export default (pi) => pi.registerCommand("again", {handler: (_, ctx) => ctx.reload()});'
    )
    with RpcPi(repo, "-e", reloader) as pi:
        children = psutil.Process(pi.process.pid).children

        def replaced_by(change):
            before = pi.host
            change()
            wait_for(lambda: pi.host != before and len(children()) == 1)
            assert "no oracle jobs" in pi.command("/oracle-status")
            assert live_hosts(repo) == [pi.host]

        pi.prompt("Hello")
        session = pi.session_file
        replaced_by(lambda: pi.request("new_session"))
        replaced_by(lambda: pi.request("switch_session", sessionPath=str(session)))
        replaced_by(lambda: pi.request("clone"))
        replaced_by(lambda: pi.command("/again"))
        replaced_by(lambda: children()[0].kill())
        assert not pi.find("extension_error")
        pi.process.kill()
    wait_for(lambda: not started_in(home))
    assert not [*hosts_dir().iterdir(), *(home / "state" / "sockets").iterdir()]


def test_a_host_that_cannot_start_says_why_and_guards_by_asking(model, repo):
    edit_manifest(host=["/bin/sh", "-c", "echo 'No module named msgspec' >&2; exit 1"])
    with RpcPi(repo) as pi:
        assert "No module named msgspec" in wait_for(pi.notices)[0]
        assert pi.footer() == "oracle: unavailable"
        result = pi.call_tool(model, "oracle_preflight")
        assert result["isError"] and "No module named msgspec" in result["text"]

        model.script([calls("bash", command="touch first")])
        pi.send("prompt", message="Go")
        assert "without the command guard" in pi.answer_dialog(True)["title"]
        wait_for(lambda: len(pi.find("agent_settled")) == 2)
        assert not pi.call_tool(model, "bash", command="touch second")["isError"]
        assert len(pi.find("extension_ui_request", method="confirm")) == 1
        assert len(pi.notices()) == 1
    assert (repo / "first").exists() and (repo / "second").exists()

    edit_manifest(host=["/no/such/python"])
    model.script([calls("bash", command="touch third")])
    done = subprocess.run([PI, "-p", "Go"], stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0 and b"/no/such/python" in done.stderr
    assert "guard could not check" in model.requests[-1]["raw"]
    assert not (repo / "third").exists()


def test_a_host_that_fails_halfway_up_says_why_and_is_tried_again(model, repo, home):
    write_files(home, {"state/sockets": "In the way"})
    with RpcPi(repo) as pi:
        assert "state/sockets" in wait_for(pi.notices)[0]
        (home / "state" / "sockets").unlink()
        assert pi.host
        wait_for(lambda: pi.footer() == "oracle: auth needed")
        assert len(pi.notices()) == 1


def test_a_resumed_session_keeps_its_cached_prefix(model, repo):
    for arguments in ((), ("--continue",)):
        with RpcPi(repo, *arguments) as pi:
            pi.prompt("Hello")
    first, resumed = (request["body"] for request in model.requests)
    assert resumed["tools"] == first["tools"]
    assert resumed["messages"][:-2] == first["messages"]


def test_features_follow_the_settings_of_the_user_and_of_each_project(model, repo, tmp_path):
    other = make_repo(tmp_path / "other", {"a.txt": "a"})
    with RpcPi(other) as pi:
        everything = offered(pi, model)
        elsewhere = pi.session_file
    assert {"oracle_submit", "oracle", "oo_note", "skill:ouroboros", "oracle-code"} <= everything
    assert "oracle_wait" not in everything

    configure(features={"advisor": False})
    settings = '\ufeff{"Features": {"Workbench": false, "oracle": false}}\r\n'
    write_files(repo, {project_config_path(repo): settings})
    with RpcPi(repo / "src") as pi:
        names = offered(pi, model)
        assert {name for name in names if "oracle" in name or "ouroboros" in name} == {"oracle-tui"}
        assert not [name for name in names if name.startswith("oo_")] and pi.footer() is None

        pi.request("switch_session", sessionPath=str(elsewhere))
        assert everything - offered(pi, model) == {
            "oracle_consult",
            "oracle-advisor",
            "oracle-code",
        }

        user_config_path().write_text("{broken")
        pi.request("new_session")
        wait_for(lambda: pi.footer() == "oracle: config error")
        assert offered(pi, model) == everything


def test_an_upgrade_takes_effect_at_once_and_later_starts_skip_python(model, repo):
    sources = json.loads(shared_manifest_path().read_text())["sources"]
    edit_manifest(tools=[], sources=dict.fromkeys(sources, "1"))
    (extension_dir() / "relay.js").write_text("throw new Error('An old bridge');")
    with RpcPi(repo) as pi:
        assert "oracle_submit" in offered(pi, model)
        written = shared_manifest_path().stat().st_mtime_ns
        pi.request("new_session")
        assert "oracle_submit" in offered(pi, model)
        assert shared_manifest_path().stat().st_mtime_ns == written
