"""Parts of the flow on pages that the stand-in does not draw."""

import asyncio
from types import SimpleNamespace

import pytest
import pytest_asyncio

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.flow import downloads
from oracle_tui.providers.flow.composer import Composer
from oracle_tui.providers.flow.loading import dialogs_cleared
from oracle_tui.providers.site import FileSource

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

    assert await Composer(chatgpt).write(TEXT)
    written = await chatgpt.tab.page.locator("p").all_text_contents()
    assert ("\n".join(written), await chatgpt.tab.page.title()) == (TEXT, "")


async def test_an_editor_that_joins_lines_is_found_out(chatgpt):
    await chatgpt.tab.page.set_content(
        """<form><div contenteditable="true"
             oninput="this.textContent = this.innerText.replace(/\\s+/g, ' ').trim()"></div>
           </form>"""
    )

    assert not await Composer(chatgpt).write("one\ntwo")


@pytest.mark.parametrize("hiding", ["aria-hidden=true", 'style="position: fixed; left: -9999px"'])
async def test_a_spare_composer_is_not_written_in(chatgpt, hiding):
    editor = '<div contenteditable="true"></div>'
    await chatgpt.tab.page.set_content(f"<form {hiding}>x{editor}</form><form>{editor}</form>")

    assert await Composer(chatgpt).write("Mine")
    assert await chatgpt.tab.page.locator("div").all_text_contents() == ["", "Mine"]


async def test_a_click_waits_out_a_dialog_and_lands_once(chatgpt):
    await chatgpt.tab.page.set_content(
        """<title></title>
        <button data-testid="send-button" onclick="document.title += 'sent'">Send</button>
        <div role="dialog" style="position: fixed; inset: 0">
          <button onclick="document.title += 'accepted'">Loslegen</button>
          <button aria-label="Zumachen" onclick="this.parentNode.remove()">×</button></div>"""
    )
    with dialogs_cleared(chatgpt):
        await chatgpt.tab.click("send")

    assert await chatgpt.tab.page.title() == "sent"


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
      row.ariaChecked = label === document.title;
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

    assert await chatgpt.choose(Selection("chatgpt", "thinking_extended"), None) == label
    assert await chatgpt.tab.page.title() == label


async def test_a_file_host_gets_no_token_and_a_stranger_no_request(site, chatgpt, monkeypatch):
    seen = []

    async def serve(reader, writer):
        seen.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\n\xff\x00a")
        writer.close()

    await chatgpt.tab.page.goto(site.url)
    job = SimpleNamespace(tab=chatgpt.tab, site=chatgpt)
    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = f"http://files.localhost:{server.sockets[0].getsockname()[1]}/signed"
        source = FileSource(url, "a.bin", {"Authorization": "Bearer secret"})
        with pytest.raises(Unreadable, match="not one of the site's file hosts"):
            downloads._stream(job, source)
        assert not seen

        monkeypatch.setattr(chatgpt, "file_hosts", ("files.localhost",))
        assert [part async for part in downloads._stream(job, source) if part] == [b"\xff\x00a"]
    assert b"secret" not in seen[0]
