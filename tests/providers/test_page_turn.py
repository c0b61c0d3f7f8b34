"""A turn is found by its place and form, on pages that the stand-in does not draw."""

import json
from pathlib import Path

import msgspec
import pytest
import pytest_asyncio

from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.contract import Delivery
from oracle_tui.providers.site import site_class
from oracle_tui.standin.account import EMAIL
from oracle_tui.standin.questions import Answer, Citation, File
from tests.support.site_jobs import save_sign_in
from tests.support.standin import grok_site

pytestmark = pytest.mark.asyncio(loop_scope="module")

BAR = """<div><button onclick="document.title = 'shared'" title="Copy link"></button>
  <button onclick="navigator.clipboard.writeText(this.dataset.text)" title="Kopioi"
    data-text="{}"></button></div>"""
DIFF = "@@ -1,2 +1,2 @@\n def f():\n-    return 1\n+    return 2"


@pytest_asyncio.fixture(loop_scope="module")
async def show(site, make_job, runner):
    """Draws a thread in which `{q}` is the job's question, and returns the job."""
    job = await runner._open_job(make_job("Why does the lock leak?"))
    job.handle.record(Delivery("accepted"))
    await job.tab.page.goto(f"{site.url}assets/app.css")  # An origin that has a clipboard.

    async def draw(thread):
        question = f'<div style="background: silver"><p>{job.handle.message}</p></div>'
        await job.tab.page.set_content(
            f"""<title></title><nav><p>Why does the lock leak?</p></nav>
            <main><section>{thread.replace("{q}", question)}</section>
            <div><p>It can make mistakes.</p></div><form><textarea></textarea></form></main>"""
        )
        return job

    return draw


async def test_the_answer_is_neither_the_reasoning_nor_the_next_turns(show):
    job = await show(
        f"""{{q}}<div><span>Took 3s</span><div class="a"><p>The rate limit code</p></div></div>
        <div><div><p>Because <b>of</b> it.</p></div></div>{BAR.format("Because **of** it.")}
        <button>Explain the rate limit</button>
        <div style="background: silver"><p>And?</p></div><div><p>Later.</p></div>{BAR}"""
    )
    shown = await page_turn.read(job)
    copied = await page_turn.copy(job, shown)

    assert (shown.has_actions, shown.is_latest, shown.surroundings) == (True, False, "")
    assert (copied.turn.markdown, copied.source) == ("Because **of** it.", "copy")
    assert await job.tab.page.title() == ""


async def test_a_turn_that_is_thinking_has_no_answer_and_says_what_it_does(show):
    shown = await page_turn.read(await show("{q}<div>Réflexion</div><div>Lit le code</div>"))

    assert (shown.length, shown.has_actions, shown.activity) == (0, False, "Réflexion: Lit le code")


async def test_code_without_a_pre_keeps_its_lines_and_a_wrong_copy_is_not_taken(show):
    job = await show(
        f"""{{q}}<div><p>Apply this:</p><div><div>Diff<button aria-label="Copy"></button></div>
        <div><code style="white-space: pre; display: block">{DIFF}</code></div></div></div>
        {BAR.format("Something else")}"""
    )
    copied = await page_turn.copy(job, await page_turn.read(job))

    assert (copied.turn.markdown, copied.source) == (f"Apply this:\n\n```diff\n{DIFF}\n```", "dom")


async def test_a_provisional_id_is_not_taken_for_the_conversations(show):
    job = await show('{q}<div data-conversation-id="local:1" data-message-id="m"><p>Yes.</p></div>')
    shown = await page_turn.read(job)

    assert (shown.answer_id, shown.conversation_id) == ("m", None)


async def replay(runner, capture):
    """What the finder and the parser make of each site in a file of `doctor --capture`."""
    found = {}
    for provider, part in capture["sites"].items():
        record = site_class(provider).parse_record(part["record"])
        question = record.questions()[-1]
        async with runner._window(provider) as site:
            await site.tab.page.set_content(part["pages"]["home"])
            has_editor = bool((await site.tab.look("editor"))["editor"])
            await site.tab.page.set_content(part["pages"]["thread"])
            shown = await page_turn.read_question(site.tab, question)
        found[provider] = (has_editor, record.turn(question.id).state, shown.has_actions)
    return found


async def test_a_capture_holds_nothing_of_the_users_and_replays(site, make_job, runner):
    private = ["Zanzibar", "quokka", "merger", "ledger", "acme"]
    cited = [Citation("The merger", "https://acme.example/ledger")]
    answer = Answer("# Zanzibar\n\nA quokka [^1].", cited, [File("ledger.csv", b"1")])
    with grok_site() as grok:
        save_sign_in(grok, "grok")
        for it in (site, grok):
            it.script(answer)
            await make_job("Zanzibar merger quokka?", provider=it.name).run()
            question = it.questions[0]
            private += [question.conversation_id[:8], question.message_id[:8], it.account.token]
        sites = {name: await runner.capture(name) for name in ("chatgpt", "grok")}
        text = msgspec.json.encode({"sites": sites}).decode()

        private += [site.account.bearer, EMAIL]
        assert [it for it in private if it.lower() in text.lower()] == []
        whole = (True, "ended", True)
        assert await replay(runner, json.loads(text)) == {"chatgpt": whole, "grok": whole}
        for path in Path(__file__).with_name("captures").glob("*.json"):
            assert set((await replay(runner, json.loads(path.read_text()))).values()) == {whole}
