"""Grok's records, cards and frames, without a browser."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from oracle_tui.providers import site_data
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.contract import Delivery
from oracle_tui.providers.cookies import sign_in_cookies
from oracle_tui.providers.grok import cards, images
from oracle_tui.providers.grok.frames import Frames
from oracle_tui.providers.grok.record import GrokConversation
from oracle_tui.providers.sending.states import Sending, SendRequest, delivery_in

THREAD = "0a1b2c3d-0000-4000-8000-000000000001"
KEYS = [
    "type",
    "model",
    "status",
    "error",
    "message",
    "url",
    "id",
    "fileName",
    "partial",
    "sender",
    "cardType",
    "metadata",
]

documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "error", "response.done"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)
words = st.text("ab <>/*[]!\n\t_é😄\r", max_size=12)


def tag(card_id, is_closed=False):
    opening = f'\u2060<grok:render card_id="{card_id}" type="render_inline_citation"'
    return opening + ("/>" if is_closed else '>\n<argument name="n">7</argument>\n</grok:render>')


def conversation(*replies, inflight=(), **question):
    asked = {"responseId": "q", "sender": "human", "message": "Why?", **question}
    answers = [
        {"responseId": f"a{n}", "sender": "ASSISTANT", "parentResponseId": "q", **reply}
        for n, reply in enumerate(replies)
    ]
    nodes = [{"responseId": it["responseId"]} for it in (asked, *answers)]
    return GrokConversation.parse(
        {"responseNodes": nodes, "inflightResponses": list(inflight)},
        {"responses": [asked, *answers]},
    )


@given(st.lists(st.tuples(words, st.booleans())), words)
def test_only_tags_are_taken_out_of_an_answer(pieces, tail):
    message = "".join(text + tag("unknown", is_closed) for text, is_closed in pieces) + tail

    assert cards.markdown(message, {}) == "".join(text for text, _ in pieces) + tail


@given(st.text("ab[]\\ \n()!", max_size=12), st.text("ab() <>\\\n", max_size=12), st.booleans())
def test_a_citation_is_always_one_link(title, path, is_closed):
    deck = cards.parse([json.dumps({"id": "c", "title": title, "url": f"https://a.org/{path}"})])
    [line] = MarkdownIt().parseInline(cards.markdown(f"Yes!{tag('c', is_closed)}", deck))

    links = [it.attrs["href"] for it in line.children if it.type == "link_open"]
    assert [it[:14] for it in links] == ["https://a.org/"]
    assert line.children[-1].type == "link_close"


def test_code_keeps_its_own_tags_and_an_open_tag_swallows_nothing():
    code = f"```xml\n{tag('x')}\n```\n`<grok:render/>`"
    assert cards.markdown(code, {}) == code
    assert cards.markdown(f'<grok:render a="b">Kept.\n\nToo.</grok:render>{tag("x")}', {}) == (
        "Kept.\n\nToo."
    )


def test_cards_alone_make_an_answer():
    deck = [
        "not JSON",
        json.dumps({"id": "f", "type": "render_file", "file_name": "a.c", "url": "users/u/a.c"}),
        {"cardType": "rendered_file_card", "fileName": "../b.c"},
        json.dumps({"id": "i", "image_chunk": {"imageUrl": "u/part-0/image.jpg"}}),
        json.dumps({"id": "i", "image_chunk": {"imageUrl": "u/image.jpg"}}),
        json.dumps({"id": "j", "url": "javascript:alert(1)"}),
    ]
    reply = {"message": tag("f") + tag("j"), "cardAttachmentsJson": deck}
    turn = conversation(reply | {"generatedImageUrls": ["u/image.jpg"]}).turn("q")

    assert (turn.state, turn.markdown) == ("ended", "`a.c`")
    assert [it.name for it in turn.offers] == ["a.c", "b.c", "image-1.jpg"]


@given(
    st.sampled_from(["", " ", "Text"]),
    st.booleans(),
    st.sampled_from(["assistant", "ASSISTANT", "human"]),
    st.sampled_from(["q", "another"]),
    st.sampled_from([[], ["a0"], [{"parentResponseId": "q"}], [{"parentResponseId": "later"}]]),
)
def test_a_turn_ends_only_with_every_proof(message, partial, sender, parent, inflight):
    reply = {"message": message, "partial": partial, "sender": sender, "parentResponseId": parent}
    is_idle = inflight in ([], [{"parentResponseId": "later"}])
    is_whole = message == "Text" and not partial and sender != "human" and parent == "q"

    expected = "running" if not is_idle else "ended" if is_whole else "idle"
    assert conversation(reply, inflight=inflight).turn("q").state == expected


def test_the_newest_whole_reply_counts():
    replies = [{"message": "Old"}, {"message": "New"}, {"message": "Cut", "partial": True}]

    assert conversation(*replies).turn("q").markdown == "New"


@pytest.mark.parametrize(("severity", "state"), [("NORMAL", "ended"), ("FATAL", "broken")])
def test_only_a_tools_error_leaves_the_answer_whole(severity, state):
    errors = [{"message": "No", "severity": f"STREAM_ERROR_SEVERITY_{severity}"}]

    assert conversation({"message": "Text", "streamErrors": errors}).turn("q").state == state


@pytest.mark.parametrize(
    ("model", "requested", "observed"),
    [
        ("grok-3", {"model": "heavy"}, "heavy"),
        ("grok-4", {"model": "grok-4", "mode": "MODEL_MODE_EXPERT"}, "MODEL_MODE_EXPERT"),
        ("grok-4-fast", {"mode": "heavy"}, "grok-4-fast"),
        ("grok-4", {}, "grok-4"),
        ("", {}, None),
    ],
)
def test_the_mode_is_read_wherever_the_record_names_it(model, requested, observed):
    reply = {"message": "Text", "model": model, "metadata": {"request_metadata": requested}}

    assert conversation(reply).turn("q").model == observed


@pytest.mark.parametrize(
    ("fields", "listed"),
    [
        ({}, None),
        ({"fileAttachments": ["id"], "fileAttachmentsMetadata": [{"fileMetadataId": "id"}]}, None),
        ({"fileAttachments": [], "fileAttachmentsMetadata": []}, ""),
        ({"fileAttachments": [{"name": "p.gz"}]}, '[[{"name": "p.gz"}], null, null]'),
    ],
)
def test_files_are_missing_only_where_the_record_says_so(fields, listed):
    assert conversation(**fields).questions()[0].attachments == listed


@given(
    st.dictionaries(
        st.sampled_from([*KEYS, "streamErrors", "cardAttachmentsJson", "generatedImageUrls"]),
        documents,
    )
)
def test_an_odd_record_is_unreadable_or_proves_no_empty_answer(reply):
    try:
        turn = conversation(reply).turn("q")
    except Unreadable:
        return
    assert turn.state != "ended" or turn.markdown or turn.offers


def exchange(received):
    """A send that has left, after these frames have come back."""
    sending = Sending()
    sending.leave(SendRequest())
    tab = SimpleNamespace(data=site_data.built_in("grok"))
    frames = Frames(SimpleNamespace(sending=sending, tab=tab, likely_conversation=None))
    for event in received:
        frames.receive(json.dumps({"event": event}))
    return sending


CREATED = {"type": "response.created", "response": {"conversationId": THREAD}}
FAILED = {"type": "response.done", "response": {"status_details": {"reason": "stream_error"}}}


def test_frames_show_the_thread_and_a_failure():
    spent = {"type": "response.grok.output", "stream_error": {"kind": "usage_limit_reached"}}
    sending = exchange([CREATED, spent, FAILED])

    assert (sending.state.conversation_id, sending.failure) == (THREAD, "usage_limit_reached")
    assert exchange([FAILED]).refusal.status == 400
    late_limit = exchange([CREATED, {"type": "error", "message": "Weekly limit reached"}])
    assert (late_limit.failure, late_limit.refusal) == ("Weekly limit reached", None)
    done = {"type": "response.done", "status": "completed", "output": [{"error": "A tool's"}]}
    assert exchange([CREATED, done]).failure == ""


@given(st.lists(documents))
def test_odd_frames_never_name_a_thread(received):
    assert delivery_in(exchange(received).state, Delivery()).conversation_id is None


def test_images_come_only_from_the_sites_own_hosts():
    site = "https://grok.com"
    assert images.address(site, "users/u/a.jpg") == "https://assets.grok.com/users/u/a.jpg"
    for key in ("//a.test/x", "https://notgrok.com/x", "https://a.test\\@grok.com/", "file:///x"):
        with pytest.raises(Unreadable):
            images.address(site, key)


def test_the_login_to_x_is_never_taken():
    places = {"sso": ".grok.com", "sso-rw": "grok.com", "auth_token": ".x.com", "ct0": ".grok.com"}
    jar = [{"name": name, "value": "v", "domain": domain} for name, domain in places.items()]
    taken = sign_in_cookies(jar, "https://grok.com/", site_data.built_in("grok").cookies)

    assert [cookie["name"] for cookie in taken] == ["sso", "sso-rw"]
