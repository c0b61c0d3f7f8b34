"""Provider `model`: one call to any model that pi has, with the pack inline as text."""

import asyncio
import re

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pi.models import pi_with_model
from oracle_tui.pi.primitives import Model, Pi, Reply, user_message
from oracle_tui.providers.contract import Artifact, Delivery, Interrupted, JobHandle
from oracle_tui.providers.model.reply import answer_from, cut_short
from oracle_tui.providers.model.request import Request, build_request, room_in
from oracle_tui.text import count, duration, one_line, size

# Tokens are estimated from bytes. If the provider counts more, it refuses, and we send less.
SHARES_OF_ROOM = (1, 0.6, 0.3)
THROTTLED_SECONDS = 5

_TURNED_AWAY = re.compile(r"\b(?:429|503|529)\b")


async def ask(handle: JobHandle) -> list[Artifact]:
    if handle.delivery.state != "not_sent":
        raise cut_short(handle, "The worker stopped during the model call")
    handle.enter("configuring_model")
    choose = "Ask again with one of `pi --list-models`."
    async with pi_with_model(handle.project, handle.selection.requested, choose) as (pi, model):
        room = room_in(model)
        for share in SHARES_OF_ROOM:
            request = await asyncio.to_thread(build_request, handle, model, int(room * share))
            reply = await _call(pi, model, request, handle)
            if reply.text or not reply.overflowed:
                break
            handle.record(Delivery())
            handle.log("The provider found that too long")
            room = min(room, len(request.text.encode()))
    if reply.error and reply.retryable and _was_turned_away(reply.error, reply):
        handle.record(Delivery())
        raise Interrupted(f"{model.name} is busy: {one_line(reply.error)}", THROTTLED_SECONDS)
    handle.keep(answer_from(reply, request, model, handle))
    handle.record(Delivery("accepted"))
    return []


async def _call(pi: Pi, model: Model, request: Request, handle: JobHandle) -> Reply:
    written: list[str] = []

    def on_delta(kind: str, text: str) -> None:
        if kind == "text":
            if not written:
                handle.log("The answer has begun")
            written.append(text)

    _log_contents(request, model, handle)
    handle.record(Delivery("attempted"))
    handle.enter("awaiting_response")
    patience_ms = handle.config.worker.completion_timeout_ms
    try:
        async with asyncio.timeout(patience_ms / 1000):
            return await pi.complete(
                model.name,
                prompt_text("model/system"),
                [user_message(request.text)],
                on_delta,
                thinking_level="high" if model.reasoning else "off",
                # Writing to a cache costs extra, and a follow-up comes after it has expired.
                options={"timeoutMs": patience_ms, "maxRetries": 0, "cacheRetention": "none"},
            )
    except TimeoutError as error:
        cause = f"{model.name} did not finish within {duration(patience_ms / 1000)}"
        raise cut_short(handle, cause, "".join(written)) from error
    except OracleError as error:
        raise cut_short(handle, f"pi gave up: {error.message}", "".join(written)) from error


def _was_turned_away(error: str, reply: Reply) -> bool:
    """Before any work was done or paid for, so that asking again is no second question."""
    return not reply.message["content"] and _TURNED_AWAY.search(error) is not None


def _log_contents(request: Request, model: Model, handle: JobHandle) -> None:
    listing = request.listing
    for title, paths in (("Did not fit", listing.too_large), ("Not text", listing.not_text)):
        if paths:
            handle.log(f"{title}: {', '.join(one_line(path, 300) for path in paths)}")
    sent = f"{count(len(listing.shown), 'file')}, {size(len(request.text.encode()))} of text"
    handle.log(f"Sending {sent}, to {model.name}")
