"""Requests are read by their shape, and labels by their names, their places and the site's list."""

import base64
import gzip
import json
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import tiers
from oracle_tui.providers.sending.request_check import Body, Contents
from oracle_tui.providers.sending.states import Draft
from oracle_tui.providers.sending.tier_names import Guess, ListedTier, TierNames

TEXT = "Why does a_b fail?\n\n  See https://example.com/x <b>\nThe attached context-1f.zip is it."
DRAFT = Draft(TEXT, (Path("context-1f.zip"),))
FILE_ID, MESSAGE_ID = "file_0123456789ab", "0a1b2c3d-0000-4000-8000-000000000000"
is_pro = partial(tiers.is_requested, Selection("chatgpt", preset="pro_extended"))


def fault_in(content, draft=DRAFT):
    body = Body(json.dumps(content) if isinstance(content, dict) else content)
    fault = Contents.of(body, draft, {FILE_ID}).fault(draft, is_familiar=bool(body.message_id))
    return fault and fault.words


def form_data(**parts):
    lines = (
        f'--b\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}' for k, v in parts.items()
    )
    return "\r\n".join([*lines, "--b--"])


WHOLE = {"prompt": TEXT, "engine": "gpt-6-pro", "files": [FILE_ID]}
SHAPES = {
    "flat": json.dumps(WHOLE),
    "gzip": gzip.compress(json.dumps(WHOLE).encode()),
    "in a string": json.dumps({"variables": json.dumps(WHOLE)}),
    "socket.io": "42" + json.dumps(["ask", WHOLE]),
    "form": urlencode({"q": TEXT, "model": "gpt-6-pro", "file": FILE_ID}),
    "multipart": form_data(q=TEXT, model="gpt-6-pro", doc=FILE_ID),
    "odd keys": json.dumps({"a": TEXT.split("\n"), "b": {"c": "gpt-6-pro"}, "d": "context-1f.zip"}),
    "nested model": json.dumps(WHOLE | {"engine": {"id": "gpt-6-pro"}, "imageAttachments": []}),
    "escaped": json.dumps(WHOLE | {"prompt": TEXT.replace("_", "\\_").replace("  ", "&#x20; ")}),
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_a_whole_send_is_known_in_any_shape(content):
    body = Body(content)

    assert body.model(is_pro, TEXT) == ("gpt-6-pro", None)
    assert Contents.of(body, DRAFT, {FILE_ID})[:2] == (1, 1)
    assert not fault_in(content)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"files": []}, "lacked an attached file"),
        ({"files": None, "messages": [{"id": MESSAGE_ID}]}, "lacked an attached file"),
        ({"files": [FILE_ID, "another"]}, "not this job's"),
        ({"prompt": TEXT[:40]}, "lacked the question"),
        ({"prompt": ""}, "lacked the question"),
    ],
)
def test_what_is_plainly_missing_is_a_fault(changes, words):
    assert words in fault_in(WHOLE | changes)


def test_what_is_only_unclear_is_none():
    assert not fault_in({"prompt": TEXT, "engine": "gpt-6-pro"})
    assert not fault_in(WHOLE | {"prompt": base64.b64encode(TEXT.encode()).decode()})
    assert not fault_in(WHOLE | {"files": []}, Draft(TEXT))


def test_a_model_in_the_question_or_a_parents_id_is_not_taken():
    body = Body(json.dumps({"lines": ["Is", "gpt-6-mini"], "parent_message_id": MESSAGE_ID}))

    assert (body.model(is_pro, "Is\ngpt-6-mini"), body.message_id) == ((None, None), None)


@given(st.binary() | st.text(), st.text())
def test_any_request_can_be_read(content, query):
    body = Body(content, query)

    assert 0 <= body.share_of(TEXT) <= 1
    assert body.model(is_pro)[0] in (None, *body.strings)


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        *[("gpt-7-pro", True), ("gpt-6", False), ("gpt-6-thinking", False)],
        *[("gpt-6-pro-wm", False), ("gpt-6-mini", False), ("orion-ultra", None)],
    ],
)
def test_only_a_known_name_is_plainly_lesser(model, verdict):
    assert is_pro(model, "standard") is verdict


FOREIGN = ["Hitri", "Srednje", "Visoko", "Zelo visoko", "Najvišje"]


@pytest.mark.parametrize(
    ("labels", "wanted", "guess"),
    [
        (["6 Extra High", "6 High"], "High", Guess(1)),
        (FOREIGN, "Pro", Guess(4)),
        (["Pro", *FOREIGN[3::-1]], "High", Guess(2)),
        (FOREIGN[:3], "Pro", None),
        ([*tiers.TIERS[:4], "Max", "Ultra"], "Pro", None),
        ([*tiers.TIERS[:4], "Max"], "Pro", Guess(4, is_doubtful=True)),
    ],
    ids=["by name", "by place", "reversed", "short", "max is not pro", "one unknown"],
)
def test_a_tier_is_located(labels, wanted, guess):
    assert TierNames(tiers.tier_of, tiers.TIERS).locate(labels, wanted) == guess


def test_the_sites_list_and_earlier_tries_outrank_the_place():
    listed = [ListedTier("Visoko", "Pro"), ListedTier("Zelo visoko", "High")]
    assert TierNames(tiers.tier_of, tiers.TIERS, listed).locate(FOREIGN, "High") == Guess(3)

    tried = TierNames(tiers.tier_of, tiers.TIERS, ruled_out={"Najvišje"})
    assert tried.locate(FOREIGN, "Pro") == Guess(0, is_doubtful=True)
