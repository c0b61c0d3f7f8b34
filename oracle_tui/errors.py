"""The one error that users see: a code for programs, a cause and a next step for people."""

import errno
from typing import Any, Self


class OracleError(Exception):
    """A failure with a known cause. `details` are extra JSON keys, such as `allowedValues`."""

    def __init__(self, code: str, message: str, next_step: str = "", **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.next_step = next_step
        self.details = details

    def __str__(self) -> str:
        return f"{self.message} {self.next_step}".strip()

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "suggestedNextStep": self.next_step,
            **self.details,
        }

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        details = dict(document)
        code, message = details.pop("code", "failed"), details.pop("message", "")
        return cls(code, message, details.pop("suggestedNextStep", ""), **details)


def explain(error: BaseException) -> OracleError:
    """Put any exception into words, including one that carries no message."""
    if isinstance(error, OracleError):
        return error
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return OracleError(
                "disk_full", f"The disk is full{where}.", "Free some space, then try again."
            )
        return OracleError(
            "system_error",
            f"{error.strerror}{where}.",
            "Check the path and its permissions, then try again.",
        )
    summary = ": ".join(filter(None, [type(error).__name__, str(error).partition("\n")[0]]))
    return OracleError(
        "unexpected_error",
        f"Unexpected {summary.rstrip('.')}.",
        "Try again (after an upgrade, `/reload` pi first); if it repeats, run `oracle-tui doctor`.",
    )
