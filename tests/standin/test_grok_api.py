import json

import pytest

from oracle_tui.standin.grok import site as grok
from oracle_tui.standin.questions import Answer, Citation, File
from tests.standin.client import signed_in_client
from tests.support.standin import grok_site


@pytest.fixture
def site():
    with grok_site() as site:
        yield site


def test_an_answer_is_in_flight_and_then_has_its_cards(site):
    cited = [Citation("Docs", "https://example.com/a")]
    site.script(Answer("See [^1].", cited, files=[File("fix.patch", b"patch")]))
    body = {"message": "Why?", "modeId": "heavy", "fileAttachments": []}
    with signed_in_client(site.port, site.account) as http:
        with site.gates.thinking, http.stream("POST", f"{grok.CHATS}/new", json=body) as stream:
            opening = json.loads(next(stream.iter_lines()))["result"]["conversation"]
            path = f"{grok.CHATS}/{opening['conversationId']}"
            during = http.get(f"{path}/response-node").json()
            stub = http.get(f"{path}/responses").json()["responses"][1]
        [question] = site.questions
        site.wait_until(lambda: not question.running)
        after = http.get(f"{path}/response-node").json()
        wanted = {"responseIds": [question.answer_id]}
        [answer] = http.post(f"{path}/load-responses", json=wanted).json()["responses"]
        citation, card = map(json.loads, answer["cardAttachmentsJson"])
        query = {"conversationId": question.conversation_id, "path": "/fix.patch"}
        located = http.get("/rest/conversations/files/content", params=query).json()

        assert http.get(f"/{card['url']}").status_code == 403
        assert http.get(located["downloadSignedUrl"], headers={"Cookie": ""}).content == b"patch"
    assert [node["sender"] for node in during["responseNodes"]] == ["human"]
    assert during["inflightResponses"][0]["parentResponseId"] == question.message_id
    assert (stub["message"], stub["partial"]) == ("", False)
    assert (after["responseNodes"][1]["sender"], after["inflightResponses"]) == ("ASSISTANT", [])
    assert f'<grok:render card_id="{citation["id"]}"' in answer["message"]


def test_an_upload_may_be_as_large_as_the_limit_and_no_larger(site, monkeypatch):
    monkeypatch.setattr(grok, "LARGEST_UPLOAD", 10)
    with signed_in_client(site.port, site.account) as http:
        path, name = "/http/upload-file-v2/direct", {"X-File-Name": "pack.tar.gz"}
        replies = [http.post(path, content=bytes(size), headers=name) for size in (11, 10)]
    assert [reply.status_code for reply in replies] == [413, 200]
