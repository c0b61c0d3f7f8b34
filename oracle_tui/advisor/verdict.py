"""Reads the first line of a check's reply."""

import re
from typing import Literal, NamedTuple

# The word must stand alone or before a separator: "Stop is not needed" stops nobody.
_OPENING = re.compile(
    r"""[\s#>*_`\[]* (?:verdict[*_:\s]+)?    # Markdown and a label
    (ok|advice|stop) [*_`\]]* [ \t]*
    (?: [:.!][*_`]*(?=\s|\Z) | [:–—] | -\s | \r?\n | \Z )""",
    re.IGNORECASE | re.VERBOSE,
)


class Verdict(NamedTuple):
    word: Literal["OK", "ADVICE", "STOP"]
    note: str = ""


def read_verdict(reply: str) -> Verdict | None:
    """The reply's verdict, or None if it fits none."""
    if not (opening := _OPENING.match(reply)):
        return None
    note = reply[opening.end() :].strip()
    match opening[1].upper():
        case "OK":
            return Verdict("OK")
        case "STOP":
            return Verdict("STOP", note or "The advisor gave no reason. Try another approach.")
        case _:
            return Verdict("ADVICE", note) if note else None
