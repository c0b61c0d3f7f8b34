"""Parts of the flow on pages that the stand-in does not draw."""

import asyncio

import pytest
import pytest_asyncio

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab
from oracle_tui.providers.browser.requests import SiteReply, Unreadable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.collecting import downloads
from oracle_tui.providers.contract import Interrupted, Paused
from oracle_tui.providers.obstacles import loading
from oracle_tui.providers.obstacles.blockers import closing_dialogs
from oracle_tui.providers.sending.attaching import Attacher
from oracle_tui.providers.sending.composer import Composer
from oracle_tui.providers.site import FileSource
from oracle_tui.standin.server import Response, json_response, refusal
from tests.support.waiting import PATIENCE

pytestmark = pytest.mark.asyncio(loop_scope="module")

TEXT = "First <b>line</b>\n\n  second 猫\n" + "word " * 1500 + "\nlast"


@pytest_asyncio.fixture(loop_scope="module")
async def chatgpt(site, runner):
    async with runner._window("chatgpt") as chatgpt:
        yield chatgpt


async def test_a_plain_editor_takes_the_text_without_an_enter_key(chatgpt):
    await chatgpt.tab.page.set_content(
        """<form><div contenteditable="true" style="white-space: pre-wrap"
             onkeydown="if (event.key == 'Enter') document.title = 'sent'"><p>Draft</p></div>
           </form>"""
    )

    assert await Composer(chatgpt.tab).write(TEXT)
    written = await chatgpt.tab.page.locator("p").all_text_contents()
    assert ("\n".join(written), await chatgpt.tab.page.title()) == (TEXT, "")


async def test_an_editor_that_joins_lines_is_found_out(chatgpt):
    await chatgpt.tab.page.set_content(
        """<form><div contenteditable="true"
             oninput="this.textContent = this.innerText.replace(/\\s+/g, ' ').trim()"></div>
           </form>"""
    )

    assert not await Composer(chatgpt.tab).write("one\ntwo")


async def test_an_editor_that_reads_pasted_html_gets_every_line_as_text(chatgpt):
    await chatgpt.tab.page.set_content(
        """<form><div contenteditable="true" onpaste="event.preventDefault();
             this.innerHTML = event.clipboardData.getData('text/html')"></div></form>"""
    )

    assert await Composer(chatgpt.tab).write("a <b>\n\n  c")
    assert await chatgpt.tab.page.locator("p").all_text_contents() == ["a <b>", "", "  c"]


async def test_a_paste_that_became_an_attachment_is_not_repeated(chatgpt):
    await chatgpt.tab.page.set_content(
        """<title></title><form><div contenteditable="true"
             onpaste="event.preventDefault(); document.title += 'attached'"></div></form>"""
    )
    composer = Composer(chatgpt.tab)

    assert await composer.write("One") and await composer.write("Two")
    assert await chatgpt.tab.page.title() == "attached"


async def test_a_failed_upload_is_read_from_a_toast(chatgpt, tmp_path):
    (pack := tmp_path / "pack.zip").touch()
    await chatgpt.tab.page.set_content(
        """<form><input type="file" onchange="toast.append('Upload failed: pack.zip too big')">
        </form>
        <div id="toast" class="Toaster"></div>"""
    )
    uploads = chatgpt.sender.uploads
    await Attacher(chatgpt.tab, uploads).attach([pack])

    with pytest.raises(OracleError, match="too big"):
        await uploads.finished(lambda _: True)


async def test_an_input_for_one_file_gets_them_in_turn(chatgpt, tmp_path):
    files = [tmp_path / "a", tmp_path / "b"]
    for file in files:
        file.touch()
    await chatgpt.tab.page.set_content(
        '<p id=names></p><input type=file onchange="names.append(this.files[0].name)">'
    )
    await Attacher(chatgpt.tab, chatgpt.sender.uploads).attach(files)

    assert await chatgpt.tab.page.inner_text("p") == "ab"


async def test_a_refusal_that_the_page_leaves_unread_still_ends(site, chatgpt, monkeypatch):
    monkeypatch.setattr(tab, "REACTION_SECONDS", 0.1)
    unread = refusal(503, "Later")
    unread.headers += [("Cache-Control", "no-store")]
    site.routes.insert(0, ("PUT /unread", lambda _: unread))
    await chatgpt.tab.page.goto(site.url)
    async with chatgpt.tab.page.expect_request("**/unread") as made:
        await chatgpt.tab.page.evaluate(
            "async () => { kept = await fetch('/unread', {method: 'PUT'}) }"
        )

    assert (await asyncio.wait_for(SiteReply.to(await made.value), PATIENCE)).status == 503


async def test_an_upload_from_memory_reaches_the_site_without_a_copy_for_us(site, chatgpt):
    length = 2 * 1024 * 1024
    site.routes.insert(0, ("PUT /large", lambda it: json_response(sum(map(len, it.blocks())))))
    upload = "async n => (await fetch('/large', {method: 'PUT', body: 'x'.repeat(n)})).text()"
    await chatgpt.tab.page.goto(site.url)
    async with chatgpt.tab.page.expect_request("**/large") as made:
        received = await chatgpt.tab.page.evaluate(upload, length)

    assert int(received) == length
    assert len((await made.value).post_data_buffer or b"") == 0


async def test_a_failed_processing_step_is_named_rather_than_its_status():
    events = '{"event": "file.processing.started"}\n{"event": "file.processing.error"}'

    assert SiteReply(200, events).reason == "file.processing.error"


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("<h1>Something went wrong</h1>", "is not working"),
        (
            '<form><div contenteditable="true"></div></form><p role="alert">Network error',
            "not working",
        ),
        ("<div>Suspicious activity detected</div>", "needs your attention"),
        ("<h1>Welcome back</h1><button>ada@example.com</button>", "Sign in"),
    ],
    ids=["outage", "outage in the app", "blocked", "chooser"],
)
async def test_an_error_page_is_known_by_its_words(site, chatgpt, monkeypatch, html, message):
    monkeypatch.setattr(tab, "REACTION_SECONDS", 0.1)
    site.routes.insert(0, ("GET /", lambda _: Response(html.encode(), "text/html")))

    with pytest.raises((Interrupted, Paused), match=message):
        await loading.load_page(chatgpt, site.url)


@pytest.mark.parametrize(
    "hiding",
    [
        "aria-hidden=true",
        'style="position: fixed; left: -9999px"',
        'style="height: 0; overflow: hidden"',
    ],
)
async def test_a_spare_composer_is_not_written_in(chatgpt, hiding):
    editor = '<div contenteditable="true"></div>'
    await chatgpt.tab.page.set_content(f"<form {hiding}>x{editor}</form><form>{editor}</form>")

    assert await Composer(chatgpt.tab).write("Mine")
    assert await chatgpt.tab.page.locator("div").all_text_contents() == ["", "Mine"]


async def test_a_click_waits_out_a_dialog_and_lands_once(chatgpt):
    await chatgpt.tab.page.set_content(
        """<title></title>
        <form><textarea></textarea>
          <button type="button" onclick="document.title += 'stopped'">■</button></form>
        <div role="dialog" style="position: fixed; inset: 0">
          <button onclick="document.title += 'accepted'">Loslegen</button>
          <button aria-label="Zumachen" onclick="this.parentNode.remove()">×</button></div>"""
    )
    with closing_dialogs(chatgpt):
        await chatgpt.tab.click("stop")

    assert await chatgpt.tab.page.title() == "stopped"


MENU = """
<button class="__composer-pill" aria-haspopup="menu" aria-expanded="false">Pick</button>
<div role="menu" hidden></div>
<script>{
  const [trigger, menu] = document.querySelectorAll("button, [role=menu]");
  const open = (isOpen) => { trigger.ariaExpanded = isOpen; menu.hidden = !isOpen; };
  const draw = (level) => {
    menu.innerHTML = "";
    for (const [label, inner] of Object.entries(level)) {
      const row = Object.assign(document.createElement("div"), { textContent: label });
      row.role = inner ? "menuitem" : "menuitemradio";
      if (inner) row.ariaHasPopup = 'menu';
      else row.ariaChecked = label === document.title;
      row.onclick = () => (inner ? draw(inner) : open(!(document.title = label)));
      menu.append(row);
    }
  };
  trigger.onpointerdown = () => { draw(LEVELS); open(true); };
  onkeydown = () => open(false);
}</script>"""


@pytest.mark.parametrize(
    ("levels", "label"),
    [
        ("{Advanced: {Model: {6: 0}, Effort: {Instant: 0, 'Extra High': 0, High: 0}}}", "High"),
        ("{Hitri: 0, Srednje: 0, Visoko: 0, 'Zelo visoko': 0, Pro: 0}", "Visoko"),
    ],
    ids=["submenus", "unknown language"],
)
async def test_rows_are_found_in_submenus_and_by_position(chatgpt, levels, label):
    await chatgpt.tab.page.set_content(MENU.replace("LEVELS", levels))

    choice = await chatgpt.sender.choose(Selection("chatgpt", preset="thinking_extended"), None)
    assert choice.label == await chatgpt.tab.page.title() == label


async def test_the_usage_limit_is_known_in_any_language(chatgpt):
    await chatgpt.tab.page.set_content(
        """<button aria-haspopup="menu" onclick="menu.hidden = false">Hitri</button>
        <div role="menu" id="menu" hidden>
          <div role="menuitem" aria-disabled="true">
            <span role="slider" aria-valuemin="0" aria-valuemax="1" aria-valuenow="0"></span></div>
          <div role="menuitemradio" aria-disabled="true">Srednje</div></div>
        <p role="tooltip">18:00</p>
        <script>onkeydown = () => (menu.hidden = true)</script>"""
    )

    with pytest.raises(Paused, match="allowance is used up"):
        await chatgpt.sender.choose(Selection("chatgpt", preset="pro_standard"), None)


async def test_a_file_host_gets_no_token_and_a_stranger_no_request(site, chatgpt, monkeypatch):
    seen = []

    async def serve(reader, writer):
        seen.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\n\xff\x00a")
        writer.close()

    await chatgpt.tab.page.goto(site.url)
    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = f"http://files.localhost:{server.sockets[0].getsockname()[1]}/signed"
        source = FileSource(url, "a.bin", {"Authorization": "Bearer secret"})
        with pytest.raises(Unreadable, match="not one of the site's file hosts"):
            downloads.stream(chatgpt, source)
        assert not seen

        monkeypatch.setattr(chatgpt, "file_hosts", ("files.localhost",))
        assert [part async for part in downloads.stream(chatgpt, source) if part] == [b"\xff\x00a"]
    assert b"secret" not in seen[0]
