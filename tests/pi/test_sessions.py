import json
import os

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.locations import agent_dir
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.primitives import Pi
from oracle_tui.pi.sessions import read_header, saved_sessions
from tests.support.repos import make_repo, write_files


def session(folder, name, cwd, used_at=0):
    header = {"type": "session", "version": 3, "id": name, "cwd": str(cwd)}
    write_files(folder, {f"{name}.jsonl": json.dumps(header) + "\n"})
    os.utime(folder / f"{name}.jsonl", (used_at, used_at))
    return folder / f"{name}.jsonl"


def default_folder(cwd):
    return agent_dir() / "sessions" / f"-{str(cwd).replace('/', '-')}--"


def test_a_projects_sessions_are_found_wherever_pi_keeps_them(repo):
    neighbour = make_repo(repo.with_name("shop-src"), {"a.txt": "a"})
    write_files(repo, {".pi/settings.json": '{"sessionDir": "talks"}'})
    write_files(default_folder(repo), {"empty.jsonl": "", "other.jsonl": "[1]\n"})
    session(default_folder(neighbour), "theirs", neighbour)
    assert saved_sessions(repo) == []
    expected = [
        session(default_folder(repo / "src"), "below", repo / "src", used_at=3),
        session(repo / "talks", "moved", repo, used_at=2),
        session(default_folder(repo), "top", repo, used_at=1),
    ]
    assert saved_sessions(repo) == expected


@pytest.mark.parametrize(("name", "cause"), [("README.md", "not a pi session"), ("x", "No such")])
def test_another_file_is_refused_in_words(repo, name, cause):
    with pytest.raises(OracleError, match=cause):
        read_header(repo / name)


async def test_a_session_whose_folder_is_gone_opens_in_the_project(model, repo, tmp_path):
    async with headless_pi(repo, session(tmp_path, "old", tmp_path / "gone")) as peer:
        state = await Pi(peer).state()
    assert (state.session_id, state.cwd) == ("old", str(repo))


async def test_a_headless_pi_that_fails_says_why(repo, monkeypatch):
    write_files(repo, {"pi.sh": "echo 'Node is too old' >&2"})
    monkeypatch.setenv("ORACLE_TUI_PI", json.dumps(["/bin/sh", str(repo / "pi.sh")]))
    with pytest.raises(OracleError, match="pi did not start: Node is too old"):
        async with headless_pi(repo):
            pass
