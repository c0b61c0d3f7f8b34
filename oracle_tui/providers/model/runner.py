"""Provider `model`: one call to any model that pi has, with the pack inline as text."""

import asyncio
import re

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pack.manifest import DIFF, README, Manifest
from oracle_tui.pi.models import pi_with_model
from oracle_tui.pi.primitives import ModelReply, Pi, PiModel
from oracle_tui.providers.contract import Artifact, Delivery, Interrupted, JobHandle
from oracle_tui.providers.estimate import Estimate, Material
from oracle_tui.providers.model.reply import answer_from, call_failed
from oracle_tui.providers.model.request import ModelRequest, build_request, room_in
from oracle_tui.text import count, duration, one_line

# If the provider counts more tokens than we allow for, it refuses, and we send less.
SHARES_OF_ROOM = (1, 0.6, 0.3)
THROTTLED_SECONDS = 5
THINKING = "high"

_PRICED_TOKENS = 1_000_000
_ADVICE = "Ask again with one of `pi --list-models`."
_BUSY_STATUS = re.compile(r"\b(?:429|503|529)\b")


class ModelRunner:
    """Each call has a pi process of its own, so nothing is kept between jobs."""

    async def ask(self, handle: JobHandle) -> list[Artifact]:
        return await _ask(handle)

    async def warm_up(self) -> None: ...
    async def stop(self, handle: JobHandle) -> None: ...
    async def release(self, job_id: str) -> None: ...
    async def close(self) -> None: ...


async def estimate(name: str, material: Material) -> Estimate:
    """Builds the very request that the job would send."""
    async with pi_with_model(material.project, name, _ADVICE) as (_, model):
        request = await asyncio.to_thread(build_request, material, model, room_in(model))
    tokens, listing = request.tokens, request.listing
    tiers = [tier for tier in model.cost.get("tiers", ()) if tokens > tier["inputTokensAbove"]]
    rates = max(tiers, key=lambda tier: tier["inputTokensAbove"], default=model.cost)
    longest_answer = min(model.max_tokens, model.context_window - tokens)
    return Estimate(
        model=model.name,
        context_window=model.context_window,
        tokens=tokens,
        cost_usd=tokens * rates.get("input", 0) / _PRICED_TOKENS,
        most_answer_cost_usd=longest_answer * rates.get("output", 0) / _PRICED_TOKENS,
        fitting=[path for path in listing.shown if path not in (README, DIFF)],
        too_large=listing.too_large,
        not_text=listing.not_text,
        warnings=request.cuts,
    )


def _material(handle: JobHandle) -> Material:
    return Material(
        project=handle.project,
        prompt=(handle.folder / "prompt.md").read_text("utf-8"),
        message=handle.message,
        earlier_turns=handle.earlier_turns(),
        pack=handle.pack,
        manifest=msgspec.json.decode((handle.folder / "pack.json").read_bytes(), type=Manifest),
        attachments={it.name: it.read_bytes() for it in handle.uploads if it != handle.pack},
    )


async def _ask(handle: JobHandle) -> list[Artifact]:
    if handle.delivery.state != "not_sent":
        raise call_failed(handle, "The worker stopped during the model call")
    handle.enter("configuring_model")
    material = await asyncio.to_thread(_material, handle)
    async with pi_with_model(handle.project, handle.selection.requested, _ADVICE) as (pi, model):
        room = room_in(model)
        for share in SHARES_OF_ROOM:
            request = await asyncio.to_thread(build_request, material, model, int(room * share))
            reply = await _call(pi, model, request, handle)
            if reply.text or not reply.overflowed:
                break
            handle.record(Delivery())
            handle.log("The provider found that too long")
            room = min(room, request.tokens)
    if reply.error and reply.retryable and _was_too_busy(reply.error, reply):
        handle.record(Delivery())
        raise Interrupted(f"{model.name} is busy: {one_line(reply.error)}", THROTTLED_SECONDS)
    handle.keep(answer_from(reply, request, model, handle))
    handle.record(Delivery("accepted"))
    return []


async def _call(pi: Pi, model: PiModel, request: ModelRequest, handle: JobHandle) -> ModelReply:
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


def _was_too_busy(error: str, reply: ModelReply) -> bool:
    """Whether the provider refused before doing any work, so that asking again costs nothing."""
    return not reply.message["content"] and _BUSY_STATUS.search(error) is not None


def _log_contents(request: ModelRequest, model: PiModel, handle: JobHandle) -> None:
    listing = request.listing
    for title, paths in (("Did not fit", listing.too_large), ("Not text", listing.not_text)):
        if paths:
            handle.log(f"{title}: {', '.join(one_line(path, 300) for path in paths)}")
    sent = f"{count(len(listing.shown), 'file')}, {count(request.tokens, 'token')}"
    handle.log(f"Sending {sent}, to {model.name}")
