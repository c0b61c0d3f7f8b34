"""A ChatGPT conversation in the two forms that the API gives: a tree, and pages."""

from collections.abc import Iterator
from typing import Any

from oracle_tui.standin import pages
from oracle_tui.standin.chatgpt import messages, research
from oracle_tui.standin.chatgpt.projects import projects
from oracle_tui.standin.questions import ReceivedQuestion, timestamp
from oracle_tui.standin.switches import Switches

ROOT = "client-created-root"
STILL_WORKING, UNREAD = 3, 4


def tree(
    conversation: list[ReceivedQuestion], switches: Switches, with_widgets: bool = False
) -> dict[str, Any]:
    mapping: dict[str, Any] = {ROOT: {"id": ROOT, "message": None, "parent": None, "children": []}}

    def add(message: messages.Message, parent: str) -> str:
        node: str = message["id"]
        mapping[node] = {"id": node, "message": message, "parent": parent, "children": []}
        mapping[parent]["children"].append(node)
        return node

    current = add(messages.system_message(conversation[0]), ROOT)
    for question in conversation:
        for message in _exchange(question, switches, with_widgets):
            current = add(message, current)
        if question.answer.rival and question.finished:
            add(messages.rival_message(question), question.message_id)
    return _summary(conversation, switches) | {"mapping": mapping, "current_node": current}


def page(
    conversation: list[ReceivedQuestion], switches: Switches, turns: int, before: str | None
) -> dict[str, Any]:
    """The last `turns` exchanges ahead of the cursor `before`."""
    ids = [question.message_id for question in conversation]
    end = ids.index(before) if before else len(ids)
    start = max(0, end - turns)
    flat = [m for q in conversation[start:end] for m in _exchange(q, switches)]
    *_, current = _exchange(conversation[-1], switches)
    return _summary(conversation, switches) | {
        "messages": flat,
        "current_node": current["id"],
        "page_info": {"has_previous_page": start > 0, "start_cursor": ids[start]},
    }


def listing(conversation: list[ReceivedQuestion], switches: Switches) -> dict[str, Any]:
    summary = _summary(conversation, switches)
    times = {key: timestamp(summary[key]) for key in ("create_time", "update_time")}
    return {
        "id": summary["conversation_id"],
        "title": summary["title"],
        "gizmo_id": summary["gizmo_id"],
        **times,
    }


def _exchange(
    question: ReceivedQuestion, switches: Switches, with_widgets: bool = True
) -> Iterator[messages.Message]:
    if question.is_research:
        return research.exchange(question, with_widgets)
    return messages.exchange(question, switches)


def _summary(conversation: list[ReceivedQuestion], switches: Switches) -> dict[str, Any]:
    last = conversation[-1]
    status = STILL_WORKING if last.running else UNREAD if switches.unread else None
    return {
        "title": pages.title(conversation),
        "conversation_id": last.conversation_id,
        "create_time": conversation[0].received_at,
        "update_time": last.updated_at,
        "default_model_slug": "auto",
        "is_archived": False,
        "gizmo_id": next((it.id for it in projects(switches) if it.name == last.project), None),
        "async_status": switches.research_status if last.is_research else status,
    }
