import errno
import re
import shutil
import subprocess
import zipfile
from functools import partial
from unittest.mock import ANY

import pytest

from oracle_tui.answers import journal
from oracle_tui.answers.apply import AnswerPatches
from oracle_tui.answers.overlay import Version
from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.fake_keys import github_token
from tests.support.repos import git, write_files
from tests.support.stored_jobs import answered_job

EDIT = """--- a/src/app.py
+++ b/src/app.py
@@ -40,9 +40,9 @@
 def total(items):
-    return sum(items)
+    return sum(items, 0)
"""
OTHERS = """diff --git a/README.md b/docs/intro.md
rename from README.md
rename to docs/intro.md
@@ -1 +1,2 @@
 # Shop
+Welcome.
diff --git a/bin/run b/bin/run
new file mode 100755
--- /dev/null
+++ b/bin/run
@@ -0,0 +1 @@
+echo run
--- a/old.txt
+++ /dev/null
@@ -1 +0,0 @@
-old
"""


def fenced(*diffs):
    return "".join(f"Next:\n\n```diff\n{diff}```\n\n" for diff in diffs)


def creating(path):
    return f"--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+text\n"


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if "objects" not in path.parts)
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def patches_of(repo, *diffs):
    return AnswerPatches(JobStore(), answered_job(repo, fenced(*diffs)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("orig/src/app.py", "work/src/app.py"),
        ("/mnt/data/shop/src/app.py", "/mnt/data/shop/src/app.py"),
        ("shop/src/app.py", "shop/src/app.py"),
        ("/tmp/before.py", "/mnt/data/shop/src/app.py"),
        ("app.py", "app.py"),
        ("src/app.py", "src/app.py.new"),
    ],
)
def test_another_name_for_a_file_finds_the_one_that_was_sent(repo, old, new):
    diff = EDIT.replace("a/src/app.py", old).replace("b/src/app.py", new)
    preview = patches_of(repo, diff).preview()
    assert not preview.conflicts() and list(preview.overlay.after) == ["src/app.py"]


@pytest.mark.parametrize("command", ["diff -ruN", "git diff --no-index"])
@pytest.mark.parametrize("is_in_sandbox", [False, True])
def test_a_diff_of_two_copies_creates_and_deletes_in_the_project(
    repo, tmp_path, command, is_in_sandbox
):
    for copy in ("orig", "work"):
        shutil.copytree(repo, tmp_path / copy, ignore=shutil.ignore_patterns(".git"))
    changed = {"added.txt": b"new\n", "src/app.py": b"run()\n"}
    write_files(tmp_path / "work", changed)
    (tmp_path / "work/README.md").unlink()
    diff = subprocess.getoutput(f"cd {tmp_path} && {command} orig work") + "\n"
    if is_in_sandbox:
        diff = re.sub(r"(?<= )([ab]/)?(orig|work)/", r"/mnt/data/\2/", diff)
    preview = patches_of(repo, diff).preview()
    written = {path: version and version.content for path, version in preview.overlay.after.items()}
    assert not preview.conflicts() and written == changed | {"README.md": None}


def test_a_new_file_alone_between_two_copies_goes_into_the_project(repo):
    diff = creating("work/new.txt").replace("/dev/null", "orig/new.txt")
    assert list(patches_of(repo, diff).preview().overlay.after) == ["new.txt"]


def uncommitted(repo):
    pass


def committed(repo):
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")


def checked_out_with_crlf(repo):
    committed(repo)
    git(repo, "config", "core.autocrlf", "true")
    (repo / "f").unlink()
    git(repo, "restore", "f")


def outside_git(repo):
    shutil.rmtree(repo / ".git")
    write_files(repo, {"Makefile": ""})


@pytest.mark.parametrize("state", [uncommitted, committed, checked_out_with_crlf, outside_git])
def test_the_version_that_was_sent_is_found(repo, state):
    write_files(repo, {"f": "a\nb\nc\n"})
    state(repo)
    patches = patches_of(repo, "--- f\n+++ f\n@@\n a\n-b\n+B\n c\n")
    write_files(repo, {"f": "all\nnew\nb\ncontext\n"})
    if state is committed:
        git(repo, "commit", "--all", "--amend", "--no-edit")
    assert patches.preview().overlay.read("f").content == b"all\nnew\nB\ncontext\n"


def test_the_kept_copy_has_no_secrets_and_may_be_damaged_or_missing(repo):
    text = f"key = '{github_token()}'\nold = 1\n"
    write_files(repo, {"new.py": text, "logo.png": b"\0"})
    diff = "--- new.py\n+++ new.py\n@@\n key = '[REDACTED:github-token]'\n-old = 1\n+new = 1\n"
    job, store = answered_job(repo, fenced(diff)), JobStore()
    copy = store.folder(job.id).uncommitted
    with zipfile.ZipFile(copy) as kept:
        assert kept.namelist() == ["new.py"] and b"REDACTED" in kept.read("new.py")
    assert copy.stat().st_mode == 0o100600
    write_files(repo, {"new.py": f"# later\n{text}"})
    for damage in (copy.touch, partial(copy.write_text, "PK"), copy.unlink):
        damage()
        patched = AnswerPatches(store, job).preview(accepted=["1"]).overlay.read("new.py").content
        assert patched.decode() == f"# later\n{text}".replace("old", "new")


def test_a_rename_is_made_even_if_its_hunks_were(repo):
    patches = patches_of(repo, OTHERS.partition("diff --git a/bin")[0])
    write_files(repo, {"README.md": "# Shop\nWelcome.\n"})
    patches.apply(patches.preview())
    assert (repo / "docs/intro.md").read_text() == "# Shop\nWelcome.\n"
    assert not (repo / "README.md").exists()


@pytest.mark.parametrize("content", [b"\0\n\xff\r", b"a\r\nb\r", b"a\r\nb", b"\xef\xbb\xbf"])
def test_a_rename_keeps_every_byte(repo, content):
    write_files(repo, {"a": content})
    patches = patches_of(repo, "diff --git a/a b/b\nrename from a\nrename to b\n")
    assert patches.preview().overlay.read("b").content == content


def test_a_rename_that_only_adds_lines_is_not_a_new_file(repo):
    write_files(repo, {"empty": ""})
    move = "*** Update File: {0}\n*** Move to: {0}.moved\n@@\n+top\n"
    preview = patches_of(repo, move.format("empty"), move.format("README.md")).preview()
    assert preview.overlay.after == {"empty.moved": Version(b"top\n", ANY, ANY), "empty": None}
    assert "no context" in preview.conflicts()[0]


def test_a_copy_does_not_take_in_the_edits_to_its_source(repo):
    copy = "diff --git a/src/app.py b/src/b.py\ncopy from src/app.py\ncopy to src/b.py\n"
    assert "which version" in patches_of(repo, EDIT + copy).preview().conflicts()[0]
    assert b"sum(items)" in patches_of(repo, copy + EDIT).preview().overlay.read("src/b.py").content


def test_the_same_change_to_another_place_in_a_second_saved_file_is_no_repeat(repo):
    write_files(repo, {"f": "def one():\n    old\n\n\ndef two():\n    old\n"})
    job, store = answered_job(repo, "See the files."), JobStore()
    saved = {
        f"{name}.patch": f"--- f\n+++ f\n@@\n def {name}():\n-    old\n+    new\n"
        for name in ("one", "two")
    }
    write_files(store.folder(job.id).artifacts, saved)
    preview = AnswerPatches(store, job.changed(artifact_names=tuple(saved))).preview()
    assert preview.overlay.read("f").content.count(b"new") == 2


def test_equal_hunks_for_two_functions_are_no_repeat(repo):
    write_files(repo, {"f": "def one():\n    old\n\n\ndef two():\n    a\n    b\n    c\n    old\n"})
    diffs = (f"--- f\n+++ f\n@@ def {name}():\n-    old\n+    new\n" for name in ("one", "two"))
    assert patches_of(repo, *diffs).preview().overlay.read("f").content.count(b"new") == 2


def test_another_spelling_is_refused_on_a_disk_that_ignores_case(repo, monkeypatch):
    patches = patches_of(repo, creating("b/readme.md"))
    monkeypatch.setattr("os.path.lexists", lambda path: path.name.lower() == "readme.md")
    assert "has this path as README.md" in patches.preview().conflicts()[0]


def test_the_preview_shows_invisible_characters(repo):
    job = answered_job(repo, fenced(creating("b/x").replace("text", "a\u202eb")))
    assert "+a\\u202eb\n" in cli("apply", job.short_id, "--check").stdout


def test_check_apply_and_undo_keep_the_users_edits_and_index(repo):
    write_files(repo, {"old.txt": "old\n"})
    job = answered_job(repo, fenced(EDIT, OTHERS))
    write_files(
        repo, {"src/app.py": "import os\r\n\r\ndef total(items):\r\n    return sum(items)\r\n"}
    )
    git(repo, "add", "src")
    (repo / "src/app.py").chmod(0o640)
    before = snapshot(repo)
    shown = cli("apply", job.short_id, "--check").stdout
    assert "=== README.md → docs/intro.md" in shown and "line 4 @@ 1.1\n    1  import os\n" in shown
    assert snapshot(repo) == before
    document = cli_json("apply", job.short_id, cwd=repo.parent)
    assert [file["action"] for file in document["files"]] == ["edit", "rename", "create", "delete"]
    after = snapshot(repo)
    assert after[repo / "src/app.py"] == (
        0o100640,
        b"import os\r\n\r\ndef total(items):\r\n    return sum(items, 0)\r\n",
    )
    assert after[repo / "docs/intro.md"][1] == b"# Shop\nWelcome.\n"
    assert after[repo / "bin/run"] == (0o100755, b"echo run\n")
    assert before.keys() - after.keys() == {repo / "README.md", repo / "old.txt"}
    assert after[repo / ".git/index"] == before[repo / ".git/index"]
    assert cli_json("apply", job.short_id, status=1)["error"]["code"] == "patch_already_applied"
    assert "Restored 5 files" in cli("apply", job.short_id, "--undo").stdout
    assert snapshot(repo) == before


def test_one_conflict_changes_nothing_and_only_takes_the_rest(repo):
    job = answered_job(repo, fenced(creating("b/new.txt"), EDIT))
    write_files(repo, {"src/app.py": "def total(items):\n    return 0\n"})
    before = snapshot(repo)
    for options in ([], ["--check"]):
        error = cli_json("apply", job.short_id, *options, status=1)["error"]
        assert error["code"] == "patch_conflict" and error["conflicts"][0].startswith("src/app.py")
    assert snapshot(repo) == before
    cli("apply", job.short_id, "--only", "../new.txt", cwd=repo / "src")
    assert snapshot(repo).keys() - before.keys() == {repo / "new.txt"}


@pytest.mark.parametrize(
    ("diff", "reason"),
    [
        (creating("b/../outside.txt"), "outside the project"),
        (creating("{tmp}/outside.txt"), "outside the project"),
        (creating("b/.git/hooks/pre-commit"), "inside .git"),
        (creating("b/src/.GIT/config"), "inside .git"),
        (creating("b/linked/new.txt"), "symbolic link"),
        (EDIT.replace("src/app.py", "link.py"), "symbolic link"),
        ("diff --git a/x b/x\nnew file mode 120000\n" + creating("b/x"), "links and submodules"),
        ("diff --git a/x b/y\ncopy from ../x\ncopy to y\n", "outside the project"),
        ("diff --git a/x b/x\nGIT binary patch\nliteral 1\n", "binary"),
        (creating("b/README.md"), "the one that exists"),
        (creating("b/README.md/inside"), "cannot be read"),
        (creating("b/src"), "folder"),
        (creating("b/x").replace("text", "[REDACTED:jwt]"), "redaction marker"),
        (EDIT.replace("src/app.py", "nowhere.py"), "no such file"),
        (creating("b/\x1b[2J"), "names no usable file"),
    ],
)
def test_refusals(repo, tmp_path, diff, reason):
    (repo / "linked").symlink_to("src")
    (repo / "link.py").symlink_to("src/app.py")
    patches = patches_of(repo, creating("b/fine.txt"), diff.replace("{tmp}", str(tmp_path)))
    before = snapshot(tmp_path)
    with pytest.raises(OracleError, match=reason):
        patches.apply(patches.preview())
    assert snapshot(tmp_path) == before


def test_a_file_edited_since_is_not_deleted(repo):
    patches = patches_of(repo, "diff --git a/README.md b/README.md\ndeleted file mode 100644\n")
    assert not patches.preview().conflicts()
    write_files(repo, {"README.md": "# Shop\nMine.\n"})
    assert "would lose" in patches.preview().conflicts()[0]


def test_later_patches_build_on_earlier_ones_and_a_saved_copy_counts_once(repo):
    again = EDIT.replace("0)", "1)").replace("(items)\n", "(items, 0)\n")
    job = answered_job(repo, fenced(EDIT, EDIT, again.replace("src/", "")))
    store = JobStore()
    saved = {"fix.patch": "\ufeff" + EDIT.replace("\n", "\r\n"), "logo.png": b"\x89PNG\0"}
    write_files(store.folder(job.id).artifacts, saved)
    patches = AnswerPatches(store, job.changed(artifact_names=tuple(saved)))
    assert len(patches.preview().taken) == 2
    assert "logo.png is not a patch" in patches.preview().not_written[0][1].state
    assert patches.preview(skipped=["1.1"]).conflicts()
    patches.apply(patches.preview())
    assert "sum(items, 1)" in (repo / "src/app.py").read_text()


def test_patches_in_a_saved_zip(repo):
    job, store = answered_job(repo, "See the file."), JobStore()
    with zipfile.ZipFile(store.folder(job.id).artifacts / "out.zip", "w") as archive:
        archive.writestr("fixes/1.diff", EDIT)
        archive.writestr("notes.txt", creating("b/not-a-patch"))
    preview = AnswerPatches(store, job.changed(artifact_names=("out.zip",))).preview()
    assert list(preview.overlay.after) == ["src/app.py"]


def test_undo_refuses_to_lose_later_edits_and_apply_to_overwrite_fresh_ones(repo):
    patches = patches_of(repo, EDIT, creating("b/new.txt"))
    preview = patches.preview()
    write_files(repo, {"new.txt": "mine\n"})
    with pytest.raises(OracleError, match="changed just now"):
        patches.apply(preview)
    (repo / "new.txt").unlink()
    patches.apply(preview)
    write_files(repo, {"new.txt": "mine\n"})
    before = snapshot(repo)
    with pytest.raises(OracleError, match=r"later edits to new\.txt"):
        patches.undo()
    assert snapshot(repo) == before


def test_a_patch_can_be_applied_again_after_git_took_it_back(repo):
    patches = patches_of(repo, EDIT)
    patches.apply(patches.preview())
    git(repo, "restore", ".")
    patches.apply(patches.preview())
    assert "sum(items, 0)" in (repo / "src/app.py").read_text()


def test_a_full_disk_midway_leaves_everything_as_it_was(repo, monkeypatch):
    patches = patches_of(repo, EDIT, creating("b/new/last.txt"))
    before, write = snapshot(repo), journal.write_atomically

    def write_until_full(path, *arguments):
        if path.name == "last.txt":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, *arguments)

    monkeypatch.setattr(journal, "write_atomically", write_until_full)
    with pytest.raises(OSError, match="No space"):
        patches.apply(patches.preview())
    assert snapshot(repo) == before
    with pytest.raises(OracleError, match="Nothing from this answer"):
        patches.undo()


def test_a_new_file_gets_the_users_umask(repo):
    cli("apply", answered_job(repo, fenced(creating("notes.txt"))).id, umask=0o027)
    assert (repo / "notes.txt").stat().st_mode & 0o777 == 0o640
