"""A model provider's error as a cause and a next step."""

import re

from oracle_tui.pi.primitives import ModelReply
from oracle_tui.text import one_line

_MESSAGE = re.compile(r'"message"\s*:\s*"((?:[^"\\]|\\.)+)"')
_TRY_LATER = "Try again in a moment."
_OVERFLOW = (
    "The conversation is too long for the model",
    "Run /compact in pi, then start a new thread.",
)
# The first pattern that the error matches gives the cause and the next step.
_CAUSES = (
    (
        r"^40[13]\b|api.key|unauthori[sz]ed",
        "The provider refused pi's credentials",
        "Run /login in pi.",
    ),
    (
        r"^402\b|quota|credit|billing",
        "The account is out of credit or quota",
        "Top it up, or change the model in pi and start a new thread.",
    ),
    (r"^429\b|rate.limit", "The provider is limiting requests", _TRY_LATER),
    (r"^5\d\d\b|overloaded", "The provider has a fault or is overloaded", _TRY_LATER),
    (
        r"connection|fetch failed|timed? ?out|terminated|stream ended",
        "The connection to the provider failed",
        "Check the network, then try again.",
    ),
    ("", "The model call failed", _TRY_LATER),
)


def explain_provider_error(reply: ModelReply) -> tuple[str, str]:
    """What happened, with the provider's own message, and what to do next."""
    error = reply.error or ""
    matching = (words for pattern, *words in _CAUSES if re.search(pattern, error, re.IGNORECASE))
    cause, next_step = _OVERFLOW if reply.overflowed else next(matching)
    status, quoted = re.match(r"\d{3}\b", error), _MESSAGE.search(error)
    message = quoted[1].replace('\\"', '"') if quoted else re.sub(r"^\d{3}\b:?", "", error)
    code = f" ({status[0]})" if status else ""
    return f"{cause}{code}: {one_line(message, 300).rstrip('.')}.", next_step
