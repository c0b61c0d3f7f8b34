import json
import subprocess
from hashlib import sha256

import httpx
import pytest
from msgspec import ValidationError

from oracle_tui.locations import PYTHON
from oracle_tui.standin import account
from oracle_tui.standin.questions import Answer, Citation, File
from tests.standin.client import ask, cookie_header, signed_in_client, upload
from tests.support.standin import chatgpt_site


@pytest.fixture
def site():
    with chatgpt_site() as site:
        yield site


@pytest.fixture
def http(site):
    with signed_in_client(site.port, site.account) as http:
        yield http


def answered(site):
    site.wait_until(lambda: not site.questions[-1].running)
    return site.questions[-1]


def main_line(http, question):
    tree = http.get(f"/backend-api/conversation/{question.conversation_id}").json()
    line, node = [], tree["mapping"][tree["current_node"]]
    while node["message"]:
        line.insert(0, node["message"])
        node = tree["mapping"][node["parent"]]
    return line


def test_the_site_records_what_it_received(site, http):
    stream = ask(http, "Why?", [upload(http, "pack.zip", b"bytes")]).text
    question = answered(site)

    [attachment] = question.attachments
    assert (question.text, question.model, question.effort) == ("Why?", "gpt-6-pro", "standard")
    assert (attachment.name, attachment.sha256) == ("pack.zip", sha256(b"bytes").hexdigest())
    assert question.conversation_id in stream
    assert "stream_handoff" in stream
    assert question.answer.markdown not in stream


def test_the_record_holds_every_look_alike_of_the_answer(site, http):
    site.switch(components=False)
    site.switch(trailing_node=True)
    cited = [Citation("Docs", "https://example.com/a")]
    site.script(Answer("See [^1].\n```\nx\n```", cited, preamble="Soon.", resolved_model="mini"))
    ask(http)

    opening, user, _, preamble, recap, final, trailing = main_line(http, answered(site))

    assert [m["end_turn"] for m in (opening, recap, final, trailing)] == [True] * 4
    assert (preamble["channel"], preamble["status"]) == ("commentary", "finished_successfully")
    assert user["metadata"]["resolved_model_slug"] == "mini"
    assert final["metadata"]["model_slug"] == "gpt-6-pro"
    matched = [reference["matched_text"] for reference in final["metadata"]["content_references"]]
    assert matched == ["\ue200cite\ue202turn0search0\ue201", "```\nx\n```", " "]
    assert final["content"]["parts"] == [f"See {matched[0]}.\n```\nx\n```"]


def test_pages_of_the_record_add_up_to_the_tree(site, http):
    ask(http)
    first = answered(site)
    for _ in range(2):
        ask(http, conversation_id=first.conversation_id)
        answered(site)
    path = f"/backend-api/conversations/{first.conversation_id}"

    newest = http.get(path, params={"num_turns": 2}).json()
    older = http.get(f"{path}/messages", params={"before": newest["page_info"]["start_cursor"]})

    assert newest["page_info"]["has_previous_page"]
    assert older.json()["messages"] + newest["messages"] == main_line(http, first)[1:]


def test_stop_ends_a_held_generation_for_good(site, http):
    site.script("0123456789")
    with site.gates.midway:
        ask(http)
        site.gates.midway.wait_for_arrival()
        [question] = site.questions
        assert main_line(http, question)[-1]["status"] == "in_progress"
        http.post(
            "/backend-api/stop_conversation", json={"conversation_id": question.conversation_id}
        )
        site.wait_until(lambda: question.stopped)

    final = main_line(http, question)[-1]
    assert final["content"]["parts"] == ["01234"]
    assert final["metadata"]["finish_details"] == {"type": "interrupted"}


@pytest.mark.parametrize(
    ("send", "status", "stored"),
    [("lost", 502, 0), ("unconfirmed", 502, 1), ("blocked", 403, 0), ("too_long", 413, 0)],
)
def test_a_failed_send_may_have_been_stored(site, http, send, status, stored):
    site.switch(send=send)
    assert (ask(http).status_code, len(site.questions)) == (status, stored)


def test_reads_fail_as_often_as_told_and_are_counted(site, http):
    ask(http)
    path = f"/backend-api/conversation/{answered(site).conversation_id}"
    site.switch(read_status=429, read_failures=2)

    assert [http.get(path).status_code for _ in range(3)] == [429, 429, 200]
    assert site.record_reads == 3
    assert http.get(path, headers={"Authorization": ""}).status_code == 401
    assert http.get("/backend-api/conversation/WEB:123").status_code == 400


def test_files_are_located_and_then_fetched(site, http):
    site.script(Answer("Done.", files=[File("a/out.zip", b"A"), File("old.txt", expired=True)]))
    ask(http)
    question = answered(site)

    def locate(name):
        query = {"message_id": question.answer_id, "sandbox_path": f"/mnt/data/{name}"}
        path = f"/backend-api/conversation/{question.conversation_id}/interpreter/download"
        return http.get(path, params=query).json()

    assert http.get(locate("a/out.zip")["download_url"]).content == b"A"
    assert locate("old.txt") == {"status": "error", "error_code": "ace_pod_expired"}


def test_a_rotated_token_signs_its_other_holder_out(site, http, monkeypatch):
    monkeypatch.setattr(account, "GRACE_SECONDS", 0)
    site.switch(rotate_tokens=True)
    chunked = {"Cookie": cookie_header(site.cookies(chunked=True))}

    renewed = http.get("/api/auth/session", headers=chunked)
    stale = http.get("/api/auth/session", headers=chunked)

    assert "accessToken" in renewed.json()
    assert site.account.token in renewed.headers["Set-Cookie"]
    assert (stale.status_code, list(stale.json())) == (200, ["WARNING_BANNER"])
    assert http.get("/backend-api/me").json()["id"].startswith("ua-")


def test_a_misspelt_switch_is_refused(site):
    with pytest.raises(ValidationError, match="shel"):
        site.switch(shel="old")
    with pytest.raises(ValidationError, match="sned"):
        site.switch(renamed={"sned"})


def test_a_site_serves_https_under_the_real_name_and_can_be_controlled(tmp_path):
    pem = tmp_path / "site.pem"
    key = ["-newkey", "rsa:2048", "-nodes", "-keyout", pem, "-out", pem, "-subj", "/CN=standin"]
    subprocess.run(["openssl", "req", "-x509", *key], check=True, capture_output=True)
    command = [*PYTHON, "oracle_tui.standin", "chatgpt", "--host", "chatgpt.com", "--pem", pem]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            url = httpx.URL(json.loads(process.stdout.readline())["url"])
            loopback, name = url.copy_with(host="127.0.0.1"), {"Host": url.host}
            with httpx.Client(
                base_url=loopback, headers=name, verify=False, trust_env=False
            ) as http:
                healthy = http.get("/")
                state = http.post("/control/switches", json={"challenge": True}).json()
                challenged = http.get("/")
        finally:
            process.terminate()

    assert (url.scheme, url.host, healthy.status_code) == ("https", "chatgpt.com", 200)
    assert state["cookies"][0]["domain"] == ".chatgpt.com"
    assert (challenged.status_code, challenged.headers["cf-mitigated"]) == (403, "challenge")


RESEARCH = {"system_hints": ["plugin:connector_openai_deep_research"]}


def research_state(http, question):
    record = http.get(f"/backend-api/conversations/{question.conversation_id}").json()
    [sdk] = [m["metadata"]["chatgpt_sdk"] for m in record["messages"] if m["author"]["name"]]
    return json.loads(sdk["widget_state"])


def test_research_looks_like_a_finished_turn_from_the_start(site, http):
    site.script(Answer("# Locks\n\nOne writer.[^1]", [Citation("A", "https://example.com/a")]))
    with site.gates.midway:
        ask(http, **RESEARCH)
        site.gates.midway.wait_for_arrival()
        [question] = site.questions
        status = http.get(f"/backend-api/conversation/{question.conversation_id}/stream_status")
        *_, tool, line = main_line(http, question)
        assert (status.json()["status"], line["end_turn"]) == ("COMPLETE", True)
        assert "widget_state" not in tool["metadata"]["chatgpt_sdk"]
        assert research_state(http, question)["status"] == "researching"
    state = research_state(http, answered(site))

    assert state["report_message"]["content"]["parts"][0].startswith("# Locks")
    assert state["step_statuses_by_plan"]["plan-1"]["step-3"] == "in_progress"


def test_research_with_no_allowance_left(site, http):
    site.switch(research_spent=True)
    ask(http, **RESEARCH)
    assert research_state(http, answered(site)) == {"status": "rate_limited"}


def test_the_chats_of_a_project_are_listed_only_there(site, http):
    listing = http.get("/backend-api/gizmos/snorlax/sidebar?limit=50").json()
    last = http.get(f"/backend-api/gizmos/snorlax/sidebar?cursor={listing['cursor']}").json()
    project = last["items"][0]["gizmo"]["gizmo"]["id"]
    ask(http, conversation_mode={"kind": "gizmo_interaction", "gizmo_id": project})

    [chat] = http.get(f"/backend-api/gizmos/{project}/conversations").json()["items"]
    assert chat["id"] == site.questions[0].conversation_id
    assert http.get("/backend-api/conversations").json()["items"] == []
