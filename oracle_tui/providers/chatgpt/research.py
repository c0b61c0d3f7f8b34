"""A deep research: its plan, its progress and its report, which are all in a tool's message.

The reply that follows that message only acknowledges the start, yet it looks like an answer.
"""

from collections.abc import Sequence

import msgspec

from oracle_tui.providers.chatgpt import markdown
from oracle_tui.providers.chatgpt.messages import Json, Message
from oracle_tui.providers.json_search import decode, find, objects
from oracle_tui.providers.site import Turn

STATE_IN_TEXT = "The latest state of the widget is:"
FAILED = ("failed", "error", "cancelled", "expired")
LONGEST_ACKNOWLEDGEMENT = 600
MARKS = {"completed": "x", "in_progress": "…"}


def is_asked_for(question: Message) -> bool:
    return "research" in str(question.meta("system_hints"))


def turn(question: Message, replies: Sequence[Message]) -> Turn | None:
    """The turn as its research stands. None if the model has started none."""
    state = next(filter(None, map(_state, reversed(replies))), {})
    if not (state or _has_started(question, replies)):
        return None
    status, plan = state.get("status"), _plan(state)
    if status == "completed" and (report := _report(state)):
        return Turn(
            "ended",
            markdown.of(report, replies),
            markdown.offers([report], [report]),
            model=report.meta("model_slug") or "deep research",
            work="research",
        )
    if status == "rate_limited" or (not state.get("research_started_at") and _is_refused(replies)):
        problem = "the allowance for deep research is used up"
        return Turn("broken", problem=problem, is_at_limit=True, work="research")
    if status in FAILED:
        return Turn("broken", plan, problem=f"the site marks it `{status}`", work="research")
    steps = plan.count("\n- [")
    activity = (
        f"Researching, {plan.count('- [x]')} of {steps} steps done" if steps else "Researching"
    )
    is_planning = not state or "plan" in str(status)
    return Turn(
        "running",
        plan,
        activity="Planning the research" if is_planning else activity,
        work="research",
    )


def _state(message: Message) -> Json:
    """The live state. `venus_widget_state`, beside it, stays as it was at the start."""
    if message.author.role != "tool":
        return {}
    sdk = message.meta("chatgpt_sdk")
    stored = sdk.get("widget_state") if isinstance(sdk, dict) else None
    state = stored or message.body.partition(STATE_IN_TEXT)[2]
    state = decode(state) if isinstance(state, str) else state
    if not (isinstance(state, dict) and "status" in state):
        return {}
    return state if state.keys() & {"plan", "report_message"} or _is_research(message) else {}


def _is_research(message: Message) -> bool:
    return "deep_research" in (find(message.meta("chatgpt_sdk"), str, "attribution_id") or "")


def _has_started(question: Message, replies: Sequence[Message]) -> bool:
    """In a form that we do not know, it is a tool's call and a few words that ask nothing."""
    if any(map(_is_research, replies)):
        return True
    said = "".join(it.text for it in replies if it.is_answer)
    is_brief = len(said) < LONGEST_ACKNOWLEDGEMENT and not set(said) & set("?？؟")
    has_call = any(it.author.role == "tool" or it.recipient not in ("all", None) for it in replies)
    return is_asked_for(question) and is_brief and has_call


def _is_refused(replies: Sequence[Message]) -> bool:
    for sdk in objects([message.meta("chatgpt_sdk") for message in replies]):
        receipt = sdk.get("usage_refund_receipt")
        receipt = decode(receipt) if isinstance(receipt, str) else receipt
        allowed = find(receipt, bool, "allowed")
        # The last run that is allowed also reaches the limit.
        if allowed is False or (allowed is None and find(receipt, bool, "limit_reached")):
            return True
    return False


def _report(state: Json) -> Message | None:
    try:
        report = msgspec.convert({"id": ""} | state["report_message"], Message)
    except (KeyError, TypeError, msgspec.ValidationError):
        return None
    return report if report.text.strip() and report.status != "in_progress" else None


def _plan(state: Json) -> str:
    """The plan as a list of tasks."""
    plan = find(state, dict, "plan") or {}
    if not (steps := [it for it in objects(find(plan, list, "steps")) if it.get("text")]):
        return ""
    statuses = (find(state, dict, "step_statuses_by_plan") or {}).get(plan.get("plan_id")) or {}
    marks = (MARKS.get(str(statuses.get(it.get("id"), it.get("status"))), " ") for it in steps)
    lines = (f"- [{mark}] {it['text']}" for mark, it in zip(marks, steps, strict=True))
    return "\n".join([f"**{find(plan, str, 'title') or 'Plan'}**", "", *lines])
