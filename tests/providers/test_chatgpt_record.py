"""What ChatGPT's conversation record proves, and the Markdown that comes out of it."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import markdown
from oracle_tui.providers.chatgpt.messages import Message
from oracle_tui.providers.chatgpt.record import Conversation, Page, Tree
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
    page = msgspec.convert({"messages": listed, "current_node": listed[-1]["id"]}, Page)
    return Conversation(tree), Conversation.from_pages(page, page.messages)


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
    message("assistant", "So far", end_turn=False),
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
    turn = Conversation(tree).turn("q")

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


def test_generated_interface_gives_way_to_plain_text_but_code_does_not():
    plain = {"fallbackMarkdown": "Plain"}
    code = "Use `<box>`:\n```jsx\n<Cite ref={1} />\n```"

    assert text_of("<box>Rich</box>", model_dil_v2=plain) == "Plain"
    assert text_of(code, model_dil_v2=plain) == code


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
