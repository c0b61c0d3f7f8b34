"""Judges a model's reply. Only one that ended by itself is an answer."""

import re

from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.pi.primitives import ModelReply, PiModel
from oracle_tui.providers.contract import Answer, JobHandle
from oracle_tui.providers.model.request import ModelRequest
from oracle_tui.text import one_line

# No text packs this many bytes into a token, so a server that says so has dropped some.
IMPLAUSIBLE_BYTES_PER_TOKEN = 8
SMALLEST_WINDOW = 2000  # Tokens. A count below any real window is not a sign of cutting.

_RELEASE_DATE = re.compile(r"[-@](?:\d{8}|\d{4}-\d\d-\d\d|latest)$")


def answer_from(
    reply: ModelReply, request: ModelRequest, model: PiModel, handle: JobHandle
) -> Answer:
    usage = reply.message["usage"]
    tokens_read = usage["input"] + usage["cacheRead"] + usage["cacheWrite"]
    handle.log(f"{tokens_read:,} tokens in, {usage['output']:,} out, ${reply.cost_usd:.4f}")
    if cause := why_unfinished(reply):
        raise call_failed(handle, f"{model.name} {cause}", reply.text)

    provider, _, requested = model.name.partition("/")
    observed = reply.message.get("responseModel") or requested
    is_verified = _base_name(observed) == _base_name(requested)
    warnings = request.warnings
    if not is_verified:
        warnings.append(f"{provider} says that {one_line(observed)} answered, not {requested}.")
    if SMALLEST_WINDOW <= tokens_read < len(request.text) / IMPLAUSIBLE_BYTES_PER_TOKEN:
        warnings.append(
            f"The server read only {tokens_read:,} tokens, so it probably cut the pack. "
            "Give the model's true contextWindow in pi's models.json."
        )
    observed = f"{provider}/{observed}"
    return Answer(reply.text, "model", observed, is_verified, tuple(warnings), reply.cost_usd)


def call_failed(handle: JobHandle, cause: str, partial: str = "") -> OracleError:
    next_step = f"`oracle-tui retry {handle.id[:8]}` asks again, from the start."
    if partial.strip():
        path = handle.folder / "logs" / "partial-answer.md"
        write_atomically(path, partial.encode(errors="replace"))
        next_step += f" What had come is in {path}."
    return OracleError("model_call_failed", f"{cause.rstrip('.')}.", next_step)


def why_unfinished(reply: ModelReply) -> str | None:
    if reply.error:
        return f"failed: {one_line(reply.error, 400)}"
    if (reason := reply.message["stopReason"]) != "stop":
        return "reached its length limit" if reason == "length" else f"stopped early ({reason})"
    return None if reply.text.strip() else "gave an empty answer"


def _base_name(model_id: str) -> str:
    return _RELEASE_DATE.sub("", model_id.rpartition("/")[2].casefold())
