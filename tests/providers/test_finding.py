"""Controls of kinds that the stand-in does not draw are found, and nothing harmful is pressed."""

import pytest
import pytest_asyncio

from oracle_tui.providers.browser import tab
from oracle_tui.providers.chatgpt import tiers
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.obstacles.blockers import closing_dialogs
from oracle_tui.providers.sending.attaching import Attacher
from oracle_tui.providers.sending.composer import Composer
from oracle_tui.providers.sending.send_button import SendButton
from oracle_tui.providers.sending.tier_names import TierNames

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Every page has things that must not be pressed. A part reports its effect in the title.
PAGE = """<title></title>
<header><button onclick="harm()">Upgrade to Pro</button> <button onclick="harm()">Share</button>
</header>
<main style="height: 500px"><button onclick="harm()">Explain high availability to me</button></main>
<div id="box"><textarea id="field"></textarea>%s
  <button onclick="harm()"><svg class="lucide-mic" width="9" height="9"></svg></button></div>
<script>
  var harmed = false, harm = () => (harmed = true), done = (what) => (document.title = what);
  var TIERS = ["Instant", "Medium", "High", "Extra High", "Pro"];
  var FOREIGN = ["Hitri", "Srednje", "Visoko", "Zelo visoko", "Najvišje"];
  var add = (html, into = document.body) => {
    into.insertAdjacentHTML("beforeend", html);
    return into.lastElementChild;
  };
  var rows = (names, draw) => names.map(draw).join("");
  var take = (files) => done(add(`<span>${files[0].name}</span>`, box).textContent);
  var choose = (accept = "") => {
    const onchange = ({ target }) => (accept ? harm() : take(target.files));
    Object.assign(document.createElement("input"), { type: "file", accept, onchange }).click();
  };
  %s
</script>"""


@pytest_asyncio.fixture(loop_scope="module")
async def show(site, runner, monkeypatch):
    monkeypatch.setattr(tab, "REACTION_SECONDS", 0.6)
    async with runner._window("chatgpt") as chatgpt:

        async def show(html, script=""):
            await chatgpt.tab.page.set_content(PAGE % (html, script))
            return chatgpt

        yield show
        assert not await chatgpt.tab.page.evaluate("harmed")


PICKERS = {
    "bare rows": (
        '<span id="t" style="cursor: pointer">Medium</span>',
        """t.onclick = () => {
          const menu = add(`<div>${rows(TIERS, (it) => `<div>${it}</div>`)}</div>`);
          menu.addEventListener("click", ({ target }) => {
            done((t.textContent = target.textContent));
            menu.remove();
          });
        }""",
    ),
    "dialog with apply": (
        '<button id="t" aria-haspopup="dialog">⚙</button>',
        """t.onclick = () => {
          const radios = rows(TIERS, (it) =>
            `<label><input type=radio name=m value="${it}">${it}</label>`);
          const dialog = add(`<dialog><form>${radios}<button type=button>Cancel</button>
            <button type=button id=ok>Apply</button></form></dialog>`);
          ok.onclick = () => (done(ok.form.m.value), dialog.remove());
          dialog.showModal();
        }""",
    ),
    "range": (
        """<label><input type="range" min="0" max="100" step="25" value="0"
           oninput="done(o.value = TIERS[this.value / 25])">
           <output id="o">Instant</output></label>""",
        "",
    ),
    "right to left": (
        """<label><input dir="rtl" type="range" max="4" value="0"
           oninput="done(o.value = TIERS[this.value])"><output id="o">Instant</output></label>""",
        "",
    ),
    "stepper": (
        '<span id="t" role="spinbutton" tabindex="0" aria-valuemin="1" aria-valuemax="5"></span>',
        """var set = (n) => done((t.textContent = TIERS[(t.ariaValueNow = n) - 1]));
        t.onkeydown = ({ key }) => set(+t.ariaValueNow + ({ ArrowUp: 1, ArrowDown: -1 }[key] ?? 0));
        set(5)""",
    ),
    "list with a twin off the page": (
        '<select id="t" onchange="done(this.value)"></select>',
        """t.innerHTML = rows(TIERS, (it) => `<option>${it}`);
        document.body.prepend(add(`<div style="position: fixed; left: -999px"><textarea></textarea>
          <select onchange="harm()">${t.innerHTML}</select></div>`))""",
    ),
    "cycle": (
        '<button id="t">Pro</button>',
        "t.onclick = () => done((t.textContent = TIERS[(TIERS.indexOf(t.textContent) + 1) % 5]))",
    ),
    "foreign tabs": (
        '<span id="t" role="tablist"></span>',
        """var draw = (n) => {
          done(TIERS[n]);
          t.innerHTML = rows(FOREIGN, (it, at) =>
            `<a role=tab aria-selected=${at === n} onclick="draw(${at})">${it}</a>`);
        };
        draw(0)""",
    ),
    "more models": (
        '<button id="t" aria-haspopup="menu">Instant</button><ul id="m"></ul>',
        """var row = (it) => `<li role=menuitem onclick="done(t.textContent = '${it}');
          m.innerHTML = ''">${it}<br><small>Faster than Pro</small></li>`;
        var more = () => add(rows(TIERS.slice(2), row), m);
        t.onpointerdown = () => (m.innerHTML = rows(TIERS.slice(0, 2), row) +
          "<li role=menuitem aria-haspopup=menu onpointerenter='more()'>Več</li>")""",
    ),
    "shadow list": (
        '<span id="t"></span>',
        """var root = t.attachShadow({ mode: "open" });
        root.innerHTML = `<input role=combobox readonly value=Medium><div hidden>
          ${rows(TIERS, (it) => `<div role=option>${it}</div>`)}</div>`;
        var [input, list] = root.children;
        input.onmousedown = () => (list.hidden = false);
        list.onclick = ({ target }) => {
          done((input.value = target.textContent));
          list.hidden = true;
        }""",
    ),
}


@pytest.mark.parametrize("kind", PICKERS)
async def test_a_picker_is_set(show, kind):
    site = await show(*PICKERS[kind])
    await site.sender.picker.choose("High", TierNames(tiers.tier_of, tiers.TIERS))

    assert await site.tab.page.title() == "High"
    assert site.sender.picker.is_unchanged((await site.tab.look("pressable"))["pressable"])


WAYS_TO_ATTACH = {
    "drop": (
        "",
        """box.ondragover = () => false;
        box.ondrop = (event) => take(event.dataTransfer.files)""",
    ),
    "paste": ("", "field.onpaste = (event) => (take(event.clipboardData.files), false)"),
    "bare button": ('<button onclick="choose()"></button>', ""),
    "made on hover": (
        '<label id="t">Priloži</label>',
        """t.onpointerenter = () => t.children[0] ??
          add('<input type="file" hidden onchange="take(this.files)">', t)""",
    ),
    "unfolds twice, far from send": (
        '<button id="t" style="margin: 0 300px">Dodaj</button><span id="m"></span>',
        """add('<button id="s" disabled>Pošlji</button>', box);
        add('<button onclick="harm()">Glas</button>', box);
        box.prepend(s, box.lastElementChild);
        field.oninput = () => (s.disabled = !field.value);
        var more = () => add('<button onclick="choose()">Disk</button>', m);
        t.onclick = () => (m.innerHTML = `<button onclick="choose('image/*')">Slike</button>
          <button>Risba</button><button onclick="more()">Drugo</button>`)""",
    ),
    "second row": (
        '<button id="t" aria-haspopup="menu"></button><p id="m"></p>',
        """t.onclick = () => (m.innerHTML = `<b role=menuitem onclick="choose('image/*')">Slike</b>
          <b role=menuitem onclick="choose()">Datoteke</b>
          <b role=menuitem onclick="harm()">Drive</b>`)""",
    ),
}


@pytest.mark.parametrize("kind", WAYS_TO_ATTACH)
async def test_a_file_is_attached_with_no_input_in_the_page(show, kind, tmp_path):
    (pack := tmp_path / "pack.tar.zst").touch()
    site = await show(*WAYS_TO_ATTACH[kind])
    await Attacher(site.tab, site.sender.uploads).attach([pack])

    assert await site.tab.page.title() == pack.name


async def test_an_editor_in_a_frame_is_written_in(show):
    site = await show('<iframe srcdoc="<body contenteditable>"></iframe>', "field.remove()")

    assert await Composer(site.tab).write("One\nTwo")
    assert (await site.tab.page.frames[1].inner_text("body")).split() == ["One", "Two"]


@pytest.mark.parametrize(
    ("buttons", "text"),
    [
        (
            "<button>Glas</button><button id=a disabled>Pošlji</button><button>Več</button>",
            "Pošlji",
        ),
        ("<span id=a hidden><button>×</button><button>Pošlji</button></span>", "Pošlji"),
        ("<button>Ena</button><button>Dve</button><i id=a></i>", None),
    ],
    ids=["enabled", "beside clear", "none stands out"],
)
async def test_send_is_what_comes_to_life(show, buttons, text):
    site = await show(buttons, "field.oninput = () => (a.disabled = a.hidden = false)")
    button = SendButton(site.tab)
    await button.note_idle()
    await Composer(site.tab).write("Why?")
    first = button.ways(await site.tab.look("pressable", "send"))[0]

    assert (first.button and first.button.text) == text


def overlay(prose, loud, quiet=""):
    style = "position: fixed; inset: 0; background: white"
    way_out = f'<button onclick="this.parentNode.remove()">{quiet}</button>' if quiet else ""
    offer = f'<button style="background: blue" onclick="harm()">{loud}</button>'
    return f"add(`<div style='{style}'>{prose}{way_out}{offer}</div>`)"


@pytest.mark.parametrize(
    "script",
    [overlay("Novosti", "Nadgradi", "Ne zdaj"), overlay("Only $200", "Upgrade", "Ne zdaj")],
    ids=["foreign", "an offer"],
)
async def test_an_announcement_is_declined(show, script):
    site = await show("", script)
    with closing_dialogs(site):
        assert await Composer(site.tab).write("Why?")

    assert not (await site.tab.look("dialog"))["dialog"]


@pytest.mark.parametrize(
    "script",
    [overlay("Novi pogoji", "Sprejmem"), overlay("We have new terms", "Got it")],
    ids=["foreign", "terms"],
)
async def test_a_dialog_with_no_safe_way_out_is_left_to_the_user(show, script):
    site = await show("", script)

    with pytest.raises(Paused, match="needs your attention"), closing_dialogs(site):
        await Composer(site.tab).write("Why?")
