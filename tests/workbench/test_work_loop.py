import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracle_tui.tools import registry
from oracle_tui.tools.declare import Tool
from oracle_tui.workbench.artifacts import save_artifact
from oracle_tui.workbench.discoveries import add_discovery, read_discoveries
from oracle_tui.workbench.folder import DISCOVERIES, GOAL, LARGEST_FILE, WORK
from oracle_tui.workbench.lifecycle import toggle
from oracle_tui.workbench.work import current_work_text, read_work
from tests.support.repos import git, write_files
from tests.support.workbench import PLAN, call, files_in

HAND_WRITTEN = """---
# my own note
Updated: 2 Jan 2027
Next: fix: the lock
STATUS: Active  # for now
owner: me
---
Stages
------
* [X] debug
* [ ] implement"""
CONFLICT = "<<<<<<< HEAD\nnext: mine\n=======\nnext: theirs\n>>>>>>> main\n"


def test_twelve_tools_stay_small(repo):
    tools = registry.declared(Tool, ["workbench"]).values()
    assert len(tools) == 12
    assert sum(len(json.dumps(tool.spec, separators=(",", ":"))) + 35 for tool in tools) < 5200


async def test_reading_creates_nothing(repo, bench):
    for name in (
        "oo_status",
        "oo_memory",
        "oo_config",
        "oo_acceptance_check",
        "oo_onboard_preflight",
    ):
        await call(repo, name)
    await call(repo, "oo_finish_work", outcome="done", summary="x", fails="no_current_work")
    assert not bench.root.exists()


async def test_unfinished_work_is_kept_and_finished_work_is_archived(repo, bench):
    await call(repo, "oo_start_work", **PLAN)
    await call(repo, "oo_note", text="Tests need Docker")
    await call(repo, "oo_config", action="create")
    artifact = save_artifact(bench, "explorer", "Find the lock", "It is in session.py")
    status = (await call(repo, "oo_status")).text
    assert "(active, complex, stages 0/2, criteria 0/2)" in status
    assert "Next: debug: Reproduce the double refresh" in status
    assert artifact in status

    for outcome in ("blocked", "abandoned"):
        before = files_in(bench.root)
        await call(repo, "oo_start_work", **PLAN | {"title": "Other"}, fails="work_in_progress")
        assert files_in(bench.root) == before
        assert PLAN["objective"] in current_work_text(bench)
        await call(repo, "oo_finish_work", outcome=outcome, summary="## Stages\n- [ ] no access")
    assert (len(read_work(bench).stages), current_work_text(bench)) == (2, "")
    assert "The next step was: debug: Reproduce" in bench.read(WORK)

    before = files_in(bench.root)
    started = await call(repo, "oo_start_work", **PLAN | {"title": "../Other\n# work"})
    archived = files_in(repo / started.details["archived"])
    assert set(archived) == {GOAL, WORK, artifact, "artifacts/index.md"}
    assert all(
        files_in(bench.root)[name] == before[name] for name in before.keys() - archived.keys()
    )
    assert archived.items() <= before.items()
    assert read_work(bench).title == "../Other # work"


@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_a_hand_written_file_is_understood_and_left_in_its_style(repo, bench, bom, ending):
    write_files(bench.root, {WORK: bom + HAND_WRITTEN.replace("\n", ending)})
    work = read_work(bench)
    assert (work.status, work.next, work.updated) == ("active", "fix: the lock", "2 Jan 2027")
    toggle(bench, WORK, work.stages[1])
    await call(repo, "oo_finish_work", outcome="done", summary="Fixed")
    kept = (
        HAND_WRITTEN.replace("2 Jan 2027", read_work(bench).updated)
        .replace("fix: the lock", '""')
        .replace("Active", "done")
        .replace("[ ]", "[x]")
    )
    saved = (bench.root / WORK).read_bytes().decode()
    assert saved.startswith(bom + f"{kept}\n\n## Outcome: done".replace("\n", ending))


@pytest.mark.parametrize(
    "top", ["", "---\nstatus: wip\n---\n", "---\nstatus: active\nStatus: done\n---\n"]
)
async def test_work_of_unclear_status_is_protected_and_can_be_finished(repo, bench, top):
    write_files(bench.root, {WORK: f"{top}My plan\n"})
    refusal = await call(repo, "oo_start_work", **PLAN, fails="work_in_progress")
    assert "set one of active, done" in refusal.text
    await call(repo, "oo_finish_work", outcome="abandoned", summary="Old")
    await call(repo, "oo_start_work", **PLAN)


async def test_acceptance_examines_the_work_and_only_warns(repo, bench):
    async def warnings():
        return "\n".join((await call(repo, "oo_acceptance_check")).details["warnings"])

    await call(repo, "oo_start_work", **PLAN)
    await call(repo, "oo_note", text="Tests need Docker")
    found = await warnings()
    for cause in ("2 of 2 success criteria", "2 of 2 stages", "no review", "No evidence", "D-1"):
        assert cause in found

    save_artifact(bench, "acceptance-reviewer", "Check", "ACCEPT")
    bench.update("memory/discoveries.md", lambda text: text.replace("open", "Rejected"))
    bench.update(GOAL, lambda text: text.replace("[ ]", "[x]"))
    bench.update(WORK, lambda text: text.replace("[ ]", "[x]") + "pytest passed; src/app.py:2\n")
    assert await warnings() == ""

    bench.update(WORK, lambda text: f"{text}See `src/gone.py:9`.\n")
    os.utime(bench.root / WORK, (1, 1))
    write_files(repo, {"src/app.py": "changed"})
    found = await warnings()
    assert "do not exist: src/gone.py" in found
    assert "after the evidence was recorded: src/app.py" in found
    finished = await call(repo, "oo_finish_work", outcome="done", summary="Ok", verification="ran")
    assert len(finished.details["warnings"]) == 1
    assert read_work(bench).status == "done"


async def test_preflight_sees_docs_and_how_stale_things_are(repo, bench, tmp_path):
    memory = "Code is in `src/app.py`, jobs in `src/jobs/`.\n"
    docs = {"docs/guide.md": "", "go.mod": "", "build/README.md": "", ".gitignore": "build\n"}
    write_files(repo, docs | {".ouroboros/memory/PROJECT.md": memory})
    for number in range(3):
        write_files(repo, {"src/app.py": str(number)})
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", f"Step {number}")
    clone = tmp_path / "clone"
    git(repo, "clone", "-q", ".", clone)
    git(clone, "reset", "-q", "--hard", "HEAD~")
    write_files(clone, {"new.py": ""})
    found = (await call(clone, "oo_onboard_preflight")).details
    assert found["candidateDocs"] == ["README.md", "go.mod", "docs/guide.md"]
    assert found["commitsSinceMemory"] == 1
    assert found["warnings"] == [
        "PROJECT.md names paths that are not at the project's root: src/jobs/.",
        "The checkout is 1 commit behind origin/main.",
        "Uncommitted changes in 1 file.",
    ]


async def test_preflight_works_outside_git_and_before_the_first_commit(tmp_path):
    write_files(tmp_path, {"readme.rst": "", ".ouroboros/memory/PROJECT.md": "Notes"})
    assert "not a git repository" in (await call(tmp_path, "oo_onboard_preflight")).text
    git(tmp_path, "init", "-q")
    text = (await call(tmp_path, "oo_onboard_preflight")).text
    assert "no commit yet" in text
    assert "- readme.rst" in text


@pytest.mark.parametrize("tool", ["oo_config", "oo_search"])
async def test_a_config_made_by_hand_becomes_private_and_ignored(repo, bench, tool):
    write_files(bench.root, {"config.json": "{}"})
    searching = {"query": "x", "fails": "search_key_missing"}
    await call(repo, tool, **searching if tool == "oo_search" else {})
    assert (bench.root / "config.json").stat().st_mode & 0o777 == 0o600
    assert "config.json" not in git(repo, "status", "--short", "-uall")


async def test_config_is_private_ignored_kept_and_redacted(repo, bench, monkeypatch):
    write_files(bench.root, {".gitignore": "scratch"})
    await call(repo, "oo_config", action="create")
    path = bench.root / "config.json"
    assert path.stat().st_mode & 0o777 == 0o600
    assert git(repo, "check-ignore", path, bench.root / "scratch").count("\n") == 2

    key = "k3" * 12
    monkeypatch.setenv("TAVILY_API_KEY", key)
    saved = f'\ufeff{{"EXA_API_KEY": "{key}",\r\n"visionmodel": "a/b", "other": "{key}"}}'.encode()
    path.write_bytes(saved)
    git(repo, "add", "-f", path)
    result = await call(repo, "oo_config", action="create")
    assert path.read_bytes() == saved
    assert key not in json.dumps(result.to_json())
    for part in ("a/b", "from config.json", "from $TAVILY_API_KEY", "Ignored: other", "Git tracks"):
        assert part in result.text
    path.write_text(f'{{"exaApiKey": "{key}",}}')
    assert key not in (await call(repo, "oo_config", fails="workbench_config_invalid")).text


@pytest.mark.parametrize(
    ("link", "target", "tool", "arguments"),
    [
        ("", "../outside", "oo_start_work", PLAN),
        ("memory", "../outside", "oo_note", {"text": "x"}),
        ("memory/discoveries.md", "../outside/new.md", "oo_note", {"text": "x"}),
        ("memory/discoveries.md", ".git/notes.md", "oo_note", {"text": "x"}),
        ("goal.md", "../outside/goal.md", "oo_status", {}),
        ("goal.md", "src/app.py", "oo_status", {}),
        ("config.json", "../outside/config.json", "oo_config", {"action": "create"}),
        (".gitignore", ".env", "oo_config", {"action": "create"}),
        ("config.json", "package.json", "oo_config", {}),
        ("memory/discoveries.md", ".ouroboros/memory/PROJECT.md", "oo_note", {"text": "x"}),
        ("proposals", "../outside", "oo_memory_apply", {"content": "x"}),
    ],
)
async def test_links_cannot_lead_out(repo, bench, link, target, tool, arguments):
    outside = repo.parent / "outside"
    write_files(outside, {"goal.md": "# Private"})
    (bench.root / link).parent.mkdir(parents=True, exist_ok=True)
    (bench.root / link).symlink_to(repo / target)
    await call(repo, tool, **arguments, fails="workbench_link_refused")
    assert files_in(outside) == {"goal.md": b"# Private"}


@pytest.mark.parametrize(
    "content", ["# Plan".encode("utf-16"), b"x" * (LARGEST_FILE + 1)], ids=["utf-16", "huge"]
)
async def test_a_file_that_cannot_be_read_is_named_and_kept(repo, bench, content):
    write_files(bench.root, {WORK: content})
    refusal = await call(repo, "oo_start_work", **PLAN, fails="workbench_file_invalid")
    assert ".ouroboros/work.md" in refusal.text
    assert (bench.root / WORK).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "text", "tool"),
    [
        (WORK, "---\n{}status: active\n---\n", "oo_finish_work"),
        (GOAL, "# Fix\n{}", "oo_status"),
        (DISCOVERIES, "## D-1\n{}", "oo_memory"),
    ],
)
async def test_a_merge_conflict_is_named_and_both_sides_are_kept(repo, bench, name, text, tool):
    write_files(bench.root, {name: text.format(CONFLICT)})
    arguments = {"outcome": "done", "summary": "Ok"} if tool == "oo_finish_work" else {}
    refusal = await call(repo, tool, **arguments, fails="workbench_file_invalid")
    assert f"{name} has a merge conflict at line 2" in refusal.text
    assert bench.read(name) == text.format(CONFLICT)


async def test_a_conflict_that_is_only_quoted_stops_nothing(repo, bench):
    await call(repo, "oo_start_work", **PLAN | {"objective": "<<<<<<< HEAD"})
    await call(repo, "oo_note", text=CONFLICT)
    bench.update(WORK, lambda text: f"{text}```\n{CONFLICT}```\n")
    assert "Warning" not in (await call(repo, "oo_status")).text


async def test_linked_work_can_be_read_in_the_archive(repo, bench):
    write_files(repo, {"plans/work.md": "---\nstatus: done\n---\n"})
    bench.root.mkdir()
    (bench.root / WORK).symlink_to("../plans/work.md")
    archived = (await call(repo, "oo_start_work", **PLAN)).details["archived"]
    assert (repo / archived / WORK).read_text() == "---\nstatus: done\n---\n"


def test_writers_at_once_lose_nothing(bench):
    with ThreadPoolExecutor(8) as pool:
        noted = list(pool.map(lambda n: add_discovery(bench, f"Fact {n}"), range(40)))
    assert {(e.id, e.text) for e in read_discoveries(bench)} == {(e.id, e.text) for e in noted}
    assert len({entry.id for entry in noted}) == 40


def test_an_editors_save_during_an_update_is_kept(bench):
    write_files(bench.root, {WORK: "one\n"})

    def shout(text):
        if "two" not in text:
            write_files(bench.root, {WORK: "one\ntwo\n"})
        return text.replace("one", "ONE")

    bench.update(WORK, shout)
    assert files_in(bench.root) == {WORK: b"ONE\ntwo\n"}
