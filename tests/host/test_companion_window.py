"""`/oracle-tui` in interactive pi, in a real terminal."""

import os
import threading

import pytest

from oracle_tui.pi.hosts import live_hosts
from tests.support.pi import PI, calls
from tests.support.repos import make_repo
from tests.support.stored_jobs import answered_job
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

WINDOW = "Workbench"


def test_it_opens_beside_pi_once_and_follows_it(model, tmp_path):
    project = make_repo(tmp_path / "it's $odd;", {"a.txt": "a"})
    model.script([calls("bash", "Work", command="sleep 600")])
    with Tmux(project.parent, "sh", "-c", 'cd "$0" && exec "$1"', project, PI, columns=240) as tmux:
        tmux.wait_text("oracle: ")
        tmux.enter("/oracle-tui")
        pi, window = wait_for(lambda: len(panes := tmux.panes()) == 2 and panes)
        assert project.name in tmux.wait_text("pi: idle", window)

        tmux.run("select-pane", "-t", pi)
        tmux.enter("Work", pi)
        tmux.wait_text("pi: running bash", window)
        tmux.enter("/oracle-tui", pi)
        wait_for(lambda: tmux.focused() == window)
        assert tmux.panes() == [pi, window]

        tmux.press("Escape", pane=pi)
        tmux.wait_text("pi: idle", window)
        answered_job(project, "Use a lock.")
        tmux.wait_text("Use a lock.", window)
        sent = len(model.requests)
        tmux.press("p", pane=window)
        tmux.wait_text("unsent", window)
        tmux.press("Escape", pane=window)
        wait_for(lambda: tmux.focused() == pi)
        assert len(model.requests) == sent
        tmux.enter("Do that, but skip the tests.")
        request = wait_for(lambda: model.requests[sent:])[0]["raw"]
        assert request.index("Nothing from it has been applied.") < request.index("Use a lock.")
        assert request.index("Use a lock.") < request.index("Do that, but skip the tests.")
        tmux.wait_text("pi: idle", window)

        [before] = live_hosts()
        tmux.enter("/new", pi)
        wait_for(lambda: live_hosts() not in ([], [before]))
        model.script([calls("bash", "Again", command="sleep 600")])
        tmux.enter("Again", pi)
        tmux.wait_text("pi: running bash", window)


@pytest.mark.parametrize("exit_status", [1, 0], ids=["no pane opens", "the pane never connects"])
def test_otherwise_it_borrows_the_terminal_while_pi_works_on(model, repo, home, exit_status):
    broken_tmux = home / "bin" / "tmux"
    broken_tmux.parent.mkdir()
    broken_tmux.write_text(f"#!/bin/sh\nexit {exit_status}\n")
    broken_tmux.chmod(0o700)
    path = f"PATH={broken_tmux.parent}{os.pathsep}{os.environ['PATH']}"
    model.script([{"text": "Done meanwhile.", "gate": (gate := threading.Event())}])
    with Tmux(repo, "env", path, PI) as tmux:
        tmux.wait_text("oracle: ")
        tmux.enter("Work")
        wait_for(lambda: model.requests)
        tmux.enter("/oracle-tui")
        assert WINDOW in tmux.wait_text("pi: thinking") and len(tmux.panes()) == 1
        gate.set()
        assert "Done meanwhile." not in tmux.wait_text("pi: idle")
        tmux.press("q")
        assert WINDOW not in tmux.wait_text("Done meanwhile.")
        tmux.enter("/oracle-status")
        tmux.wait_text("no oracle jobs")
