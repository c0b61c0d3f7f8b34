"""safety.json, the `guard` command and the guard inside pi. Blocked calls here are harmless."""

import json

import pytest

from oracle_tui.config_files import project_config_path, user_config_path
from oracle_tui.guard import record
from oracle_tui.guard.judge import judge_command
from oracle_tui.guard.safety import safety_path
from tests.support.cli import cli, cli_json
from tests.support.pi import RpcPi, pi_installed

SQL = {"pattern": r"drop\s+database", "reason": "destructive SQL"}
MEMORY = ".ouroboros/memory/PROJECT.md"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def test_rules_add_to_the_built_in_ones_and_apply_at_once(repo):
    assert not judge_command("echo DROP  DATABASE shop", repo).block
    assert not safety_path().parent.exists()
    text = json.dumps(
        {"ExtraBlockPatterns": [SQL, {"Pattern": "git push(?! --dry-run)"}]}, indent=1
    )
    save(safety_path(), text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "destructive SQL" in judge_command("echo DROP  DATABASE shop", repo).reason
    assert judge_command("git 'push'", repo).block
    assert judge_command("git push --dry-run", repo)[:3] == (False, "", ())


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"{oops", "is not valid"),
        ({"allowPatterns": ["rm"]}, "'allowPatterns' has no effect"),
        ({"extraBlockPatterns": "drop"}, "must be a list"),
        ({"extraBlockPatterns": [{"pattern": ""}]}, "rule 1 is skipped"),
        ({"extraBlockPatterns": [{"pattern": "\bdrop\b"}]}, "word boundary"),
        ({"extraBlockPatterns": [{"pattern": "/drop/i"}]}, "without the slashes"),
    ],
)
def test_a_broken_file_is_reported_while_the_built_in_rules_hold(repo, content, problem):
    save(safety_path(), content)
    verdict = judge_command("rm -rf .git", repo)
    assert verdict.block and problem in verdict.warnings[0]
    assert not judge_command("ls", repo).block


def test_the_command_judges_without_running(repo):
    assert cli_json("guard", "touch made") == {"block": False, "reason": None}
    assert not (repo / "made").exists()
    save(safety_path(), {"extraBlockPatterns": [{"pattern": "("}, SQL]})
    done = cli("guard", "-", stdin="echo drop database", status=1)
    assert done.stdout == "Blocked. A rule in safety.json forbids it: destructive SQL.\n"
    assert "rule 1 is skipped" in done.stderr


def test_the_record_keeps_the_newest(repo, monkeypatch):
    monkeypatch.setattr(record, "MOST_KEPT", 2)
    for command in ("one", "two", "three\x1b[2J\ud800"):
        record.record_block(repo, "bash", command, "Why.")
    assert [entry.command for entry in record.blocked_commands(repo)] == ["three", "two"]
    assert record.blocked_commands(repo / "src") == []


@pytest.mark.parametrize("broken", ["user", "project"])
def test_pi_is_guarded_whatever_the_config_says(repo, broken):
    save(safety_path(), {"extraBlockPatterns": [SQL, {"pattern": "("}]})
    with pi_installed() as model:
        if broken == "user":
            save(user_config_path(), b'{"features": {"guard": false},')
        else:
            save(project_config_path(repo), {"features": {"guard": False}})
        with RpcPi(repo) as pi:
            ruled = pi.call_tool(model, "bash", command="echo drop database > ran")
            history = pi.call_tool(model, "bash", command="mv .git old-git")
            memory = pi.call_tool(model, "write", path=MEMORY, content="Mine now.")
            ordinary = pi.call_tool(model, "bash", command="echo fine")
            warnings = [notice for notice in pi.notices() if "rule 2 is skipped" in notice]
    assert ruled["isError"] and "destructive SQL" in ruled["text"]
    assert "git history" in history["text"] and "oo_memory_apply" in memory["text"]
    assert sorted(path.name for path in repo.iterdir() if path.name != ".pi") == [
        *(".git", "README.md", "src")
    ]
    assert ordinary["text"].strip() == "fine" and len(warnings) == 1
    assert [entry.tool for entry in record.blocked_commands(repo)] == ["write", "bash", "bash"]
