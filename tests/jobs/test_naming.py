"""Naming a job without typing its id: `last`, titles, and completion in the shell and in pi."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.cli import cli, cli_json
from tests.support.pi import PI, RpcPi
from tests.support.repos import make_repo
from tests.support.stored_jobs import answered_job
from tests.support.tmux import Tmux


def test_last_is_this_projects_newest_and_can_be_renamed(repo, tmp_path):
    answered_job(repo, "Older.")
    newest = answered_job(repo, "Newest.")
    answered_job(make_repo(tmp_path / "other", {"a.py": "a\n"}), "Elsewhere.")
    assert cli_json("wait")["id"] == cli_json("status", "LAST")["id"] == newest.id

    assert cli_json("rename", "last", "Login\x1b[2J", "race\n")["title"] == "Login race"
    assert [job["id"] for job in cli_json("search", "login")] == [newest.id]
    assert cli_json("rename", "last", " ", status=2)["error"]["code"] == "usage"


def test_bash_completes_ids_and_never_runs_a_title(repo):
    job = answered_job(repo, prompt="$(touch ran) `touch ran`")
    script = cli("completion", "bash").stdout
    typing = (
        'COMP_WORDS=(oracle-tui read ""); COMP_CWORD=2; _shtab_oracle_tui; echo ${COMPREPLY[@]}'
    )
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    shell = {"input": script + typing, "env": {**os.environ, "PATH": path}, "text": True}
    offered = subprocess.run(["bash"], capture_output=True, **shell).stdout
    assert offered.split() == ["last", job.short_id]
    assert not (repo / "ran").exists()


def test_a_follow_up_in_pi_goes_to_the_sessions_newest_job(repo, model):
    model.script([{"text": "Noted."}])
    with RpcPi(repo) as pi:
        own = answered_job(repo, session_id=pi.host.session_file)
        pi.wait_event("agent_settled")
        answered_job(repo)
        pi.prompt(f"/oracle-followup {own.id[0]} thing is missing")
    sent = model.requests[-1]["raw"]
    assert f"thread of job {own.id}" in sent
    assert f"<request>\\n{own.id[0]} thing is missing" in sent


def test_pi_completes_an_id_and_shows_its_title(repo, model):
    job = answered_job(repo, prompt="Why does login race?")
    with Tmux(repo, PI) as terminal:
        terminal.wait_text("oracle: 1 unread")
        terminal.press("-l", f"/oracle-read {job.id[0]}")
        terminal.wait_text("Why does login race? (complete")
        terminal.press("Tab")
        terminal.wait_text(f"/oracle-read {job.short_id}")
