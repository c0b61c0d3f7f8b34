"""What is read from the page's own traffic: streamed replies, and where endpoints have moved."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.chatgpt.stream import EventStream
from oracle_tui.providers.endpoints import moved_alike
from oracle_tui.providers.grok.record import FrameStream

TEXT = "/message/content/parts/0"


def message(key, role, text, **fields):
    content = {"content_type": "text", "parts": [text]}
    return {"id": key, "author": {"role": role}, "content": content, "metadata": {}} | fields


def events(ending):
    last = [
        {"p": "/message/status", "o": "replace", "v": "finished_successfully"},
        {"p": "/message/end_turn", "o": "replace", "v": True},
        {"p": "/message/metadata", "o": "append", "v": {"finish_details": {"type": ending}}},
    ]
    return [
        {"type": "input_message", "input_message": message("q", "user", "Why?")},
        {"v": {"message": message("t", "tool", "", metadata={"reasoning_title": "Searching"})}},
        {"v": {"message": message("a", "assistant", "Be", status="in_progress")}},
        {"p": TEXT, "o": "append", "v": "ca"},
        {"v": "use \ue200cite"},
        {"o": "patch", "v": [{"p": TEXT, "o": "append", "v": "\ue202x\ue201so."}]},
        {"v": last},
        {"type": "message_stream_complete"},
    ]


def streamed(sent, question="q"):
    stream = EventStream()
    for event in sent:
        stream.feed(b"data: " + json.dumps(event).encode())
    return stream.streamed(question)


def test_a_stream_gives_the_text_so_far_and_only_at_its_end_the_turn():
    so_far, whole = streamed(events("stop")[:5]), streamed(events("stop"))

    assert (so_far.text, so_far.activity, so_far.turn) == ("Because ", "Searching", None)
    assert (whole.turn.markdown, whole.is_whole) == ("Because so.", True)


@pytest.mark.parametrize(
    ("ending", "question"), [("interrupted", "q"), ("", "q"), ("stop", "other")]
)
def test_a_stream_proves_only_a_natural_end_of_our_own_turn(ending, question):
    result = streamed(events(ending), question)

    assert (result.turn, bool(result.failure)) == (None, ending == "interrupted")


values = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(["", TEXT, "append", "patch", "truncate", "/message"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["p", "o", "v", "message", "id"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(st.lists(values, max_size=4))
def test_odd_events_never_prove_an_answer(odd):
    assert streamed([*events("stop")[:4], *odd]).turn is None


@pytest.mark.parametrize(("status", "is_whole"), [("completed", True), ("cancelled", False)])
def test_groks_frames_give_its_answer_without_its_reasoning(status, is_whole):
    stream = FrameStream()
    for channel, text in [("ANALYSIS", "Hmm"), ("ASSISTANT_RESPONSE", "Yes"), (None, None)] * 2:
        chunk = {"type": "response.chunk", "text": {"channel": f"CHANNEL_{channel}", "text": text}}
        done = {"type": "response.done", "response": {"status": status}}
        stream.feed(json.dumps({"event": chunk if channel else done}))

    assert (stream.streamed().text, stream.streamed().is_whole) == ("Yes", is_whole)


@pytest.mark.parametrize(
    ("old", "new", "path", "expected"),
    [
        (
            "/api/chats?n=1",
            "/v2/x/chats",
            "/api/chat/{id}/status?a=1",
            "/v2/x/chat/{id}/status?a=1",
        ),
        ("/api/chats/{id}", "/api/threads/{id}", "/api/chat/{id}/s", "/api/thread/{id}/s"),
        ("/rest/app/chats", "/v2/chats", "/rest/app/chats/{id}", "/v2/chats/{id}"),
        ("/api/chats", "/v2/chats", "/other/session", None),
        ("/api/chats", "/api/chats?n=5", "/api/models", None),
    ],
)
def test_an_endpoint_is_guessed_to_move_as_its_neighbour_did(old, new, path, expected):
    assert next(moved_alike(path, old, new), None) == expected
