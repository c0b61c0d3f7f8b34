import os
import sys
import tarfile

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.pack.manifest import ALWAYS_PACKED, SECRET
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.scope import relative_path
from tests.support.repos import git, make_repo, write_files

START = {"README.md", "src/app.py"}


def test_git_decides_and_bulk_rules_spare_tracked_files(repo, pack):
    write_files(repo, {".gitignore": "*.log\nvendor/\n", "build/make.sh": "make\n"})
    git(repo, "add", "-A")
    untracked = ("new.py", "run.log", "vendor/a.c", "web/node_modules/a.js", "dist/a", "src/dist/a")
    write_files(repo, dict.fromkeys(untracked, "x\n"))
    packed = pack(repo)
    assert packed.files == START | {".gitignore", "build/make.sh", "new.py", "src/dist/a"}
    assert packed.left_out["run.log"] == packed.left_out["vendor/"] == "ignored by git"
    assert packed.left_out["dist/"] == packed.left_out["web/node_modules/"] == "generated or bulky"
    assert "vendor/ (ignored by git)" in packed.readme


def test_a_named_file_is_packed_even_if_ignored_but_a_named_folder_admits_none(repo, pack):
    names = ("src/a.log", "src/b.log", "dist/main.js", "dist/c.log")
    write_files(repo, {".gitignore": "*.log\n", **dict.fromkeys(names, "x\n")})
    packed = pack(repo, "src", str(repo / "src/a.log"), "./dist/")
    assert packed.files == {"src/app.py", "src/a.log", "dist/main.js"}
    assert set(packed.left_out) == {"src/b.log", "dist/c.log"}


def test_gitignore_counts_outside_git_and_nested_repositories_decide_for_themselves(tmp_path, pack):
    folder = tmp_path / "plain"
    write_files(folder, {".gitignore": "*.log\n", "setup.py": "a\n", "a.log": "", "venv/x": ""})
    inner = make_repo(folder / "inner", {"b.py": "b\n", ".gitignore": "private\n"})
    write_files(inner, {"private": "p\n", "b.py": "edited\n"})
    packed = pack(folder)
    assert packed.files == {".gitignore", "setup.py", "inner/b.py", "inner/.gitignore"}
    assert "--- a/inner/b.py" in packed.diff
    assert not (folder / ".git").exists()


def test_submodules_and_worktrees(repo, tmp_path, pack):
    library = make_repo(tmp_path / "library", {"lib.py": "one\n", ".env": "A=1\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "deps/lib")
    git(repo, "commit", "-qm", "Add the library")
    write_files(repo, {"deps/lib/lib.py": "two\n"})
    git(repo / "deps/lib", "commit", "-qam", "Move on")
    packed = pack(repo, "deps/lib")
    assert packed.files == {"deps/lib/lib.py"}
    assert "-one\n+two\n" in packed.diff
    git(repo, "worktree", "add", "-q", tmp_path / "other", "-b", "other")
    packed = pack(tmp_path / "other")
    assert packed.files == START | {".gitmodules"}
    assert packed.left_out == {"deps/lib/": "repository not checked out or not readable"}


def test_secret_names_stay_out_when_tracked_or_named_until_a_person_allows_one(repo, pack):
    secrets = (".env", ".ENV.local", "Secrets/db.txt", "a/ID_RSA", "tls.PEM", ".envrc", ".env.bak")
    secrets += (".ouroboros/config.json", "main.tfstate.backup", "prod.env", "id_rsa_work")
    secrets += ("cookies.txt", "chatgpt.com_cookies.json", "e2e/.auth/user.json", "site.har")
    write_files(repo, dict.fromkeys(secrets, "private words\n") | {".env.example": "A=\n"})
    git(repo, "add", "-A")
    packed = pack(repo, ".", *secrets)
    assert packed.files == START | {".env.example"}
    assert packed.left_out == dict.fromkeys(secrets, SECRET)
    assert not packed.holds("private words")
    git(repo, "rm", "-q", "--cached", ".envrc")
    write_files(repo, {".gitignore": ".envrc\n"})
    assert pack(repo, allow_secrets=[".envrc"]).files & set(secrets) == {".envrc"}


def test_files_that_git_stores_encrypted_stay_out(repo, pack):
    attributes = "*.txt filter=git-crypt\nprod.yml filter=git-crypt-prod\n*.md filter=lfs\n"
    write_files(repo, {".gitattributes": attributes, "vault.txt": "clear\n", "prod.yml": "clear\n"})
    git(repo, "add", "-A")
    write_files(repo, {"new.txt": "clear\n"})
    assert pack(repo).left_out == dict.fromkeys(["new.txt", "prod.yml", "vault.txt"], SECRET)


def test_links_are_stored_and_never_followed(repo, tmp_path, pack):
    write_files(tmp_path, {"outside/app.py": "private words\n"})
    (repo / "src").rename(repo / "old")
    (repo / "src").symlink_to(tmp_path / "outside")
    (repo / "link").symlink_to(tmp_path / "outside/app.py")
    packed = pack(repo, output="pack.tar.gz")
    assert not packed.holds("private words")
    with tarfile.open(tmp_path / "pack.tar.gz") as tar:
        assert {member.name for member in tar if member.issym()} == {"link", "src"}


def test_odd_names_and_odd_files(repo, pack):
    names = ["new\nline", 'say "hi"', "back\\slash", "-dash", "grüße 文.txt", ":(glob)*", "d" * 200]
    write_files(repo, {name: f"{len(name)} letters\n" for name in names})
    write_files(repo, {".oracle/README.md": "Ours", ".oracle/a": ""})
    os.mkfifo(repo / "pipe")
    packed = pack(repo, ".", "pipe", ".git/config")
    assert packed.files == {*START, *names, ".oracle/a"} <= set(packed.members)
    assert set(packed.left_out) == {"pipe", ".git/config", ".oracle/README.md"}
    assert packed.diff.count("new file mode") == len(names) + 1
    assert packed.readme.startswith("# shop")


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_a_name_that_is_not_utf8_is_left_out(repo, pack):
    write_files(repo, {os.fsdecode(b"caf\xe9"): "x"})
    assert set(pack(repo, ".").left_out) == {"caf�"}


def test_active_work_and_memory_ride_along_unless_ignored(repo, pack):
    goal, work, memory = ALWAYS_PACKED
    write_files(repo, dict.fromkeys([*ALWAYS_PACKED, ".ouroboros/other.md"], "text\n"))
    assert pack(repo, "src").files == {"src/app.py", goal, work, memory}
    write_files(repo, {work: "\ufeff---\r\nStatus: Done\r\n---\r\n"})
    assert pack(repo, "src").files == {"src/app.py", memory}
    write_files(repo, {".gitignore": ".ouroboros/\n", work: "text\n"})
    assert pack(repo, "src").files == {"src/app.py"}


def test_own_folders_and_output_inside_the_project_change_nothing(repo, pack, monkeypatch):
    monkeypatch.setenv("PI_ORACLE_STATE_DIR", str(repo / "state"))
    first = pack(repo, output="shop/out.zip")
    write_files(repo, {"state/profile/Cookies": "private words"})
    assert pack(repo, ".", output="shop/out.zip") == first
    assert not pack(repo, "src", "state/profile/Cookies").holds("private words")


@pytest.mark.parametrize(
    ("paths", "code"),
    [
        ([], "archive_input_required"),
        ([" "], "archive_input_blank"),
        (["src/*.rs"], "archive_input_missing"),
        (["../elsewhere"], "archive_input_outside_project"),
        (["escape/hosts"], "archive_input_symlink_escape"),
        ([".env"], "archive_empty"),
    ],
)
def test_bad_paths(repo, tmp_path, paths, code):
    (repo / "escape").symlink_to(tmp_path)
    write_files(repo, {".env": "A=1\n"})
    with pytest.raises(OracleError) as refusal:
        plan_pack(repo, paths)
    assert refusal.value.code == code


def test_home_and_its_ancestors_are_refused(home):
    for folder in (home, home.parent):
        with pytest.raises(OracleError, match="home folder"):
            plan_pack(folder, ["."])


def test_an_old_git_is_named_as_the_cause(repo, tmp_path, monkeypatch):
    old_git = tmp_path / "git"
    old_git.write_text('#!/bin/sh\n[ "$1" = version ] || exit 129\necho git version 2.25.1\n')
    old_git.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OracleError, match=r"git 2\.31 or later, and this is git version 2\.25"):
        plan_pack(repo, ["."])


def test_a_copy_of_the_history_stays_out(repo, pack):
    git(repo, "clone", "-q", "--bare", ".", "backup.git")
    packed = pack(repo)
    assert packed.files == START and packed.left_out == {"backup.git/": "git's own data"}
    with pytest.raises(OracleError, match="git's own data"):
        pack(repo / "backup.git")


@pytest.mark.parametrize("config", ['{"features": {"oracle": false}}', '{"features": '])
def test_a_package_whose_config_forbids_uploads_or_is_broken_stays_out(repo, pack, config):
    private = ("apps/bank/kept.py", "apps/bank/old/gone.py", "apps/bank/run.log")
    write_files(repo, {".gitignore": "*.log\n.pi/\n", **dict.fromkeys(private, "private words\n")})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add the bank")
    (repo / private[1]).unlink()
    write_files(repo / "apps/bank", {".pi/extensions/oracle.json": config})
    write_files(repo / "src", {".pi/extensions/oracle.json": "{}"})
    packed = pack(repo, ".", *private)
    assert packed.files == START | {".gitignore"}
    assert "oracle.json" in packed.left_out["apps/bank/"]
    assert not any(map(packed.holds, ["private words", *private]))


def test_a_sparse_checkout_says_what_it_lacks(repo, pack):
    git(repo, "sparse-checkout", "set", "docs")
    assert pack(repo, "README.md", "src").left_out == {"src/app.py": "not on disk or not readable"}


def test_a_disk_that_ignores_letter_case(repo, pack, monkeypatch):
    lexists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda p: lexists(str(p).replace("/SRC", "/src")))
    assert pack(repo, "SRC", "README.md").files == START


def test_a_mac_finds_a_name_whose_accents_are_apart(repo, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert relative_path(repo, "Cafe\u0301/menu") == "Caf\u00e9/menu"


def test_a_link_keeps_its_exact_target(repo, pack):
    (repo / "link").symlink_to("./src/")
    assert "\n+./src/\n" in pack(repo).diff
