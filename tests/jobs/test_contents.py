"""Attachments, pipes, budgets and follow-ups' files, through the command line and the tool."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.jobs.export import bundle_job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.attachments import check_agent_may_attach, read_attachments
from oracle_tui.pack.bans import SPELLING
from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import README
from oracle_tui.pack.narrowing import Narrowing
from oracle_tui.tools import registry
from oracle_tui.tools.declare import Context
from tests.support.cli import ORACLE_TUI, cli, cli_json
from tests.support.fake_keys import github_token
from tests.support.repos import git, make_repo, write_files
from tests.support.standin import chatgpt_site, cookies_file
from tests.support.stored_jobs import answered_job, queued_job

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
ASK = f"{shlex.join(ORACLE_TUI)} ask Why? --no-files --dry-run --json"


def packed(job):
    return dict(read_pack(JobStore().folder(job.id).pack(job)))


def files_of(job):
    return {file.path for file in JobStore().folder(job.id).read_manifest().files}


def test_attachments_are_redacted_and_named_apart(repo, home):
    key = github_token(1)
    log = f"\x1b[31mtoken\x1b[0m {key[:6]}\x1b[1m{key[6:]}\n"
    write_files(home, {"a/run.log": log, "b/RUN.log": "two", "shot": PNG, "prompt.md": "mine"})
    paths = [str(home / name) for name in ("a/run.log", "b/RUN.log", "shot", "prompt.md", "shot")]
    job = queued_job(repo, attachments=paths)
    folder = JobStore().folder(job.id)
    assert {path.name: path.read_bytes() for path in folder.uploads(job)[1:]} == {
        "run.log": b"token [REDACTED:github-token]\n",
        "RUN-2.log": b"two",
        "shot.png": PNG,
        "prompt-2.md": b"mine",
    }
    assert [(found.path, found.line) for found in folder.read_manifest().redacted] == [
        ("run.log", 1)
    ]
    assert "run.log, RUN-2.log, shot.png" in JobStore().folder(job.id).compose_message(job)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "does not exist"),
        ("pipe", "no regular file"),
        ("empty", "is empty"),
        (".aws/credentials", "holds secrets"),
        ("harmless", "holds secrets"),
        ("banned/src/a.log", "switched off"),
    ],
)
def test_what_cannot_be_attached(repo, home, name, cause):
    write_files(home, {"empty": "", ".aws/credentials": "x", "banned/src/a.log": "x"})
    write_files(home, {"banned/.pi/extensions/oracle.json": SPELLING})
    (home / "harmless").symlink_to(".aws/credentials")
    os.mkfifo(home / "pipe")
    with pytest.raises(OracleError, match=cause):
        read_attachments(repo, [str(home / name)])


def test_an_agent_attaches_only_from_the_project_and_the_temporary_folder(repo, home):
    write_files(home, {"diary.txt": "x"})
    write_files(repo, {"run.log": "x", ".gitignore": "*.log"})
    with tempfile.TemporaryDirectory() as folder:
        write_files(repo / folder, {"shot.png": PNG, ".env": "x"})
        for place in (repo, repo / folder):
            (place / "link").symlink_to(home / "diary.txt")
        for allowed in ("run.log", f"{folder}/shot.png"):
            check_agent_may_attach(repo, allowed)
        for refused in (
            f"{home}/diary.txt",
            "link",
            f"{folder}/link",
            f"{folder}/.env",
            ".git/HEAD",
        ):
            with pytest.raises(OracleError):
                check_agent_may_attach(repo, refused)


def attached_bytes(output):
    return [file["bytes"] for file in json.loads(output)["attachments"]]


@pytest.mark.parametrize(
    ("script", "sizes"),
    [
        (f"(echo one; sleep 1.5; echo two) | timeout 60 {ASK}", [8]),
        (f"{ASK} < README.md; true", [7]),
        (f"printf 'a\\nb\\n' | while read line; do {ASK}; read line && break; exit 1; done", []),
        (f"echo one | ({ASK} --attach -; true)", [4]),
    ],
    ids=["a slow pipeline", "a file", "a loop's input", "asked for"],
)
def test_what_is_piped_into_ask_is_attached(repo, script, sizes):
    done = subprocess.run(["sh", "-c", script], capture_output=True, check=True)
    assert attached_bytes(done.stdout) == sizes


@pytest.mark.parametrize("script", [f"exec {ASK}", f"{ASK}; true"], ids=["direct", "in a script"])
def test_a_stdin_that_stays_open_does_not_hang(repo, script):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", script], **pipes) as process:
        assert attached_bytes(process.stdout.read()) == []


@pytest.mark.skipif(not shutil.which("lsof"), reason="needs lsof, as macOS has it")
@pytest.mark.parametrize(
    ("script", "origin"), [("echo a | {}; true", "pipeline"), ("echo a | ({}; true)", "inherited")]
)
def test_without_proc_lsof_tells_whose_stdin_it_is(script, origin):
    code = "import os, oracle_tui.cli.piped as p; print(p._origin_by_lsof(os.getppid()))"
    command = script.format(shlex.join([sys.executable, "-c", code]))
    assert subprocess.check_output(["sh", "-c", command], text=True) == f"{origin}\n"


def test_a_job_with_no_pack_takes_a_picture_and_a_log_to_the_site(home, monkeypatch):
    write_files(home, {"shot.png": PNG})
    monkeypatch.chdir(home)
    with chatgpt_site() as site:
        cli("auth", "--cookies-file", cookies_file(site))
        site.script("A blank screen.")
        asked = cli("ask", "Why?", "--no-files", "--attach", "shot.png", "--wait", stdin="Boom\n")
        [question] = site.questions
    assert asked.stdout == "A blank screen.\n"
    assert {(file.name, file.size) for file in question.attachments} == {
        ("shot.png", len(PNG)),
        ("piped-output.txt", 5),
    }


@pytest.fixture
def shop(tmp_path):
    filler = {f"lib/part{n}.py": f"def part{n}():\n    return {n}\n" * 40 for n in range(30)}
    return make_repo(tmp_path / "big", filler | {"lib/refund.py": "def refund_part(order): ...\n"})


def test_auto_keeps_to_its_budget_with_the_notes_and_the_diff(shop):
    write_files(shop, {"lib/part1.py": "edited = 1\n" * 150})
    asked = ("--for", "Why does refund_part return the wrong part?", "--budget", "3k")
    report = cli_json("pack", "--output", "-", *asked, cwd=shop)
    assert next(iter(report["why"])) == "lib/refund.py" and set(report["why"]) == {*report["files"]}
    assert 2000 < report["tokens"] <= 3000
    assert "## lib/refund.py\n\n```py\ndef refund_part" in report["text"]


def test_a_follow_up_repeats_its_parents_choice_and_says_what_changed(shop):
    parent = answered_job(shop, paths=["lib/part?.py"], narrowing=Narrowing(exclude=("part0.py",)))
    write_files(shop, {"lib/part1.py": "edited = 1\n"})
    git(shop, "commit", "-qam", "Edit")
    bare = answered_job(shop, follow_up=parent.id, no_files=True)
    assert bare.pack is None and queued_job(shop, follow_up=bare.id).pack is None
    assert files_of(queued_job(shop, follow_up=parent.id)) == files_of(parent)
    notes = packed(queued_job(shop, follow_up=bare.id, paths=["lib"]))[README].decode()
    assert "last question.\n\n    lib/part1.py\n" in notes
    auto = answered_job(shop, prompt="Fix refund_part", narrowing=Narrowing(budget=1500))
    assert files_of(queued_job(shop, "And part7?", follow_up=auto.id)) == files_of(auto)


async def test_the_tool_chooses_and_attaches_like_the_command_line(shop):
    write_files(shop, {"run.log": "Boom\n", "lib/part2.py": "edited = 1\n"})
    arguments = {"files": ["lib/*.py", "!part1*"], "grep": r"return \d$", "attach": ["run.log"]}
    with chatgpt_site():
        result = await registry.call_tool(
            "oracle_submit", Context(shop), {"prompt": "Q"} | arguments
        )
    [job] = JobStore().jobs()
    assert files_of(job) == {f"lib/part{n}.py" for n in (0, 3, 4, 5, 6, 7, 8, 9)}
    assert [file.name for file in job.attachments] == ["run.log"]
    assert "Not sent, 2 pending changes: " in result.text


def test_a_job_becomes_one_text_whatever_its_pack(repo, home):
    write_files(home, {"run.log": "Boom\n", "shot.png": PNG})
    attachments = [str(home / "run.log"), str(home / "shot.png")]
    job = queued_job(repo, "Why?", attachments=attachments)
    text, apart = bundle_job(JobStore(), job)
    assert "## src/app.py\n\n```py\ndef total" in text and "Boom\n```\n\n# Question\n\nWhy?" in text
    assert [path.name for path in apart] == ["shot.png"] and "Unpack" not in text
    assert cli("export", job.id, "-").stdout == text
    assert JobStore().folder(job.id).exported.exists()


def test_no_kind_of_escape_sequence_hides_a_secret_from_its_name(tmp_path):
    (tmp_path / "run.log").write_text("\x1b[1mDB_PASSWORD\x1b(B\x1b[m=Wint3rCold77\n")
    [attached] = read_attachments(tmp_path, ["run.log"])
    assert attached.content == b"DB_PASSWORD=[REDACTED:password]\n"
