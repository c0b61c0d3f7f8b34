"""The whole answer, and only a whole answer, whatever the page pretends."""

import asyncio
import errno
import hashlib
import os

import msgspec
import pytest

from oracle_tui.jobs.folder import Progress
from oracle_tui.providers.browser import transfers
from oracle_tui.providers.chatgpt.messages import Message
from oracle_tui.providers.collecting import downloads
from oracle_tui.providers.collecting.downloads import ArtifactFolder
from oracle_tui.providers.collecting.observation import Observation
from oracle_tui.providers.collecting.verdict import judge
from oracle_tui.standin.questions import Answer, Citation, File
from oracle_tui.standin.rebuilds import Rebuild
from tests.support.cli import configure
from tests.support.site_jobs import reached
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

LONG = (
    "\n\n".join(f"Line {n}: something went wrong, a rate limit." for n in range(200)) + " TAIL-OK"
)
CODE = "Use **this**:\n\n```python\nif a < b:\n    print('–  x')\n```\n\nDone."


@pytest.fixture(autouse=True)
def quick_looks():
    configure(worker={"pollMs": 300})


def was_reloaded(job):
    return "Loading the conversation again" in job.files.log.read_text()


def progress(job):
    return job.files.read_progress() or Progress("", "")


@pytest.mark.parametrize("display", ["quiet", "frozen", "stale_stop", "interrupted", "absent"])
async def test_a_misleading_page_neither_cuts_nor_hides_the_answer(site, make_job, display):
    site.switch(display=display, trailing_node=True, stream="handoff")
    site.script(Answer(LONG, preamble="I will look at it."))
    job = make_job()
    site.gates.midway.hold()
    async with job.running() as task:
        await reached(site.gates.midway)
        await until(lambda: display == "absent" or "Line 9:" in progress(job).text)
        assert not job.files.response.exists()
        assert site.record_reads == 0
        site.gates.midway.release()
        await task

    assert (job.response, site.events) == (LONG, [])


async def test_a_file_past_the_limit_costs_only_itself(site, make_job, monkeypatch):
    monkeypatch.setattr(transfers, "LARGEST_FILE", 10)
    site.script(Answer("Here.", files=[File("over.bin", bytes(11)), File("fits.bin", bytes(10))]))

    job = await make_job().run()

    assert job.response.startswith("Here.")
    assert [path.name for path in job.files.artifacts.iterdir()] == ["fits.bin"]
    assert job.files.read_artifacts()[0].error == "it is larger than 10 B"


async def test_citations_files_and_images_are_saved(site, make_job):
    big = bytes(range(256)) * 20_000
    files = [File("fix.patch", b"+a"), File("a/out.zip", big), File("b/out.zip", b"B")]
    site.script(
        Answer(
            "It is known [^1].",
            citations=[Citation("A paper", "https://example.com/p")],
            files=[*files, File("gone.txt", expired=True)],
            images=[b"\x89PNG"],
        )
    )
    job = await make_job().run()

    assert job.response.startswith("It is known ([A paper](https://example.com/p)).")
    saved = {path.name: path.read_bytes() for path in job.files.artifacts.iterdir()}
    assert saved == {
        "fix.patch": b"+a",
        "out.zip": big,
        "out-2.zip": b"B",
        "image-1.png": b"\x89PNG",
    }
    artifacts = job.files.read_artifacts()
    assert artifacts[1].sha256 == hashlib.sha256(big).hexdigest()
    assert [it.display_name for it in artifacts if it.error] == ["gone.txt"]
    assert job.job.phase == "complete_with_artifact_errors"


@pytest.mark.parametrize("shell", ["new", "old"])
async def test_a_file_is_clicked_when_its_endpoint_is_gone(site, make_job, shell):
    site.switch(shell=shell, download_api=False)
    site.script(Answer("Here.", files=[File("fix.patch", b"+a")]))
    job = await make_job().run()

    assert (job.files.artifacts / "fix.patch").read_bytes() == b"+a"


async def test_the_files_that_a_full_disk_refused_are_fetched_again(site, make_job, monkeypatch):
    refused = ["b.txt", "c.txt", "c.txt", "c.txt"]

    async def put_on_full_disk(folder, name, chunks, put=ArtifactFolder.put):
        if name in refused:
            refused.remove(name)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return await put(folder, name, chunks)

    monkeypatch.setattr(ArtifactFolder, "put", put_on_full_disk)
    monkeypatch.setattr(downloads, "FULL_DISK_WAITS", (0, 0))
    site.script(Answer("Here.", files=[File(f"{name}.txt", b"+") for name in "abc"]))
    job = await make_job().run()

    assert job.job.artifact_names == ("a.txt", "b.txt")
    assert [it.error for it in job.files.read_artifacts()] == [None, None, "the disk is full"]


@pytest.mark.parametrize("has_status", [True, False])
async def test_an_image_alone_is_an_answer(site, make_job, short_waits, has_status):
    site.switch(stream_status=has_status)
    site.script(Answer("", images=[b"\x89PNG"]))
    job = await make_job().run()

    assert job.response == "[image-1.png](artifacts/image-1.png)"
    assert job.job.artifact_names == ("image-1.png",)
    assert was_reloaded(job) != has_status


@pytest.mark.parametrize("display", ["live", "quiet"])
async def test_an_unmarked_record_needs_a_finished_page(site, make_job, monkeypatch, display):
    monkeypatch.setattr(Message, "is_final", False)
    monkeypatch.setattr(Message, "is_unmarked", True)
    site.switch(display=display, stream_status=False, writing_seconds=1)
    site.script(LONG)
    job = await make_job().run()

    assert (job.response, job.job.source, was_reloaded(job)) == (LONG, "json", False)


async def test_generated_interface_is_saved_as_plain_text(site, make_job):
    site.switch(generated_ui=True)
    site.script("Plain words.")
    job = await make_job().run()

    assert job.response == "Plain words."
    assert "<" in (job.folder / "logs" / "raw.md").read_text()


async def test_a_lesser_models_answer_is_kept_and_flagged(site, make_job):
    site.script(Answer("OK", resolved_model="gpt-5-5-mini"))
    job = await make_job().run()

    assert job.response == "OK"
    assert (job.job.model.observed, job.job.model.verified) == ("gpt-5-5-mini", False)
    assert job.job.warnings[0].startswith("You asked for Pro")


async def test_both_of_two_rival_answers_are_saved_without_a_vote(site, make_job):
    site.script(Answer("One.", rival="Two."))
    job = await make_job().run()

    other = (job.files.artifacts / "other-answer.md").read_text()
    assert ({job.response, other}, site.events) == ({"One.", "Two."}, [])


@pytest.mark.parametrize("switches", [{}, {"read_status": 403}], ids=["record", "page"])
async def test_a_broken_generation_fails_with_the_sites_words(
    site, make_job, short_waits, switches
):
    site.switch(**switches)
    site.script(Answer(LONG, error="There was an error generating a response"))
    job = await make_job().run()

    assert (job.outcome, site.events) == ("answer_broken", [])
    assert "error generating a response" in job.job.error
    assert not job.files.response.exists()


@pytest.mark.parametrize(
    ("switches", "source"),
    [
        ({"read_status": 429, "read_failures": 1}, "json"),
        ({"read_status": 404, "read_failures": 2}, "json"),
        ({"read_status": 403, "locale": "de"}, "copy"),
        ({"read_status": 500, "shell": "old"}, "copy"),
        ({"read_status": 403, "stream": "inline"}, "stream"),
        ({"read_status": 403, "removed": ["copy"], "bare_code_blocks": True}, "dom"),
        ({"read_status": 403, "removed": ["copy"], "shell": "old"}, "dom"),
    ],
)
async def test_the_page_stands_in_for_an_unreadable_record(
    site, make_job, request, no_record, switches, source
):
    if source != "json":
        request.getfixturevalue("short_waits")
    site.switch(**switches)
    site.script(CODE)
    job = await make_job().run()

    assert job.response.replace("```python", "```") == CODE.replace("```python", "```")
    assert (job.job.source, job.job.model.verified) == (source, source in ("json", "stream"))


async def test_a_frozen_page_is_not_believed_without_a_record(
    site, make_job, short_waits, no_record
):
    site.switch(read_status=403, display="frozen")
    site.script(LONG)
    job = make_job()
    site.gates.midway.hold()
    async with job.running() as task:
        await until(lambda: progress(job).text)
        site.gates.midway.release()
        await task

    assert (job.response, job.job.source) == (LONG, "copy")


@pytest.mark.parametrize("outcome", ["answer_broken", "site_changed"])
async def test_a_stopped_answer_is_never_complete(site, make_job, short_waits, request, outcome):
    """The page's own copy of the record tells of the stop. Without it, the text is in doubt."""
    if outcome == "site_changed":
        request.getfixturevalue("no_record")
    site.switch(read_status=500)
    site.script("the lock leaks when a read fails and " * 9 + "so on.")
    job = make_job()
    with site.gates.midway:
        async with job.running() as task:
            await until(lambda: progress(job).text)
            site.stop(site.questions[0].conversation_id)
            await task

    assert (job.outcome, job.files.response.exists()) == (outcome, False)
    assert (job.folder / "logs" / "partial.md").read_text().startswith("the lock leaks")


async def test_a_spent_read_allowance_keeps_the_open_page(site, make_job):
    site.switch(read_burst=0, read_refill_seconds=600)
    site.script(CODE)
    job = await make_job().run()

    assert (job.response, job.job.source) == (CODE, "copy")
    assert (was_reloaded(job), site.reads_refused) == (False, 1)


async def test_moved_endpoints_are_found_and_remembered_until_they_move_again(site, make_job):
    site.script(*[CODE] * 3)
    jobs = []
    for rebuild in (Rebuild({"endpoints": "nouns"}), Rebuild({"endpoints": "nouns"}), None):
        site.switch(rebuild=rebuild)
        jobs.append(await make_job(preset="thinking_standard").run())

    assert [(it.response, it.job.source) for it in jobs] == [(CODE, "json")] * 3
    assert not any(map(was_reloaded, jobs[1:]))


async def test_a_dead_turn_fails_in_any_language(site, make_job, short_waits):
    site.switch(dead_turns=True, retry_button=False, unread=True)
    site.script(Answer(LONG, error="Ajattelu epäonnistui"))
    job = await make_job().run()

    assert (job.outcome, "Ajattelu epäonnistui" in job.job.error) == ("answer_broken", True)
    saved = (job.folder / "logs" / "observation.json").read_bytes()
    assert judge(msgspec.json.decode(saved, type=Observation)).step == "broken"


async def test_the_stream_shows_the_text_that_the_page_does_not(site, make_job):
    site.switch(display="absent", stream="inline")
    site.script(LONG)
    job = make_job()
    site.gates.thinking.hold()
    with site.gates.midway:
        async with job.running():
            await until(lambda: progress(job).status.startswith("Thinking"))
            site.gates.thinking.release()
            await until(lambda: "Line 9:" in progress(job).text)

            assert LONG.startswith(progress(job).text)
            assert site.record_reads == 0


async def test_the_effort_that_the_site_recorded_is_reported(site, make_job):
    site.script("Usual.", Answer("Less.", metadata={"thinking_effort": "min"}), "Named.")
    usual, less, named = [
        (await make_job(**options).run()).job for options in ({}, {}, {"preset": "pro_extended"})
    ]

    assert usual.model.verified and not named.model.verified
    assert named.warnings == ("You asked for extended effort, but the site used standard effort.",)
    assert (usual.model.effort, less.model.effort, less.model.verified) == (
        "standard",
        "min",
        False,
    )
    assert "gpt-6-pro at min effort answered" in less.warnings[0]


async def test_a_late_job_fails_and_a_retry_collects_it(site, make_job):
    configure(worker={"completionTimeoutMs": 1000})
    site.script(LONG)
    with site.gates.midway:
        job = await make_job().run()
        assert job.outcome == "answer_timeout"
        assert not job.files.response.exists()
    await asyncio.to_thread(site.wait_until, lambda: not site.questions[0].running)

    assert (await job.run()).response == LONG
    assert len(site.questions) == 1


@pytest.mark.parametrize(
    ("is_page_open", "switches"), [(True, {}), (False, {}), (True, {"renamed": ["stop"]})]
)
async def test_cancelling_stops_the_generation(site, make_job, runner, is_page_open, switches):
    site.switch(**switches)
    job = make_job()
    with site.gates.midway:
        async with job.running():
            await until(lambda: job.delivery.state == "accepted")
        if not is_page_open:
            await runner.release(job.id)
        await runner.stop(job)
        await until(lambda: site.questions[0].phase == "stopped")


async def test_cancelling_stops_thinking_that_the_record_does_not_show(
    site, make_job, runner, monkeypatch
):
    monkeypatch.setattr("oracle_tui.standin.chatgpt.record.STILL_WORKING", None)
    site.switch(renamed=["stop"], stream_status=False)
    job = make_job()
    with site.gates.thinking:
        async with job.running():
            await until(lambda: job.delivery.conversation_id)
        await runner.stop(job)
        await until(lambda: site.questions[0].phase == "stopped")
