"""Input past a limit gets a refusal that names it, within a small allowance of memory."""

import json
import os
import resource
import subprocess
import sys

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.pack.archive import LARGEST_CONTENT
from oracle_tui.pi.sessions import LARGEST_SESSION, copy_session, read_header
from tests.support.cli import ORACLE_TUI, cli
from tests.support.pi import pi_installed
from tests.support.repos import git, write_files


def cap_memory():
    if sys.platform == "linux":  # macOS refuses so low a limit.
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)


def piped_without_end(*arguments, **options):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as source:
        command = [*ORACLE_TUI, *map(str, arguments)]
        done = subprocess.run(
            command, stdin=source.stdout, capture_output=True, text=True, **options
        )
    assert done.returncode
    return done.stdout + done.stderr


@pytest.fixture
def session(repo, tmp_path):
    path = tmp_path / "session.jsonl"
    path.write_text(
        json.dumps({"type": "session", "version": 3, "id": "a", "cwd": str(repo)}) + "\n"
    )
    return path


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        (["ask"], "longer than 2,000,000 characters"),
        (["tool", "oracle_submit"], "larger than 32 MiB"),
        (["guard"], "too long"),
    ],
)
def test_an_endless_pipe_is_refused(repo, arguments, refusal):
    assert refusal in piped_without_end(*arguments, "-", preexec_fn=cap_memory)


def test_an_endless_side_question_is_refused_and_not_cut(session):
    with pi_installed() as model:
        assert "1 to 1,000,000 characters" in piped_without_end("ooc", "-", "--session", session)
        assert not model.requests


def test_a_vast_file_is_refused_unread_unless_it_is_build_output(repo):
    write_files(repo, {"out/disk.img": "small"})
    git(repo, "add", "out")
    os.truncate(repo / "out/disk.img", LARGEST_CONTENT + 1)
    refusal = cli("ask", "Why?", "out", "--dry-run", status=1).stderr
    assert "4.0 GiB before compression. Biggest: out/disk.img" in refusal
    assert "pruned to fit" in cli("ask", "Why?", "--dry-run").stdout


def test_a_vast_or_deeply_nested_session_is_refused(session, repo):
    os.truncate(session, LARGEST_SESSION + 1)
    with pytest.raises(OracleError, match="larger than 512 MiB"):
        copy_session(session, repo, repo)
    session.write_text("[" * 50_000)
    with pytest.raises(OracleError, match="not a pi session"):
        read_header(session)
