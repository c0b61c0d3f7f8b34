import subprocess
from asyncio import CancelledError
from threading import Event

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.jobs import submit
from oracle_tui.jobs.contents import plan_contents
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.catalog import Selection
from tests.support.cli import ORACLE_TUI, cli, configure
from tests.support.repos import make_repo, write_files
from tests.support.stored_jobs import answered_job, question, queued_job

CONVERSATION = "0a1b2c3d-1111-2222-3333-444455556666"


@pytest.mark.parametrize(
    ("options", "selection"),
    [
        ({}, Selection("chatgpt", preset="pro_extended")),
        ({"preset": " thinking-HEAVY"}, Selection("chatgpt", preset="thinking_heavy")),
        ({"preset": "Pro - Standard"}, Selection("chatgpt", preset="pro_standard")),
        ({"provider": "X.AI", "mode": "Grok-Heavy"}, Selection("grok", mode="heavy")),
        ({"model": "local/small"}, Selection("model", model="local/small")),
        ({"model": "a/b", "thinking": "LOW"}, Selection("model", model="a/b", thinking="low")),
        ({"tool": "Web search"}, Selection("chatgpt", preset="pro_extended", tool="search")),
        ({"provider": "grok", "conversation": CONVERSATION}, Selection("grok", mode="heavy")),
    ],
)
def test_names_and_labels_choose_the_model(repo, options, selection):
    assert resolve(question(repo, **options)).selection == selection


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"prompt": " \n"}, "prompt_required"),
        ({"prompt": "x" * 2_000_001}, "prompt_too_long"),
        ({"preset": "ultra"}, "invalid_preset"),
        ({"provider": "grok", "preset": "instant"}, "provider_mismatch"),
        ({"provider": "model"}, "invalid_model"),
        ({"paths": ["nowhere"]}, "archive_input_missing"),
        ({"paths": [".."]}, "archive_input_outside_project"),
        ({"follow_up": "ffff"}, "follow_up_job_not_found"),
        ({"follow_up": "f", "conversation": CONVERSATION}, "oracle_thread_target_conflict"),
        ({"conversation": "https://example.com/c/x"}, "invalid_chatgpt_conversation_id"),
    ],
)
def test_bad_input_is_refused_with_a_next_step_and_queues_nothing(repo, options, code):
    with pytest.raises(OracleError) as refusal:
        queued_job(repo, **options)
    assert (refusal.value.code, bool(refusal.value.next_step)) == (code, True)
    assert JobStore().ids() == []


def test_a_prompt_in_another_encoding_is_refused_and_not_garbled(repo):
    prompt = "なぜ遅い".encode("shift_jis")
    done = subprocess.run([*ORACLE_TUI, "ask", "-"], input=prompt, capture_output=True)
    assert (done.returncode, b"not UTF-8" in done.stderr, JobStore().ids()) == (1, True, [])


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["ask", "src"], "Put the question first"),
        (["ask", "README.md", "src"], "ask - < FILE"),
        (["ask"], "required: PROMPT."),
        (["aks", "Why?"], "Did you mean `ask`?"),
    ],
)
def test_a_slip_on_the_command_line_sends_nothing(repo, arguments, advice):
    assert advice in cli(*arguments, status=2).stderr
    assert JobStore().ids() == []


def test_giving_up_while_the_finished_pack_is_flushed_queues_nothing(repo, monkeypatch):
    resolved, abandoned = resolve(Question(project=repo, prompt="Why?")), Event()
    monkeypatch.setattr(submit, "sync", lambda _: abandoned.set())
    with pytest.raises(CancelledError):
        submit.create_job(resolved, plan_contents(resolved), JobStore(), None, abandoned)
    assert JobStore().ids() == []


def test_a_follow_up_keeps_its_parents_model_paths_and_thread(repo):
    parent = answered_job(repo, preset="thinking_light", paths=["src"])
    configure(defaults={"provider": "grok"})
    child = queued_job(repo, follow_up=parent.short_id)
    assert (child.selection, child.pack.files) == (parent.selection, 1)
    assert (child.thread_id, child.delivery.chat_url) == (parent.id, parent.delivery.chat_url)
    assert queued_job(repo, conversation=parent.delivery.chat_url).thread_id == parent.id


def test_a_follow_up_stays_in_its_project_and_with_its_provider(repo, tmp_path):
    parent = answered_job(repo)
    with pytest.raises(OracleError, match="belongs to"):
        queued_job(make_repo(tmp_path / "other", {"a": "a"}), follow_up=parent.id)
    with pytest.raises(OracleError, match="cannot move"):
        queued_job(repo, follow_up=parent.id, provider="grok")


def test_a_project_can_forbid_uploads(repo):
    write_files(repo, {".pi/extensions/oracle.json": '{"features": {"oracle": false}}'})
    with pytest.raises(OracleError, match="never uploaded"):
        queued_job(repo)


def test_a_project_that_forbids_uploads_covers_a_repo_inside_it(repo):
    write_files(repo, {".pi/extensions/oracle.json": '{"features": {"oracle": false}}'})
    with pytest.raises(OracleError, match="never uploaded") as refusal:
        queued_job(make_repo(repo / "vendor" / "library", {"a": "a"}))
    assert f"{repo}/.pi/extensions/oracle.json" in refusal.value.next_step


def test_a_key_in_the_prompt_is_stored_nowhere(repo):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    job = queued_job(repo, f"\ufeffWhy is {key} refused?\r\nThanks\r\n")
    folder = JobStore().folder(job.id)
    assert folder.read_prompt().startswith("Why is ")
    assert folder.read_prompt().endswith(" refused?\nThanks")
    assert [found.path for found in folder.read_manifest().redacted] == ["(prompt)"]
    files = [path for path in folder.path.rglob("*") if path.is_file()]
    assert not any(key.encode() in path.read_bytes() for path in files)
