"""Provider `model`: one call to any model that pi has, with the pack inline as text."""

import asyncio
import re

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pi.models import pi_with_model
from oracle_tui.pi.primitives import Pi, PiModel, Reply
from oracle_tui.providers.contract import Artifact, Delivery, Interrupted, JobHandle
from oracle_tui.providers.model.reply import answer_from, call_failed
from oracle_tui.providers.model.request import Request, build_request, room_in
from oracle_tui.text import count, duration, one_line, size

# Tokens are estimated from bytes. If the provider counts more, it refuses, and we send less.
SHARES_OF_ROOM = (1, 0.6, 0.3)
THROTTLED_SECONDS = 5
THINKING = "high"

_BUSY_STATUS = re.compile(r"\b(?:429|503|529)\b")


class ModelRunner:
    """Each call has a pi process of its own, so nothing is kept between jobs."""

    async def ask(self, handle: JobHandle) -> list[Artifact]:
        return await _ask(handle)

    async def warm_up(self) -> None: ...
    async def stop(self, handle: JobHandle) -> None: ...
    async def release(self, job_id: str) -> None: ...
    async def close(self) -> None: ...


async def _ask(handle: JobHandle) -> list[Artifact]:
    if handle.delivery.state != "not_sent":
        raise call_failed(handle, "The worker stopped during the model call")
    handle.enter("configuring_model")
    advice = "Ask again with one of `pi --list-models`."
    async with pi_with_model(handle.project, handle.selection.requested, advice) as (pi, model):
        room = room_in(model)
        for share in SHARES_OF_ROOM:
            request = await asyncio.to_thread(build_request, handle, model, int(room * share))
            reply = await _call(pi, model, request, handle)
            if reply.text or not reply.overflowed:
                break
            handle.record(Delivery())
            handle.log("The provider found that too long")
            room = min(room, len(request.text.encode()))
    if reply.error and reply.retryable and _was_too_busy(reply.error, reply):
        handle.record(Delivery())
        raise Interrupted(f"{model.name} is busy: {one_line(reply.error)}", THROTTLED_SECONDS)
    handle.keep(answer_from(reply, request, model, handle))
    handle.record(Delivery("accepted"))
    return []


async def _call(pi: Pi, model: PiModel, request: Request, handle: JobHandle) -> Reply:
    written = ""

    def on_delta(kind: str, text: str) -> None:
        nonlocal written
        if kind == "text":
            if not written:
                handle.log("The answer has begun")
            written += text
        handle.show_progress("Writing" if written else "Thinking", written)

    thinking = handle.selection.get("thinking", THINKING) if model.reasoning else "off"
    _log_contents(request, model, handle)
    handle.pause_if_exported()
    handle.record(Delivery("attempted"))
    handle.enter("awaiting_response")
    timeout_ms = handle.config.worker.completion_timeout_ms
    try:
        async with asyncio.timeout(timeout_ms / 1000):
            return await pi.complete(
                model.name,
                prompt_text("model/system"),
                [request.message],
                on_delta,
                thinking_level=thinking,
                # Writing to a cache costs extra, and a follow-up comes after it has expired.
                options={"timeoutMs": timeout_ms, "maxRetries": 0, "cacheRetention": "none"},
            )
    except TimeoutError as error:
        cause = f"{model.name} did not finish within {duration(timeout_ms / 1000)}"
        raise call_failed(handle, cause, written) from error
    except OracleError as error:
        raise call_failed(handle, f"pi gave up: {error.message}", written) from error


def _was_too_busy(error: str, reply: Reply) -> bool:
    """Whether the provider refused before doing any work, so that asking again costs nothing."""
    return not reply.message["content"] and _BUSY_STATUS.search(error) is not None


def _log_contents(request: Request, model: PiModel, handle: JobHandle) -> None:
    listing = request.listing
    for title, paths in (("Did not fit", listing.too_large), ("Not text", listing.not_text)):
        if paths:
            handle.log(f"{title}: {', '.join(one_line(path, 300) for path in paths)}")
    sent = f"{count(len(listing.shown), 'file')}, {size(len(request.text.encode()))} of text"
    handle.log(f"Sending {sent}, to {model.name}")
