"""The guard only reads these commands. What they would do is done here by the test's own code."""

import os
import shutil

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.guard import rescue
from oracle_tui.guard.judge import judge_command
from tests.support.cli import cli_json
from tests.support.pi import RpcPi
from tests.support.repos import git, make_repo, write_files
from tests.support.waiting import wait_for

WORK = {"src/app.py": "changed\n", "src/new.py": "new\n", "notes.txt": "mine\n", ".env": "A=1\n"}
SOURCE = ["src/app.py", "src/new.py"]
UNIGNORED = ["notes.txt", *SOURCE]


@pytest.fixture
def repo(tmp_path):
    committed = dict.fromkeys(["src/app.py", "src/clean.py", "src/old.py"], "committed\n")
    repo = make_repo(tmp_path / "shop", committed | {".gitignore": ".env\nnode_modules/\n"})
    write_files(repo, WORK | {"node_modules/left-pad/index.js": "x"})
    (repo / "src/old.py").unlink()
    return repo


def save(repo, command):
    return rescue.save_work(repo, command, judge_command(command, repo).discards)


def saved(repo, command):
    found = save(repo, command)
    return [os.path.relpath(path, repo) for path in found.files] if found else []


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("git reset --hard", UNIGNORED),
        ("cd src && git checkout -- ..", UNIGNORED),
        ("rtk git restore src/app.py", UNIGNORED),
        ("git stash && npm test && git stash drop", UNIGNORED),
        ("git switch -f main", UNIGNORED),
        ("git my-alias", UNIGNORED),
        ("git clean -fdx", [".env", *UNIGNORED]),
        ("rm -rf src", SOURCE),
        ("rm src/n*.py", ["src/new.py"]),
        ("find src -name '*.py' -delete", SOURCE),
        ("rsync -a --delete ../other/ src", SOURCE),
        ("git ls-files -o | xargs rm", [".env", *UNIGNORED]),
        ("cp .env.example .env", [".env"]),
        ("git show HEAD:src/app.py > src/app.py", ["src/app.py"]),
        ("python -c \"import shutil; shutil.rmtree('src')\"", SOURCE),
        ("rm -rf node_modules dist src/clean.py", []),
        ("git status; git diff > /tmp/d; git add -A; git commit -m x; git reset HEAD~", []),
        ("git checkout -b topic && npm install && pytest 2>&1 >/dev/null | tee new.log", []),
        ("ssh box 'git reset --hard; rm -rf src'", []),
    ],
)
def test_what_a_command_puts_at_risk_is_saved(repo, command, files):
    assert saved(repo, command) == files


def test_saving_leaves_the_repository_alone_and_keeps_only_what_was_lost(repo):
    before = contents(repo)
    harmless, harmful, late = (save(repo, f"git checkout {it}") for it in ("main", ".", ". &"))
    assert contents(repo) == before
    assert rescue.keep_what_was_lost(repo, harmless) is None
    assert len(rescue.keep_what_was_lost(repo, late).files) == 3
    write_files(repo, {"src/app.py": "committed\n"})
    assert rescue.keep_what_was_lost(repo, harmful).files == [str(repo / "src/app.py")]
    assert rescue.list_rescues(repo) == [harmful, late]


def test_a_deleted_folder_comes_back_whole(repo):
    write_files(repo, {os.fsdecode(b"src/caf\xe9 [1].sh"): "#!/bin/sh\n"})
    (repo / "src/new.py").chmod(0o755)
    (repo / "src/link").symlink_to("../notes.txt")
    before = contents(repo)
    save(repo, "rm -rf src")
    shutil.rmtree(repo / "src")
    [listed] = cli_json("rescue", cwd=repo)
    assert listed["command"] == "rm -rf src"
    cli_json("rescue", listed["id"][:4], cwd=repo)
    assert contents(repo) == before and (repo / "src/link").is_symlink()


def test_putting_back_can_be_undone(repo):
    before, found = contents(repo / "src"), save(repo, "git reset --hard")
    write_files(repo, {"src/app.py": "written since\n", "src/old.py": "committed\n"})
    since = contents(repo / "src")
    outcome = rescue.put_back(repo, found)
    assert contents(repo / "src") == before and len(outcome.restored) == 2
    assert rescue.put_back(repo, found).restored == []
    rescue.put_back(repo, rescue.find_rescue(repo, outcome.undo))
    assert contents(repo / "src") == since


def test_a_folder_in_a_files_place_stops_it_before_any_change(repo):
    found = save(repo, "git reset --hard")
    (repo / "src/new.py").unlink()
    write_files(repo, {"src/new.py/inner": "x", "notes.txt": "since\n"})
    with pytest.raises(OracleError, match=r"new\.py is in the way"):
        rescue.put_back(repo, found)
    assert (repo / "notes.txt").read_text() == "since\n"


def test_other_repositories_and_plain_folders_count(repo, tmp_path):
    inner = make_repo(repo / "libs/inner", {"a.py": "committed\n"})
    write_files(inner, {"a.py": "changed\n"})
    assert saved(repo, "rm -rf libs") == ["libs/inner/a.py"]
    assert saved(repo, "git -C libs/inner reset --hard") == ["libs/inner/a.py"]
    write_files(tmp_path / "plain", {"docs/a.md": "x", "docs/node_modules/b.js": "x"})
    assert saved(tmp_path / "plain", "rm -r docs") == ["docs/a.md"]
    assert saved(repo, "rm -r ../plain") == []


def test_size_and_age_are_bounded(repo, monkeypatch):
    monkeypatch.setattr(rescue, "MOST_BYTES", 20_000)
    monkeypatch.setattr(rescue, "MOST_BYTES_IN_ALL", 20_000)
    write_files(repo, {"src/data.csv": "x" * 20_000})
    first, old = save(repo, "rm -r src"), save(repo, "rm .env")
    assert first.left_out == [str(repo / "src/data.csv")] and len(first.files) == 2
    os.utime(rescue.rescues_folder(repo) / old.id, (0, 0))
    rescue.prune_rescues()
    assert rescue.list_rescues(repo) == [first]
    newer = [save(repo, command) for command in ("git reset --hard", "rm notes.txt")]
    rescue.prune_rescues()
    assert rescue.list_rescues(repo) == newer[::-1]


def test_pi_saves_the_work_before_its_agent_discards_it(model, repo):
    with RpcPi(repo) as pi:
        pi.call_tool(model, "bash", command="git restore src/app.py")
        assert (repo / "src/app.py").read_text() == "committed\n"
        wait_for(lambda: "Saved 1 uncommitted file" in str(pi.notices()))
    cli_json("rescue", "last", cwd=repo)
    assert git(repo, "diff", "--name-only").split() == ["src/app.py", "src/old.py"]


def test_an_ignored_folder_is_saved_if_it_is_small(repo):
    made = {f"site/{number}.html": "x" for number in range(201)}
    write_files(repo, made | {".git/info/exclude": "plans/\nsite/\n", "plans/q3/a.md": "Mine\n"})
    write_files(repo, {"plans/b.md": "Mine\n"})
    assert saved(repo, "rm -rf plans site node_modules") == ["plans/b.md", "plans/q3/a.md"]
    assert saved(repo, "rm -rf plans/q3") == ["plans/q3/a.md"]
    assert "plans/b.md" in saved(repo, "git clean -fdx")
