"""What stays out for what it is, where it lies or who made it."""

import gzip
import json
import os
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.pack.file_kinds import DATA, OPAQUE
from oracle_tui.pack.ignore_rules import GENERATED
from oracle_tui.pack.inventory import ANOTHER_CHECKOUT
from oracle_tui.pack.manifest import SECRET
from oracle_tui.pack.screening import NOT_CHOSEN, UNCOMPARED
from tests.support.repos import git, make_repo, write_files

START = {"README.md", "src/app.py"}


def can_read_any_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "locked").mkdir(0)
        return os.access(f"{folder}/locked", os.R_OK)


def commit(repo, files):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")


@pytest.mark.parametrize("everything", [".", "*", "**/*"])
def test_a_folder_that_is_no_project_is_never_packed_whole(home, pack, everything):
    files = {"tax/notes.txt": "Mine\n", "plot.py": "x = 1\n", "requirements.txt": "numpy\n"}
    write_files(home / "Documents", files)
    for folder in (home / "Documents", home / "Documents/tax"):
        with pytest.raises(OracleError, match="no version control"):
            pack(folder, everything)
    assert pack(home / "Documents", "plot.py").files == {"plot.py"}


@pytest.mark.parametrize("mark", ["go.mod", "Shop.csproj", ".hg/requires"])
def test_a_manifest_or_version_control_makes_a_project_of_all_below_it(tmp_path, pack, mark):
    write_files(tmp_path / "plain", {mark: "x\n", "api/main.go": "package main\n"})
    assert pack(tmp_path / "plain/api").files == {"main.go"}


def test_of_untracked_files_only_source_and_prose_go(repo, pack):
    people = [{"id": n, "name": f"Pat {n}"} for n in range(8)]
    data = {
        "one-row.csv": "name,card\n",
        "table.txt": "".join(f"{n};Pat;Leeds\n" for n in range(8)),
        "table.md": "".join(f"| {n} | Pat |\n" for n in range(40)),
        "people.json": json.dumps({"page": 1, "results": people}),
        "people.yaml": "".join(f"- mail: pat{n}@example.com\n" for n in range(8)),
        "copy.sql": "COPY users (id) FROM stdin;\n1\n",
        "rows.sql": "INSERT INTO users VALUES " + ",".join(f"({n},'Pat')" for n in range(30)),
        "server": "2026-01-02 10:11:12 GET /\n" * 8,
        "photo.jpg": b"\xff\xd8\0",
        "core": b"\x7fELF\0",
        "export.unheardof": "Pat\n",
        "huge.js": "1\n" * 600_000,
    }
    written = {
        "new.zig": "const a = 1;\n",
        "notes.md": "# Notes\n\n| a | b |\n|---|---|\n",
        "todo.txt": "Buy milk, eggs, and tea.\n" * 8,
        "tsconfig.json": json.dumps({"compilerOptions": {"strict": True}}, indent=2),
        "0002_add.sql": "ALTER TABLE a ADD b int;\nINSERT INTO a VALUES (1, 2);\n",
        "Dockerfile.dev": "FROM scratch\n",
        "bin/deploy": "#!/bin/sh\n",
        "parser.unheardof": "sum:\n    term '+' term\n",
        "second.own": "a\n",
    }
    commit(repo, {"first.own": "a\n", "tracked.csv": "a,b\n"})
    write_files(repo, data | written)
    packed = pack(repo)
    assert packed.files == START | {"first.own", "tracked.csv", *written}
    assert packed.left_out == packed.changes_left_out == dict.fromkeys(data, DATA)
    assert pack(repo, ".", *data).files > set(data)


def test_what_no_scan_can_read_stays_out_even_when_tracked(repo, pack):
    opaque = {
        "backup.ZIP": b"x",
        "plan.docx": b"x",
        "renamed.txt": b"PK\x03\x04x",
        "dump.sql": gzip.compress(b"rows"),
        "store": b"SQLite format 3\0",
        "scan": b"%PDF-1.7",
    }
    commit(repo, opaque | {"logo.png": b"\x89PNG\0"})
    assert pack(repo).left_out == dict.fromkeys(opaque, OPAQUE)
    assert pack(repo, "plan.docx").files == {"plan.docx"}


@pytest.mark.parametrize("is_repository", [True, False])
def test_the_ignore_rules_of_enclosing_folders_count(tmp_path, pack, is_repository):
    rules = "\ufeffa*.py\r\n!also.py\r\n/api/b.py\n/c.py\n**/api/*/d.py\nown/\n"
    outer = make_repo(tmp_path / "outer", {".gitignore": rules})
    kept = {"also.py", "c.py", "d.py", "sub/b.py"}
    ignored = {"a.py", "b.py", "sub/d.py", "sub/own/e.py"}
    if is_repository:
        make_repo(outer / "api", {})
    write_files(outer / "api", dict.fromkeys(kept | ignored, "x = 1\n"))
    assert pack(outer / "api").files == kept
    assert pack(outer, "api").files == {f"api/{name}" for name in kept}


def test_a_rule_that_hides_a_whole_repository_hides_nothing_inside_it(tmp_path, pack):
    write_files(tmp_path / "all", {".gitignore": "*\nnotes.md\n", "plain/setup.py": ""})
    inner = make_repo(tmp_path / "all/inner", {})
    write_files(inner, {"new.py": "", "notes.md": ""})
    assert pack(inner).files == {"new.py"}
    with pytest.raises(OracleError, match="nothing to pack"):
        pack(tmp_path / "all/plain")


def test_other_checkouts_of_the_repository_stay_out_unless_named(repo, pack):
    for name in ("task", "lost"):
        git(repo, "worktree", "add", "-q", f"trees/{name}", "-b", name)
    shutil.rmtree(repo / ".git/worktrees/lost")
    git(repo, "clone", "-q", ".", "trees/clone")
    commit(repo / "trees/clone", {"more.py": ""})
    packed = pack(repo)
    assert packed.files == START and packed.diff == "" and not packed.changes_left_out
    assert set(packed.left_out.values()) == {ANOTHER_CHECKOUT} and len(packed.left_out) == 3
    assert pack(repo, "trees/task/src").files == {"trees/task/src/app.py"}


def test_a_folders_name_alone_drops_no_source(repo, pack):
    commit(repo, {"build/make.py": "", "cli/Cargo.toml": ""})
    source = {"pkg/secrets/store.go", "pkg/target/a.go", "build/new.py", "coverage/__init__.py"}
    made = {"cli/target/a.rs", "env39/pyvenv.cfg", "env39/lib/a.py", "dist/a.js"}
    write_files(repo, dict.fromkeys({*source, *made, "pkg/secrets/prod.yaml"}, "x\n"))
    packed = pack(repo)
    assert packed.files == START | source | {"build/make.py", "cli/Cargo.toml"}
    generated = dict.fromkeys(["cli/target/", "env39/", "dist/"], GENERATED)
    assert packed.changes_left_out == generated | {"pkg/secrets/prod.yaml": SECRET}


def test_changes_outside_the_chosen_paths_are_reported_but_not_sent(repo, pack):
    write_files(repo, {"README.md": "private words\n"})
    packed = pack(repo, "src")
    assert packed.changes_left_out == {"README.md": NOT_CHOSEN}
    assert "README.md" not in packed.readme


@pytest.mark.skipif(can_read_any_folder(), reason="root can read every folder")
def test_an_unreadable_folder_is_reported(repo, pack):
    (repo / "locked").mkdir(0)
    (repo / "src").chmod(0)
    packed = pack(repo)
    (repo / "src").chmod(0o700)
    assert packed.left_out["locked/"] == packed.left_out["src/"] == "not readable"
    assert packed.diff == ""


def notebook(source, output):
    return json.dumps({"cells": [{"cell_type": "code", "source": [source], "outputs": [output]}]})


def pointer(content):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(content).hexdigest()}\n"


@pytest.mark.parametrize(
    ("clean", "content", "edited", "is_sure"),
    [
        ("sed /drop/d", "keep\ndrop\n", "keep it\ndrop\n", True),
        ("sed s/output-1//", notebook("a", "output-1"), notebook("b", "output-1"), True),
        (f"cat >/dev/null; printf '{pointer(b'big')}'", "big", "bog", True),
        ("tr a-z n-za-m", "hidden\n", "hidden too\n", False),
    ],
    ids=["stripping", "notebook", "lfs", "cipher"],
)
def test_a_repositorys_own_filter_makes_no_false_change(
    repo, pack, clean, content, edited, is_sure
):
    git(repo, "config", "filter.own.clean", clean)
    commit(repo, {".gitattributes": "a.txt filter=own\n", "a.txt": content})
    os.utime(repo / "a.txt", (1, 1))
    packed = pack(repo)
    assert (packed.diff, packed.manifest.changed) == ("", [])
    assert packed.changes_left_out == ({} if is_sure else {"a.txt": UNCOMPARED})
    write_files(repo, {"a.txt": edited})
    assert pack(repo).manifest.changed == ["a.txt"]


def test_a_copy_of_a_secret_file_stays_out(repo, pack):
    copies = [".env copy", ".env 2", "id_rsa copy 2", "credentials (1).json", ".netrc.bak.1"]
    copies += ["secrets - Copy.yaml", ".npmrc_old", ".pgpass (Pat's conflicted copy 2026-01-02)"]
    others = ["notes copy.md", "(shop)/env 2.py", ".env copy.example"]
    commit(repo, dict.fromkeys(copies + others, "a = 1\n"))
    assert pack(repo).left_out == dict.fromkeys(copies, SECRET)


def test_untracked_records_stay_out_in_any_notation(repo, pack):
    def repeated(record):
        return "".join(record.replace("#", str(number)) for number in range(25))

    person = {"name": "Pat", "town": "Leeds", "born": 1980}
    data = {
        "by-id.json": json.dumps({f"u{number}": person for number in range(25)}),
        "lines.txt": f"{json.dumps(person)}\n" * 25,
        "list.yaml": repeated("- name: Pat #\n  town: Leeds\n  born: 19#\n"),
        "list.toml": repeated('[[p]]\nname = "Pat"\ntown = "Leeds"\nborn = 19#\n'),
        "elements.xml": repeated("<p><name>Pat</name><town>Leeds</town><born>#</born></p>\n"),
        "attributes.xml": repeated('<p name="Pat" town="Leeds" born="#"/>\n'),
    }
    written = {
        "en.json": json.dumps({f"label{number}": "Text" for number in range(25)}),
        "strings.xml": repeated('<string name="label#">Text</string>\n'),
        "ci.yml": "steps:\n" + repeated("  - name: Step #\n    run: make #\n"),
    }
    write_files(repo, data | written)
    assert pack(repo).left_out == dict.fromkeys(data, DATA)
