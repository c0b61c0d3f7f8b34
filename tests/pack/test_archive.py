import errno
import os
import pty
import subprocess
import sys
from hashlib import sha256
from random import Random

import pytest

from oracle_tui import locations
from oracle_tui.cli import output
from oracle_tui.errors import OracleError
from oracle_tui.pack import earlier_scans
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.reading import CHUNK
from oracle_tui.pack.secret_check import scanner
from tests.support.cli import cli, cli_json
from tests.support.fake_keys import github_token
from tests.support.repos import git, write_files


def noise(kibibytes):
    return Random(kibibytes).randbytes(kibibytes * 1024)


@pytest.mark.parametrize("ending", ["tar.zst", "tar.gz", "ZIP"])
def test_the_same_tree_gives_the_same_private_archive(repo, tmp_path, pack, ending):
    write_files(repo, {"run.sh": "echo\n"})
    (repo / "link").symlink_to("run.sh")
    first = pack(repo, output=f"first.{ending}")
    os.utime(repo / "README.md", (0, 0))
    assert pack(repo, output=f"second.{ending}") == first
    archive = tmp_path / f"first.{ending}"
    assert sha256(archive.read_bytes()).hexdigest() == first.manifest.sha256
    assert archive.stat().st_mode & 0o777 == 0o600
    assert list(first.members)[:2] == [".oracle/README.md", ".oracle/changes.diff"]
    assert first.members["run.sh"] == b"echo\n"


def test_tar_unpacks_it(repo, tmp_path, pack):
    long_name = "/".join(["földer" * 10] * 4)
    write_files(repo, {"run.sh": "echo\n", long_name: "deep\n"})
    (repo / "run.sh").chmod(0o700)
    pack(repo, output="pack.tar.gz")
    subprocess.run(["tar", "xf", "pack.tar.gz"], cwd=tmp_path, check=True)
    assert os.access(tmp_path / "run.sh", os.X_OK)
    assert (tmp_path / long_name).read_text() == "deep\n"


def test_a_key_across_two_chunks_of_a_huge_file(repo, pack):
    lines = CHUNK // 16 - 1
    content = "fifteen letters\n" * lines + f"{github_token()}\n" + "fifteen letters\n" * lines
    write_files(repo, {"huge.log": content, ".gitignore": "*.log"})
    packed = pack(repo, "huge.log")
    expected = content.replace(github_token(), "[REDACTED:github-token]")
    assert sha256(packed.members["huge.log"]).digest() == sha256(expected.encode()).digest()
    assert [entry.line for entry in packed.manifest.redacted] == [lines + 1]
    assert packed.manifest.files[0].sha256 == sha256(content.encode()).hexdigest()


def test_build_folders_are_pruned_largest_first_and_only_from_the_whole_project(repo, pack):
    sizes = {"web/dist/a": 60, "api/out/b": 20, "src/build/c": 30, "docs/tmp/d": 5}
    write_files(repo, {path: noise(size) for path, size in sizes.items()})
    git(repo, "add", "-A")
    packed = pack(repo, limit=45 * 1024)
    assert [folder.relative_path for folder in packed.manifest.pruned] == ["web/dist", "api/out"]
    assert packed.manifest.bytes <= 45 * 1024 < packed.manifest.initial_bytes
    assert {"src/build/c", "docs/tmp/d"} < packed.files
    assert "web/dist/ (pruned to fit the size limit)" in packed.readme
    assert pack(repo, "web", limit=pack(repo, "web").manifest.bytes).files == {"web/dist/a"}
    with pytest.raises(OracleError, match=r"Biggest: web/ \(60 KiB\), src/ \(30 KiB\)") as refusal:
        pack(repo, "web", "src", limit=45 * 1024)
    assert refusal.value.code == "archive_too_large"


def test_a_failure_leaves_the_old_output_and_nothing_else(repo, tmp_path):
    write_files(tmp_path, {"out/pack.tar.zst": "old"})
    write_files(repo, {"new.txt": "new\n"})
    plan, output, calls = plan_pack(repo, ["."]), tmp_path / "out/pack.tar.zst", []
    write_pack(plan, tmp_path / "a.zip", limit=10**9, on_progress=lambda *call: calls.append(call))
    assert calls == sorted(calls) and calls[-1][0] == calls[-1][1] > 0
    for stop in calls:

        def fail(*call, stop=stop):
            if call == stop:
                raise OSError(errno.ENOSPC, "No space left on device")

        with pytest.raises(OSError, match="No space"):
            write_pack(plan, output, limit=10**9, on_progress=fail)
    (repo / "README.md").unlink()
    (repo / "README.md").symlink_to("src/app.py")
    with pytest.raises(OracleError, match=r"README\.md changed while"):
        write_pack(plan, output, limit=10**9)
    assert [(p.name, p.read_text()) for p in output.parent.iterdir()] == [(output.name, "old")]


def test_untracked_files_that_vanish_are_reported_and_the_rest_is_packed(repo, tmp_path):
    write_files(repo, {"a.tmp": "a\n", "b.tmp": "b\n", "new.py": "new\n"})
    plan = plan_pack(repo, ["."])
    for name in ("a.tmp", "b.tmp"):
        (repo / name).unlink()
    manifest = write_pack(plan, tmp_path / "a.zip", limit=10**9)
    assert [file.path for file in manifest.files] == ["README.md", "new.py", "src/app.py"]
    assert [entry.path for entry in manifest.left_out] == ["a.tmp", "b.tmp"]


def test_the_command(repo, tmp_path):
    write_files(repo, {"src/key.py": f"KEY = '{github_token()}'\n", "src/.env": "A=1\n"})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")
    output = tmp_path / "pack.zip"
    document = cli_json("pack", ".", "--output", output, cwd=repo / "src")
    assert document["files"] == ["src/app.py", "src/key.py"]
    assert document["bytes"] == output.stat().st_size
    assert document["leftOut"] == [{"path": "src/.env", "reason": "secret"}]
    assert document["redacted"] == [{"path": "src/key.py", "line": 1, "kind": "github-token"}]
    text = cli("pack", "--output", output, cwd=repo / "src").stdout
    assert "3 files" in text and "src/key.py:1  github-token" in text
    assert "Use .tar.zst" in cli("pack", "--output", "pack.rar", status=1).stderr
    assert "folder is missing" in cli("pack", "--output", "no/pack.zip", status=1).stderr


def test_the_bar_is_drawn_on_a_terminal_and_then_erased(monkeypatch):
    ours, theirs = pty.openpty()
    with os.fdopen(theirs, "w") as terminal, os.fdopen(ours, "rb", buffering=0) as screen:
        monkeypatch.setattr(sys, "stderr", terminal)
        monkeypatch.setattr(output, "QUIET_SECONDS", 0)
        with output.progress_bar() as on_progress:
            on_progress(512, 1024)
        shown = b""
        while not shown.endswith(b"KiB\r\x1b[K"):
            shown += screen.read(1000)
    assert "Packing ━━━━━━━━━━──────────  50% of 1 KiB" in shown.decode()


def test_an_unchanged_file_is_not_scanned_again_but_stays_redacted(repo, pack, monkeypatch):
    first, second = github_token(1), github_token(2)
    write_files(repo, {"a.py": f"KEY = '{first}'\n", "b.py": "KEY = None\n"})
    expected, scanned, find = pack(repo), [], scanner.find_secrets
    monkeypatch.setattr(scanner, "find_secrets", lambda *it: scanned.append(it[1]) or find(*it))
    assert pack(repo) == expected and not expected.holds(first) and scanned == []
    write_files(repo, {"b.py": f"KEY = '{second}'\n"})
    assert not pack(repo).holds(second) and "a.py" not in scanned
    [stored] = (locations.state_dir() / "scans").iterdir()
    assert first.encode() not in stored.read_bytes()
    stored.write_bytes(stored.read_bytes().replace(b"github", b"gitlab"))
    assert not pack(repo).holds("gitlab") and "a.py" in scanned
    scanned.clear()
    monkeypatch.setattr(earlier_scans, "VERSION", "next")
    assert not pack(repo).holds(first) and "a.py" in scanned
