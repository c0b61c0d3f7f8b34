import asyncio

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oracle_tui.workbench import memory
from oracle_tui.workbench.discoveries import add_discovery, decide, read_discoveries
from oracle_tui.workbench.folder import (
    DISCOVERIES,
    MEMORY_BACKUP,
    MEMORY_CHANGES,
    PROJECT_MEMORY,
    Workbench,
)
from tests.support.repos import write_files
from tests.support.workbench import call, files_in

OLD = "# Shop\n\nRun make.\n\n## Layout\n\nOne package.\n\n## Traps\n\nNone.\n"
NEW = OLD.replace("Run make.", "Run make in Docker.")
CHANGE = {
    "content": NEW,
    "changelog": "Mention Docker",
    "decisions": [{"id": "d1", "decision": "accepted"}],
}
PIECES = ["word", "\n", "\r", "## D-9", "```", "<!--", "-->", "- Status: accepted", "---", "> "]


@pytest.fixture
def remembering(bench):
    write_files(bench.root, {PROJECT_MEMORY: OLD.replace("\n", "\r\n")})
    add_discovery(bench, "Tests need Docker", "make test")
    return files_in(bench.root / "memory")


def answering(answer, shown=None):
    async def confirm(title, message):
        if shown is not None:
            shown.append(message)
        return answer

    return confirm


async def test_a_pruned_ledger_reuses_no_id_and_loses_no_evidence(repo, bench, remembering):
    await call(repo, "oo_memory_apply", **CHANGE, confirm=answering(True))
    write_files(bench.root, {DISCOVERIES: "# Discoveries\n\n- CI is slow on Mondays\n"})
    noted = [add_discovery(bench, "Use pnpm", proof).id for proof in ("", "ci.yml:3", "ci.yml:3")]
    assert noted == ["D-2", "D-3", "D-3"]
    assert "CI is slow on Mondays" in (await call(repo, "oo_memory", action="audit")).text


async def test_a_proposal_outlives_the_discovery_that_it_decides(repo, bench, remembering):
    await call(repo, "oo_memory_apply", **CHANGE)
    write_files(bench.root, {DISCOVERIES: ""})
    memory.approve(bench, memory.review(bench, *memory.waiting_proposals(bench)))
    assert (bench.read(PROJECT_MEMORY), memory.waiting_proposals(bench)) == (NEW, [])


async def test_approval_writes_memory_backup_log_and_decisions(repo, bench, remembering):
    shown = []
    result = await call(repo, "oo_memory_apply", **CHANGE, confirm=answering(True, shown))
    assert result.details["status"] == "applied"
    assert "-Run make.\n+Run make in Docker." in shown[0]
    assert "D-1 accepted: Tests need Docker" in shown[0]
    assert bench.read_as_saved(PROJECT_MEMORY) == NEW.replace("\n", "\r\n")
    assert bench.path(MEMORY_BACKUP).read_bytes() == remembering["PROJECT.md"]
    assert "Mention Docker\n\n- D-1: accepted" in bench.read(MEMORY_CHANGES)
    assert [entry.status for entry in read_discoveries(bench)] == ["accepted"]
    assert memory.waiting_proposals(bench) == []
    assert (await call(repo, "oo_memory", action="audit")).details["warnings"] == []


async def test_the_backup_overwrites_no_file_through_a_link(repo, bench, remembering):
    (bench.root / MEMORY_BACKUP).symlink_to(repo / "README.md")
    await call(repo, "oo_memory_apply", **CHANGE, confirm=answering(True))
    assert ((repo / "README.md").read_text(), bench.read(MEMORY_BACKUP)) == ("# Shop\n", OLD)


@pytest.mark.parametrize("name", [PROJECT_MEMORY, DISCOVERIES])
async def test_a_read_only_file_stops_the_whole_change(repo, bench, remembering, name):
    bench.path(name).chmod(0o444)
    read_only = "workbench_file_read_only"
    await call(repo, "oo_memory_apply", **CHANGE, confirm=answering(True), fails=read_only)
    assert files_in(bench.root / "memory") == remembering
    assert len(memory.waiting_proposals(bench)) == 1


async def test_nothing_is_written_without_a_person(repo, bench, remembering):
    declined = await call(repo, "oo_memory_apply", **CHANGE, confirm=answering(False))
    assert (declined.details["status"], memory.waiting_proposals(bench)) == ("declined", [])
    await call(repo, "oo_memory_apply", **CHANGE, confirmed=True, fails="invalid_arguments")
    unknown = [{"id": "D-2", "decision": "rejected"}]
    await call(repo, "oo_memory_apply", decisions=unknown, fails="discovery_not_found")
    await call(repo, "oo_memory_apply", content=OLD, fails="nothing_to_apply")
    for _ in range(2):
        assert (await call(repo, "oo_memory_apply", **CHANGE)).details["status"] == "pending"
    assert len(memory.waiting_proposals(bench)) == 1
    assert files_in(bench.root / "memory") == remembering


async def test_an_edit_during_the_dialog_stops_the_write_and_is_then_merged(
    repo, bench, remembering
):
    async def edit_then_approve(title, message):
        bench.write(PROJECT_MEMORY, OLD.replace("None.", "Mind the cache."))
        return True

    await call(repo, "oo_memory_apply", **CHANGE, confirm=edit_then_approve, fails="memory_changed")
    assert "Docker" not in bench.read(PROJECT_MEMORY)
    memory.approve(bench, memory.review(bench, *memory.waiting_proposals(bench)))
    assert bench.read(PROJECT_MEMORY) == NEW.replace("None.", "Mind the cache.")


async def test_a_clashing_edit_is_shown_as_being_undone(repo, bench, remembering):
    await call(repo, "oo_memory_apply", **CHANGE)
    bench.write(PROJECT_MEMORY, OLD.replace("Run make.", "Run just."))
    text = memory.review(bench, *memory.waiting_proposals(bench)).text
    assert "undoes those edits" in text
    assert "-Run just." in text


async def test_approval_in_a_window_withdraws_the_dialog(repo, bench, remembering):
    async def approved_elsewhere(title, message):
        memory.approve(bench, memory.review(bench, *memory.waiting_proposals(bench)))
        await asyncio.Future()

    result = await call(repo, "oo_memory_apply", **CHANGE, confirm=approved_elsewhere)
    assert (result.details["status"], bench.read(PROJECT_MEMORY)) == ("applied", NEW)


async def test_a_hand_edited_ledger_is_read_decided_and_audited(repo, bench):
    ledger = (
        "## d-007: Caches go stale\n\n**Status:** OPEN <!-- ask Kim -->\n\n"
        "## The VPN is needed\nFor staging.\n\n## D-2\nA\nstatus: maybe\n## D2\nB\n"
    )
    write_files(bench.root, {DISCOVERIES: ledger})
    decide(bench, {"D-7": "accepted", "the vpn is needed": "deferred"})
    assert bench.read(DISCOVERIES) == ledger.replace("OPEN", "accepted").replace(
        "needed\n", "needed\n\n- Status: deferred\n"
    )
    assert read_discoveries(bench)[0].text == "Caches go stale"
    assert (await call(repo, "oo_note", text="New")).details["id"] == "D-8"
    audit = (await call(repo, "oo_memory", action="audit")).text
    for finding in ("more than once: D-2", "D-2 (maybe)", "by a proposal: D-7", "no PROJECT.md"):
        assert finding in audit


def test_entries_may_be_grouped_and_have_names_for_ids(bench):
    ledger = "## Open\n### D3.js is pinned\nStatus: open\n## Done\n### vpn\nStatus: accepted\n"
    write_files(bench.root, {DISCOVERIES: ledger})
    add_discovery(bench, "New")
    assert [(entry.id, entry.status) for entry in read_discoveries(bench)] == [
        ("D3.js is pinned", "open"),
        ("vpn", "accepted"),
        ("D-1", "open"),
    ]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=4))
def test_no_note_can_forge_or_hide_another(tmp_path_factory, texts):
    bench = Workbench(tmp_path_factory.mktemp("project"))
    texts = [f"{text} fact{number}" for number, text in enumerate(texts)]
    for text in texts * 2:
        add_discovery(bench, text, evidence=text)
    assert [(e.id, e.status, e.text.split()) for e in read_discoveries(bench)] == [
        (f"D-{number}", "open", text.split()) for number, text in enumerate(texts, 1)
    ]


async def test_the_diff_hides_nothing_that_would_be_written(repo):
    shown, content = [], "Plain\x1b]0;hidden\x07 text\U000e0041\n"
    await call(repo, "oo_memory_apply", content=content, confirm=answering(False, shown))
    assert r"+Plain\x1b]0;hidden\x07 text\U000e0041" in shown[0]
