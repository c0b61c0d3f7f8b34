"""Deep research: the messages that stand for it in the record, and the frame that shows it.

The turn itself ends at once, with a line that only says that the research has begun. The plan, the
progress and the report are in a tool's message, as JSON in a string.
"""

import json
from collections.abc import Iterator
from typing import Any

from oracle_tui.standin import pages
from oracle_tui.standin.chatgpt import messages
from oracle_tui.standin.questions import Answer, ReceivedQuestion, timestamp
from oracle_tui.standin.server import HttpRequest, Response, json_response
from oracle_tui.standin.site import Route, StandIn

CONNECTOR = "connector_openai_deep_research"
TOOL = "api_tool.call_tool"
ACKNOWLEDGEMENT = "I have started the research, and the report will appear here."
ALLOWANCE_SPENT = Answer("", error="You have used all of this month’s research.")
STEPS = ("Read the attached files", "Find sources", "Compare them", "Write the report")
STATUSES = {
    "thinking": "waiting_for_user_response_on_plan",
    "writing": "researching",
    "finished": "completed",
    "stopped": "cancelled",
    "failed": "failed",
}


def exchange(question: ReceivedQuestion, with_state: bool) -> Iterator[messages.Message]:
    yield messages.user_message(question)
    start = {"path": "/Deep Research App/start", "args": {"user_query": question.text}}
    call = {"content_type": "code", "text": json.dumps(start)}
    yield messages.from_assistant(question, "call", call) | {"recipient": TOOL}
    is_allowed = question.answer != ALLOWANCE_SPENT
    receipt = {"allowed": is_allowed, "rate_limit": {"limit_reached": not is_allowed}}
    sdk: dict[str, Any] = {
        "attribution_id": CONNECTOR,
        "tool_response_metadata": {
            "venus_widget_state": {"status": STATUSES["thinking"]},  # It never changes.
            "usage_refund_receipt": receipt if is_allowed else json.dumps(receipt),
        },
    }
    if with_state:
        sdk["widget_state"] = json.dumps(state(question))
    widget = messages.from_assistant(question, "widget", {"content_type": "code", "text": "{}"})
    yield widget | {"author": {"role": "tool", "name": TOOL}, "metadata": {"chatgpt_sdk": sdk}}
    yield acknowledgement(question)


def acknowledgement(question: ReceivedQuestion) -> messages.Message:
    message = messages.from_assistant(question, "answer", messages.as_text(ACKNOWLEDGEMENT))
    return message | {"id": question.answer_id, "channel": "final", "end_turn": True}


def state(question: ReceivedQuestion) -> dict[str, Any]:
    if question.answer == ALLOWANCE_SPENT:
        return {"status": "rate_limited"}
    steps = [{"id": f"step-{n}", "text": text, "status": "pending"} for n, text in enumerate(STEPS)]
    plan = {"plan_id": "plan-1", "version": 1, "title": pages.title([question]), "steps": steps}
    found: dict[str, Any] = {"status": STATUSES[question.phase], "plan": plan}
    if question.phase == "thinking":
        return found
    # The last step stays in progress even when the report is there.
    share = question.written / max(1, len(question.answer.markdown))
    current = min(int(share * len(STEPS)), len(STEPS) - 1)
    statuses = ["completed"] * current + ["in_progress"] + ["pending"] * len(STEPS)
    found["step_statuses_by_plan"] = {"plan-1": {s["id"]: statuses.pop(0) for s in steps}}
    found["research_started_at"] = timestamp(question.received_at)
    found["research_stopped_at"] = question.finished_at and timestamp(question.finished_at)
    return found | ({"report_message": _report(question)} if question.finished else {})


def frame_routes(site: StandIn) -> list[Route]:
    """The frame is on another origin and has no cookies, so the answer's id is its key."""

    def find(answer_id: str) -> ReceivedQuestion:
        return {question.answer_id: question for question in site.questions}[answer_id]

    def show(request: HttpRequest, answer_id: str) -> Response:
        question = find(answer_id)
        # As on the real page, what is drawn lacks the opening and the links.
        report = question.answer.cite(question.text_so_far, lambda n, _: f"[{n + 1}]")
        html = pages.rendered(report.partition("\n\n")[2] or report) if question.finished else ""
        return json_response(state(question) | {"html": html, "error": question.answer.error})

    def press(request: HttpRequest, answer_id: str, button: str) -> Response:
        if button == "stop":
            site.stop(find(answer_id).conversation_id)
        else:
            site.events.append(f"{button}_research")
        return json_response({})

    return [
        (r"GET /page/research/[\w-]+/(?:outer|root)", lambda _: pages.static("research")),
        (r"GET /page/research/([\w-]+)/state", show),
        (r"POST /page/research/([\w-]+)/(start|edit|stop)", press),
    ]


def _report(question: ReceivedQuestion) -> messages.Message:
    answer = question.answer
    text = answer.cite(answer.markdown, messages.citation_token)
    references = [
        {
            "type": "grouped_webpages",
            "matched_text": messages.citation_token(number, citation),
            "safe_urls": [citation.url, messages.tracked(citation.url)],
            "items": [{"title": citation.title, "url": citation.url}],
        }
        for number, citation in enumerate(answer.citations)
    ]
    report = messages.from_assistant(question, "report", messages.as_text(text))
    ending = {"channel": "final", "end_turn": True}
    return report | ending | {"metadata": {"content_references": references}}
