"""What ChatGPT's conversation record proves, and the Markdown that comes out of it."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import markdown
from oracle_tui.providers.chatgpt.messages import Message
from oracle_tui.providers.chatgpt.record import ChatGptConversation, MessagePage, Tree
from oracle_tui.providers.chatgpt.tiers import is_requested, tier_of


def message(role, text="", *, kind="text", metadata=None, **fields):
    content = {"content_type": kind, "parts": text if isinstance(text, list) else [text]}
    usual = {"recipient": "all", "status": "finished_successfully", "end_turn": role != "user"}
    return {"author": {"role": role}, "content": content, "metadata": metadata} | usual | fields


def both_forms(*messages):
    listed = [it | {"id": f"m{n}"} for n, it in enumerate(messages)]
    mapping = {"n-1": {"message": None}} | {
        f"n{n}": {"message": it, "parent": f"n{n - 1}"} for n, it in enumerate(listed)
    }
    tree = msgspec.convert({"mapping": mapping, "current_node": f"n{len(listed) - 1}"}, Tree)
    page = msgspec.convert({"messages": listed, "current_node": listed[-1]["id"]}, MessagePage)
    return ChatGptConversation(tree), ChatGptConversation.from_pages(page, page.messages)


def text_of(text, **metadata):
    raw = message("assistant", text, metadata=metadata, id="a")
    return markdown.of(msgspec.convert(raw, Message))


QUESTION = message("user", "Why?")
ANSWER = message("assistant", "Because.", channel="final")
HIDDEN = {"is_visually_hidden_from_conversation": True}
IMAGE = [{"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}]
LOOKALIKES = [
    message("assistant", "I will look.", channel="commentary"),
    message("assistant", "I will look.", metadata={"is_thinking_preamble_message": True}),
    message("assistant", "Thought for 9s", kind="reasoning_recap"),
    message("assistant", "hmm", kind="thoughts"),
    message("assistant", "print(1)", recipient="python"),
    message("assistant", "Continuing", metadata=HIDDEN),
    message("assistant", "new", kind="yet_to_be_invented"),
    message("system", "", metadata=HIDDEN),
    message("tool", "1"),
]
lookalikes = st.lists(st.sampled_from(LOOKALIKES), max_size=6)


@given(lookalikes, lookalikes)
def test_only_the_final_message_of_the_bound_turn_is_the_answer(before, after):
    others = [message("user", "Why?"), message("assistant", "Another turn's.")]
    for record in both_forms(*others, QUESTION, *before, ANSWER, *after, *others):
        turn = record.turn("m2")
        assert (turn.state, turn.markdown, turn.alternatives) == ("ended", "Because.", ())
    for record in both_forms(*others, QUESTION, *before, *after):
        assert record.turn("m2").state == "idle"


@pytest.mark.parametrize(
    ("replies", "state"),
    [
        ([ANSWER | {"status": "in_progress"}], "running"),
        ([ANSWER, message("assistant", "More", status="in_progress", end_turn=None)], "running"),
        ([ANSWER | {"metadata": {"finish_details": {"type": "interrupted"}}}], "broken"),
        ([ANSWER | {"metadata": {"finish_details": {"type": "max_tokens"}}}], "broken"),
        ([ANSWER | {"metadata": {"is_error": True}}], "broken"),
        ([message("assistant", "")], "broken"),
        ([message("assistant", ""), message("tool", status="in_progress")], "running"),
        ([LOOKALIKES[0], message("user", "Never mind"), ANSWER], "broken"),
        ([message("tool", IMAGE, kind="multimodal_text"), message("assistant", "")], "ended"),
    ],
)
def test_a_turn_has_ended_only_when_it_is_whole(replies, state):
    assert [it.turn("m0").state for it in both_forms(QUESTION, *replies)] == [state, state]


@pytest.mark.parametrize(("current", "text"), [("a", "A"), ("b", "B"), ("elsewhere", "B")])
def test_the_branch_in_view_wins_and_else_the_newest(current, text):
    def node(key, raw, parent):
        return {key: {"message": raw | {"id": key}, "parent": parent}}

    mapping = (
        node("q", QUESTION, None)
        | node("a", message("assistant", "A"), "q")
        | node("b", message("assistant", "B"), "q")
    )
    tree = msgspec.convert({"mapping": mapping, "current_node": current}, Tree)
    turn = ChatGptConversation(tree).turn("q")

    assert (turn.markdown, set(turn.alternatives)) == (text, {"A", "B"} - {text})


def test_only_an_answer_that_is_silent_about_its_end_may_be_whole():
    silent = ANSWER | {"status": None, "end_turn": None}
    turns = [
        both_forms(QUESTION, it)[0].turn("m0") for it in (silent, ANSWER | {"end_turn": False})
    ]

    assert [(it.state, it.may_be_whole) for it in turns] == [("idle", True), ("idle", False)]


def test_a_downgrade_shows_wherever_the_record_puts_it():
    answer = ANSWER | {"metadata": {"model_slug": "gpt-6-pro", "default_model_slug": "gpt-6-pro"}}
    resolved = QUESTION | {"metadata": {"resolved_model_slug": "gpt-5-5-mini"}}
    capped = message("system", metadata={"model_adjustments": ["auto:smaller_model:cap"]})

    assert both_forms(resolved, answer)[0].turn("m0").model == "gpt-5-5-mini"
    assert both_forms(QUESTION, capped, answer)[0].turn("m0").rerouted


def token(*parts):
    return "\ue200" + "\ue202".join(parts) + "\ue201"


@pytest.mark.parametrize(
    ("parts", "reference", "expected"),
    [
        (
            ["cite", "t0"],
            {"alt": "([A](https://a.b/?utm_source=chatgpt.com))"},
            "([A](https://a.b/))",
        ),
        (
            ["cite", "t0"],
            {"items": [{"title": "[A]", "url": "https://a.b/(1)?utm_source=chatgpt.com&x=1"}]},
            r"([\[A\]](https://a.b/%281%29?x=1))",
        ),
        (["filecite", "f0"], {"name": "app.py"}, "(app.py)"),
        (["entity", '["city", "Oslo", 0]'], {}, "Oslo"),
        (["url", "Docs", "https://a.b/"], {}, "[Docs](https://a.b/)"),
        (["image_group", "{}"], {}, ""),
    ],
)
def test_citations_become_links(parts, reference, expected):
    references = [{"matched_text": token(*parts)} | reference]
    text = f"\ue203Known\ue204 {token(*parts)}."

    assert text_of(text, content_references=references) == f"Known {expected}."


@given(st.text(st.characters(exclude_characters="\ue200\ue201\ue202\ue203\ue204")))
def test_text_without_tokens_is_never_changed(text):
    references = [{"matched_text": " ", "alt": ""}, {"matched_text": text, "alt": None}, None]
    assert text_of(text, content_references=references) == text


SEARCHED = {"ref_id": {"turn_index": 7, "ref_type": "search", "ref_index": 1}}
RESULTS = [
    {"state": {"items": [{"ref_id": "turn0search0", "title": "Guide", "url": "https://a.b/g"}]}},
    {"state": {"refid": "turn0file0", "file_name": "notes.md"}},
    SEARCHED | {"title": "News", "url": "https://a.b/n?utm_source=chatgpt.com"},
]
CHART = {"matched_text": token("genui", "{}"), "data": {"data": [{"n": 1, "ms": 5}, {"n": 2}]}}
ROWS = "| n | ms |\n| --- | --- |\n| 1 | 5 |\n| 2 |  |"


@pytest.mark.parametrize(
    ("written", "plain", "expected"),
    [
        ('a_b. <FileCite ref="turn0file0" from={4}/>', r"a\_b.", "a_b. (notes.md)"),
        (
            'So.<New refs={["turn0search0","turn7search1"]}/>',
            "So.",
            "So. ([Guide](https://a.b/g), [News](https://a.b/n))",
        ),
        ('So. <Cite ref="turn9view9"/>\nMore', "So.", "So.\nMore"),
        ('See <Go to="https://a.b/" title="this"/>.', "See.", "See [this](https://a.b/)."),
        ('By: <Who kind="x" value="Ada"/>.', r"By\: Ada\.", "By: Ada."),
        ('<Doc id="1"># A: b\n\nC</Doc>', "# A\\: b\n\nC", "# A: b\n\nC"),
        ("<box><text>Rich</text></box>", "**Rich**", "**Rich**"),
        ("<box gap={2}>\n  One\n\n  <b>Two</b>\n</box>", "One", "One\n\nTwo"),
        ("<box><Chart/></box>", token("genui", "{}"), ROWS),
        ("A\n\n<Plot data={[{n: 1, ms: 5}, {'n': 2}]}/>", "A", f"A\n\n{ROWS}"),
        ("A\n\n{#each [{n:1,ms:5},{n:2}] as it}<row/>{/each}", "A", f"A\n\n{ROWS}"),
        ('A <Quotes ticker="X"/>', "B", "A *[Quotes was left out.]*"),
        (
            '<Source language="html">\n<p>\n  `a` {#b}\n</p>\n</Source>',
            "It",
            "```html\n<p>\n  `a` {#b}\n</p>\n```",
        ),
        ("<Raw>\n<i>a</i>\n</Raw>", "```\n<i>a</i>\n```", "```\n<i>a</i>\n```"),
        ('`<box/>`\n```jsx\n<Cite ref="turn0file0"/>\n```', "Plain", None),
        ("A List<String>, a <br/>, and 1 < 2 > 0", r"A List\<String>, a \<br/>", None),
        ("Write <b>this</b> or <hr/>.", "", None),
    ],
)
def test_a_component_becomes_what_it_carries(written, plain, expected):
    rendering = {"fallbackMarkdown": plain, "appData": RESULTS}
    text = text_of(written, model_dil_v2=rendering, content_references=[CHART])

    assert text == (expected or written)


PIECES = ["<a>", "</a>", "<B x={", "}", "/>", '"', "`", "```\n", "{#if a}", "\n", " ", "<c/>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_markup_costs_the_words_around_it(markup):
    text = text_of(f"First {markup}\n\n>> Last", model_dil_v2={"fallbackMarkdown": "Nothing"})

    assert text.startswith("First") and text.rstrip().endswith("Last")


def test_old_markers_become_links_except_in_code():
    text = "So【3†source】, and【4†L1-L2】. `【3†source】`"
    cited = [{"start_ix": 2, "end_ix": 12, "metadata": {"title": "A", "url": "https://a.b/"}}]

    assert text_of(text, citations=cited) == "So ([A](https://a.b/)), and. `【3†source】`"


def call(arguments, **result):
    return [
        message("assistant", json.dumps(arguments), recipient="any.tool", end_turn=False),
        message("tool", "Done", metadata={"canvas": {"textdoc_id": "d"} | result}),
    ]


def test_text_between_tools_and_in_a_canvas_is_a_part_of_the_answer():
    def edit(pattern, replacement):
        return {"updates": [{"pattern": pattern, "replacement": replacement}]}

    created = call({"name": "a", "type": "code/python", "content": "x = 1\ny = 2"})
    first = [QUESTION, message("assistant", "First.", end_turn=False), *created, ANSWER]
    edits = [*call(edit("x", "lost"), is_failure=True), *call(edit("y = .", r"y = '\n'"))]

    for record in both_forms(*first, QUESTION, *edits, ANSWER):
        assert record.turn("m0").markdown == "First.\n\n```python\nx = 1\ny = 2\n```\n\nBecause."
        assert record.turn("m5").markdown == "```python\nx = 1\ny = '\\n'\n```\n\nBecause."


@pytest.mark.parametrize(("status", "state"), [(3, "running"), (4, "idle"), (None, "idle")])
def test_an_unread_conversation_is_not_running(status, state):
    page = msgspec.convert(
        {"messages": [QUESTION | {"id": "q"}], "async_status": status}, MessagePage
    )

    assert ChatGptConversation.from_pages(page, page.messages).turn("q").state == state


RESEARCH = QUESTION | {"metadata": {"system_hints": ["plugin:connector_openai_deep_research"]}}
STARTED = message("assistant", "I have started.", channel="final")
PLAN = {
    "plan": {
        "plan_id": "p_1",
        "title": "Locks",
        "steps": [{"id": "1", "text": "Read"}, {"id": "2", "text": "Write"}],
    },
    "step_statuses_by_plan": {"p_1": {"1": "completed", "2": "in_progress"}},
}
SOURCES = {
    "matched_text": token("cite", "t0", "t1"),
    "items": [{"title": "A", "url": "https://a.b/"}],
    "safe_urls": ["https://a.b/", "https://c.d/", "https://c.d/?utm_source=chatgpt.com"],
}
REPORT = message(
    "assistant", f"# Locks {token('cite', 't0', 't1')}", metadata={"content_references": [SOURCES]}
)
TASKS = "**Locks**\n\n- [x] Read\n- […] Write"


@pytest.mark.parametrize("place", ["metadata", "text"])
@pytest.mark.parametrize(
    ("status", "state", "text"),
    [
        ("waiting_for_user_response_on_plan", "running", TASKS),
        ("researching", "running", TASKS),
        ("completed", "ended", "# Locks ([A](https://a.b/), [c.d](https://c.d/))"),
        ("cancelled", "broken", TASKS),
        ("rate_limited", "broken", ""),
    ],
)
def test_a_research_is_its_report_and_never_its_acknowledgement(place, status, state, text):
    widget = json.dumps(PLAN | {"status": status, "report_message": REPORT})
    tool = {
        "metadata": message("tool", metadata={"chatgpt_sdk": {"widget_state": widget}}),
        "text": message("tool", f"The latest state of the widget is: {widget}", metadata=HIDDEN),
    }[place]

    for record in both_forms(RESEARCH, tool, STARTED):
        turn = record.turn("m0")
        assert (turn.state, turn.markdown) == (state, text)
        assert turn.is_at_limit == (status == "rate_limited")


def test_a_research_in_an_unknown_form_is_waited_for_but_its_question_is_not():
    asks = message("assistant", "Which locks?", channel="final")

    assert both_forms(RESEARCH, message("tool", "{}"), STARTED)[0].turn("m0").state == "running"
    assert both_forms(RESEARCH, message("tool", "{}"), asks)[0].turn("m0").state == "ended"


def test_sandbox_links_are_files_unless_they_are_examples():
    text = (
        "[`a`](sandbox:/mnt/data/a%20(1).zip) [b](<sandbox:/mnt/data/b c.txt>) [web](https://a.b/c)"
        " [again](sandbox:/mnt/data/a%20(1).zip)\n```\n[no](sandbox:/mnt/data/no)\n```"
    )
    assert [it.name for it in markdown.linked_files(text, "m")] == ["a (1).zip", "b c.txt"]


@pytest.mark.parametrize(
    ("label", "tier"),
    [
        ("5.6 Sol Extra High", "Extra High"),
        ("High 15–60s", "High"),
        ("Thinking effort Pro", "Pro"),
        ("Thinking - Extended", "High"),
        ("Sehr hoch", "Extra High"),
        ("6 极高", "Extra High"),
        ("非常に高い", "Extra High"),
        ("Processing", None),
    ],
)
def test_a_label_names_one_tier(label, tier):
    assert tier_of(label) == tier


@pytest.mark.parametrize(
    ("preset", "model", "effort", "is_it"),
    [
        ("pro_extended", "gpt-9-pro", "standard", True),
        ("pro_extended", "gpt-9-thinking", "max", False),
        ("pro_standard", "gpt-9-pro-wm", None, False),
        ("thinking_heavy", "gpt-9-thinking", "xhigh", True),
        ("thinking_heavy", "gpt-9-thinking", "standard", False),
        ("thinking_light", "gpt-9-thinking-mini", "standard", False),
        ("instant", "gpt-9", None, True),
        ("instant", "gpt-9-thinking", "standard", False),
        ("instant_auto_switch", "gpt-9-thinking", "standard", True),
    ],
)
def test_a_model_is_judged_by_its_class(preset, model, effort, is_it):
    assert is_requested(Selection("chatgpt", preset=preset), model, effort) == is_it
