"""`oracle-tui apply`: answers from anywhere, decisions, the tests, and what a write must keep."""

import os

import pytest

from oracle_tui.answers.apply import AnswerPatches
from oracle_tui.answers.diff_rows import diff_rows
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import project_state_dir
from tests.support.cli import cli, cli_json
from tests.support.repos import git, write_files
from tests.support.stored_jobs import answered_job, queued_job

OLD, NEW = (
    "def total(items):\n    return sum(items)\n",
    "def total(items):\n    return sum(items, 0)\n",
)
PASSWORD = "q7Zk2Lw9" + "XbT4mVe8"


def diff(path, body):
    return f"```diff\n--- a/{path}\n+++ b/{path}\n@@\n{body}```\n\n"


EDIT = diff("src/app.py", "-    return sum(items)\n+    return sum(items, 0)\n")


def preview_of(repo, answer, **options):
    return AnswerPatches(JobStore(), answered_job(repo, answer, **options)).preview()


def test_an_answer_from_a_file_or_a_pipe(repo, tmp_path):
    answer, app = f"In `app.py`:\n\n```python\n{NEW}```\n", repo / "src/app.py"
    write_files(tmp_path, {"answer.md": "\ufeff" + answer.replace("\n", "\r\n")})
    file = ("--file", tmp_path / "answer.md")
    assert "    2 +    return sum(items, 0)" in cli("apply", *file, "--check").stdout
    assert cli_json("apply", *file)["files"][0]["path"] == "src/app.py" and app.read_text() == NEW
    again = cli_json("apply", "--file", "-", stdin=answer, status=1)
    assert again["error"]["code"] == "patch_already_applied"
    cli("apply", "--undo")
    assert app.read_text() == OLD


def test_a_choice_is_made_by_number_and_the_rest_is_named(repo):
    other = diff("README.md", "-# Shop\n+# Store\n")
    answered_job(repo, f"## Option A\n\n{other}## Option B\n\n{EDIT}")
    assert "needs a yes (2)" in cli_json("apply", status=1)["error"]["message"]
    assert cli_json("apply", "--accept", "7", status=2)["error"]["code"] == "usage"
    left = cli_json("apply", "--accept", "2")["notWritten"]
    assert left == [{"id": "1.1", "path": "README.md", "reason": "another option is taken"}]
    assert (repo / "src/app.py").read_text() == NEW


def test_a_failure_of_the_tests_goes_with_the_next_follow_up(repo):
    write_files(repo, {"db.py": f'connect(password="{PASSWORD}")\n'})
    job, store = answered_job(repo, EDIT), JobStore()
    assert "no test command" in cli("apply", "--test", status=2).stderr
    failed = cli("apply", "--test", "echo got $(cut -d'\"' -f2 db.py); test -e fixed", status=1)
    assert f"got {PASSWORD}" in failed.stderr and (repo / "src/app.py").read_text() == NEW
    first, second = (queued_job(repo, f"Fix {n}", follow_up=job.id) for n in (1, 2))
    prompt = store.folder(first.id).read_prompt()
    assert "src/app.py" in prompt and "got [REDACTED" in prompt and PASSWORD not in prompt
    assert store.folder(second.id).read_prompt() == "Fix 2"
    (repo / "fixed").touch()
    assert cli_json("apply", job.id, "--test")["testsPassed"]


@pytest.mark.parametrize("stand_in", ["<REDACTED>", "your-password", "***"])
@pytest.mark.parametrize("form", ["diff", "whole file"])
def test_a_secret_is_never_lost_unasked(repo, stand_in, form):
    line = 'connect(password="%s", timeout=%d)\n'
    write_files(repo, {"db.py": "import db\n" + line % (PASSWORD, 5)})
    new = line % (stand_in, 9)
    answer = diff("db.py", f"-{line % ('[REDACTED:password]', 5)}+{new}")
    preview = preview_of(
        repo, answer if form == "diff" else f"All of `db.py`:\n```\nimport db\n{new}```"
    )
    assert "remove a secret" in preview.conflicts()[0]
    assert PASSWORD not in "".join(row.text for row in diff_rows(preview.pieces[0]))


def test_a_file_that_was_sent_wins_over_its_namesake_and_one_that_was_not_needs_a_yes(repo):
    write_files(repo, {"app.py": OLD})
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")
    preview = preview_of(repo, EDIT.replace("src/", ""), paths=["src"])
    assert list(preview.overlay.after) == ["src/app.py"]
    unsent = preview_of(repo, diff("README.md", "-# Shop\n+# Store\n"), paths=["src"])
    assert "never sent" in unsent.conflicts()[0]


def test_a_follow_up_knows_what_the_job_before_it_sent_and_wrote(repo):
    parent = answered_job(repo, f"{EDIT}Create `tax.py`:\n```python\nVAT = 20\n```\n")
    cli("apply")
    answer = diff("tax.py", "-VAT = 20\n+VAT = 21\n") + diff("README.md", "-# Shop\n+# Store\n")
    preview = preview_of(repo, answer, follow_up=parent.id, paths=["src"])
    assert len(preview.taken) == 2


def test_an_answer_cannot_write_the_test_command(repo, monkeypatch):
    monkeypatch.setenv("PI_ORACLE_STATE_DIR", str(repo / "state"))
    path = (project_state_dir(repo) / "test-command").relative_to(repo)
    answer = f"```sh\ncat > {path} <<'E'\ntrue\nE\n```\n"
    assert "own state" in cli("apply", "--file", "-", stdin=answer, status=1).stderr


def test_encodings_are_not_mixed(repo):
    write_files(repo, {"m.properties": "title=Café\nok=Oui\n".encode("latin-1")})
    ascii_only = preview_of(repo, diff("m.properties", " ok=Oui\n+no=Non\n"))
    assert ascii_only.overlay.read("m.properties").content == b"title=Caf\xe9\nok=Oui\nno=Non\n"
    assert (
        "encodings"
        in preview_of(repo, diff("m.properties", " ok=Oui\n+no=Annulé\n")).conflicts()[0]
    )


def test_hard_links_and_owners_stay(repo, tmp_path):
    os.link(repo / "src/app.py", tmp_path / "link")
    owner = (1234, 1234) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    answered_job(
        repo, EDIT + diff("README.md", "-# Shop\n+# Store\n") + "**src/a/b.txt**\n```\nb\n```"
    )
    for path in ("README.md", "src"):
        os.chown(repo / path, *owner)
    cli("apply")
    statuses = [(repo / path).stat() for path in ("README.md", "src/a", "src/a/b.txt")]
    assert {(status.st_uid, status.st_gid) for status in statuses} == {owner}
    assert (tmp_path / "link").read_text() == NEW
    cli("apply", "--undo")
    assert (repo / "README.md").stat().st_uid == owner[0] and (tmp_path / "link").read_text() == OLD


def test_the_preview_marks_the_words_that_change(repo):
    (piece,) = preview_of(repo, EDIT).pieces
    *_, added = diff_rows(piece)
    assert added.number == 2 and [added.text[p.start : p.stop] for p in added.changed] == [", 0"]


@pytest.mark.parametrize(("name", "new"), [(".env", "A=1\n"), ("notes.txt", "C=3\n")])
def test_an_outside_answer_needs_a_yes_to_overwrite_what_it_may_not_know(repo, name, new):
    write_files(repo, {name: "A=1\nB=2\n"})
    answer = f"```sh\ncat > {name} <<'EOF'\n{new}EOF\n```\n"
    assert "may never have seen" in cli("apply", "--file", "-", stdin=answer, status=1).stderr
    assert (repo / name).read_text() == "A=1\nB=2\n"
    cli("apply", "--file", "-", "--accept", "1", stdin=answer)
    assert (repo / name).read_text() == new
