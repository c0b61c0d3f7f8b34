"""The `window` verb as a process, with a terminal and without."""

import base64
import os
import pty
import select
import subprocess

from oracle_tui.errors import explain
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from tests.support.cli import ORACLE_TUI, cli, cli_json
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.tmux import Tmux
from tests.support.waiting import PATIENCE, wait_for


def test_without_a_terminal_it_says_what_to_use_instead(repo):
    assert "oracle-tui ask" in cli(status=1).stderr
    assert cli_json(status=1)["error"]["code"] == "terminal_required"


def test_a_demo_job_outlives_the_window_that_asked_it(repo):
    with Tmux(repo, *ORACLE_TUI, "--demo") as tmux:
        tmux.wait_text("Ask the oracle")
        tmux.press("-l", "nWhere does it start?")
        tmux.wait_text("│ Where does it start?")
        tmux.press("C-s")
        tmux.wait_text("Opening the browser")
    with Tmux(repo, *ORACLE_TUI, "--demo") as tmux:
        assert "Where does it start?" in tmux.wait_text("No model wrote this.")


def test_over_ssh_a_copy_goes_through_the_terminal_and_a_file_is_offered(repo, home, held):
    answer = "Naïve `code`\n\n\ttabbed 日本\n"
    handle = StoredJobHandle(JobStore(), queued_job(repo, "Late"))
    handle.move("waiting", "Started")
    answered_job(repo, answer)
    master, slave = pty.openpty()
    environment = os.environ | {"SSH_CONNECTION": "remote", "TERM": "xterm-256color"}
    process = subprocess.Popen(ORACLE_TUI, stdin=slave, stdout=slave, stderr=slave, env=environment)
    os.close(slave)

    def press(keys, then_see):
        os.write(master, keys)
        output = b""
        while then_see not in output:
            assert select.select([master], [], [], PATIENCE)[0], f"{then_see} never showed"
            output += os.read(master, 65536)
        return output

    # Asking for every key as a code would garble an input method's text.
    assert b"\x1b[>5u" in press(b"", b"tabbed")
    press(b"y", b"\x1b]52;c;" + base64.b64encode(answer.encode()) + b"\x07")
    press(b"", b"saves it to a file")
    press(b"Y\x13", b"Saved")  # A long path wraps onto the next line.
    assert (home / "oracle-copy.md").read_text() == answer
    press(b"\x1b[O", b"")  # The focus leaves.
    handle.fail(explain(TimeoutError()))
    press(b"", b"\x1b]9;Oracle failed: Late\x1b\\")
    press(b"q", b"\x1b[?1049l")
    assert wait_for(lambda: process.poll() is not None) and process.returncode == 0
    os.close(master)
