from pathlib import Path
from tempfile import TemporaryFile

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.pack.diff import write_diff
from oracle_tui.pack.plan import plan_pack
from tests.support.fake_keys import github_token, private_key
from tests.support.repos import git, make_repo, write_files


def commit(repo, files, message="More"):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", message)


def test_the_diff_turns_the_merge_base_into_the_working_tree(repo, tmp_path, pack):
    commit(repo, {"gone.txt": "gone\n", "moved.txt": "one\ntwo\nthree\n"})
    base = git(repo, "rev-parse", "HEAD").strip()
    git(repo, "clone", "-q", ".", tmp_path / "copy")
    commit(repo, {"later-on-main.txt": "later\n"})
    git(repo, "switch", "-qc", "feature", base)
    commit(repo, {"committed.txt": "c\n"}, "Work on the feature")
    write_files(repo, {"README.md": "staged\n", "src/app.py": "unstaged", "new.txt": "new\n"})
    git(repo, "add", "README.md")
    (repo / "gone.txt").unlink()
    (repo / "moved.txt").rename(repo / "src/moved.txt")
    index = (repo / ".git/index").read_bytes()
    packed = pack(repo)
    (tmp_path / "changes.diff").write_text(packed.diff)
    git(tmp_path / "copy", "apply", "--index", tmp_path / "changes.diff")
    assert set(git(tmp_path / "copy", "ls-files").split()) == packed.files
    assert all((tmp_path / "copy" / p).read_bytes() == packed.members[p] for p in packed.files)
    assert "rename to src/moved.txt" in packed.diff
    for fact in ("Branch: feature", base, "M  README.md", "?? new.txt", "Work on the feature"):
        assert fact in packed.readme
    assert (repo / ".git/index").read_bytes() == index
    assert pack(repo, "src/app.py", "gone.txt").manifest.changed == ["gone.txt", "src/app.py"]
    assert "committed.txt" not in pack(repo, base="HEAD").diff


def test_a_trunk_shows_only_pending_changes_unless_a_base_is_named(repo, pack):
    commit(repo, {"second.txt": "2\n"})
    (repo / "README.md").touch()
    assert (pack(repo).diff, pack(repo).manifest.changed) == ("", [])
    assert pack(repo, base="HEAD~1").manifest.changed == ["second.txt"]
    for base in ("nowhere", "--output=x", "HEAD..HEAD~1", "HEAD~9", "@{upstream}"):
        with pytest.raises(OracleError) as refusal:
            pack(repo, base=base)
        assert refusal.value.code == "invalid_base"


def test_no_commits_yet(tmp_path, pack):
    write_files(tmp_path / "new", {"staged.txt": "s\n", "loose.txt": "l\n", "logo.png": b"\0\1"})
    git(tmp_path / "new", "init", "-q")
    git(tmp_path / "new", "add", "staged.txt", "logo.png")
    packed = pack(tmp_path / "new")
    assert packed.manifest.changed == ["logo.png", "loose.txt", "staged.txt"]
    assert "Binary files /dev/null and b/logo.png differ" in packed.diff
    assert "no commits yet" in packed.readme


def test_copies_of_new_files_do_not_fill_the_pack(repo, pack, monkeypatch):
    monkeypatch.setattr("oracle_tui.pack.diff.NEW_FILES_SHOWN", 10)
    write_files(repo, {"a.txt": "first\n", "b.txt": "second\n", "src/app.py": "edited at length\n"})
    diff = pack(repo).diff
    assert "+first" in diff and "b/b.txt differ" in diff and "+edited at length" in diff


def test_a_partial_clone_is_packed_without_fetching(repo, tmp_path):
    names = [f"notes/{number:02}.txt" for number in range(20)]
    commit(repo, {".env": "A=1\n", **{name: f"old {name}\n" for name in names}})
    git(repo, "mv", "src/app.py", "src/main.py")
    write_files(repo, {"src/main.py": "def total(items):\n    return sum(items)\n# moved\n"})
    commit(repo, {".env": "A=2\n", **dict.fromkeys(names, "new\n")})
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.as_uri(), "clone")
    clone = tmp_path / "clone"
    git(clone, "config", "protocol.file.allow", "always")
    objects = git(clone, "count-objects", "-v")
    plan, open_files = plan_pack(clone, ["."], base="HEAD~1"), []
    with TemporaryFile() as diff:
        write_diff(plan, diff, lambda _: open_files.append(len(list(Path("/dev/fd").iterdir()))))
    assert plan.changed == [*names, "src/app.py", "src/main.py"]
    assert git(clone, "count-objects", "-v") == objects
    assert max(open_files) - min(open_files) < len(names)


def test_a_shallow_clone_says_that_it_is_one(repo, tmp_path, pack):
    commit(repo, {"second.txt": "2\n"})
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "clone")
    assert "shallow" in pack(tmp_path / "clone").readme
    assert "shallow" not in pack(repo).readme


def test_an_unfinished_merge(repo, pack):
    git(repo, "switch", "-qc", "other")
    commit(repo, {"README.md": "theirs\n"})
    git(repo, "switch", "-q", "main")
    commit(repo, {"README.md": "ours\n"})
    with pytest.raises(Exception, match="exit status 1"):
        git(repo, "merge", "other")
    packed = pack(repo)
    assert "UU README.md" in packed.readme
    assert "+<<<<<<< HEAD\n ours\n" in packed.diff


def test_line_endings_that_git_converts_are_no_change(repo, pack):
    commit(repo, {".gitattributes": "*.bat eol=crlf\n", "run.bat": "one\ntwo\n"})
    write_files(repo, {"run.bat": "one\r\nthree\r\n"})
    assert " one\r\n-two\r\n+three\r\n" in pack(repo).diff


def test_keys_in_files_deleted_lines_commits_and_remotes_never_show(repo, pack):
    old, new, in_message, in_remote = map(github_token, range(4))
    key, rotated = private_key(), private_key()
    rotated[12] = private_key(1)[12]
    files = {"a.py": f"OLD = '{old}'\n", "key.txt": "\n".join(key) + "\n"}
    commit(repo, files, f"Use {in_message}")
    git(repo, "remote", "add", "origin", f"https://me:{in_remote}@example.com/shop.git")
    write_files(repo, {"a.py": "", "b.py": f"\nNEW = '{new}'\n", "key.txt": "\n".join(rotated)})
    packed = pack(repo)
    assert not any(map(packed.holds, [old, new, in_message, in_remote, *key[1:-1], rotated[12]]))
    assert "-OLD = '[REDACTED:github-token]'" in packed.diff
    found = {(entry.path, entry.line, entry.kind) for entry in packed.manifest.redacted}
    deleted_line = packed.diff.splitlines().index("-OLD = '[REDACTED:github-token]'") + 1
    assert found > {
        ("b.py", 2, "github-token"),
        ("key.txt", 2, "private-key"),
        (".oracle/changes.diff", deleted_line, "github-token"),
    }


@pytest.mark.parametrize("by_git", [True, False])
@pytest.mark.parametrize("names", [(".env", "settings.txt"), ("settings.txt", ".env")])
def test_a_renamed_secret_stays_secret(repo, pack, names, by_git):
    commit(repo, {names[0]: "private words\n"})
    if by_git:
        git(repo, "mv", *names)
    else:
        (repo / names[0]).rename(repo / names[1])
    packed = pack(repo)
    assert not packed.holds("private words")
    assert set(packed.left_out) == set(names)


def test_a_file_taken_out_of_git_and_ignored_is_not_in_the_diff(repo, pack):
    commit(repo, {"local.yml": "private words\n"})
    git(repo, "rm", "-q", "--cached", "local.yml")
    write_files(repo, {".gitignore": "local.yml\n"})
    assert not pack(repo).holds("private words")


def test_git_config_runs_nothing_and_changes_nothing(repo, tmp_path, pack, monkeypatch):
    commit(repo, {".gitattributes": "* diff=odd filter=odd\n"})
    write_files(repo, {"README.md": "# Shoe\n"})
    expected = pack(repo)
    program = f"touch {tmp_path}/ran; cat"
    programs = ("diff.external", "diff.odd.textconv", "filter.odd.clean", "core.fsmonitor")
    switches = ("diff.noprefix", "log.showSignature", "filter.odd.required", "status.branch")
    settings = dict.fromkeys(programs, program) | dict.fromkeys(switches, "true")
    for name, value in (settings | {"color.ui": "always", "core.worktree": tmp_path}).items():
        git(repo, "config", name, value)
    other = make_repo(tmp_path / "other", {"x": ""})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert pack(repo) == expected
    assert not (tmp_path / "ran").exists()
