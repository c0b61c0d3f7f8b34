"""The two texts of a check: the digest that the oracle is shown, and the verdict in its reply."""

import re
from typing import Literal, NamedTuple

from oracle_tui.advisor.excerpts import excerpt
from oracle_tui.advisor.run import Run

DIGEST_CHARACTERS = 24_000
DETAILED_STEPS = 6
RECALLED_NOTES = 5
# The word must stand alone or before a separator: "Stop is not needed" stops nobody.
_OPENING = re.compile(
    r"""[\s#>*_`\[]* (?:verdict[*_:\s]+)?    # Markdown and a label
    (ok|advice|stop) [*_`\]]* [ \t]*
    (?: [:.!][*_`]*(?=\s|\Z) | [:–—] | -\s | \r?\n | \Z )""",
    re.IGNORECASE | re.VERBOSE,
)


def digest(run: Run, size: int = DIGEST_CHARACTERS) -> str:
    """The state, the latest notes and the recent steps, in `size` characters, without secrets."""
    notes = [
        f"- ({note.state}) {excerpt(note.text, size // 50)}"
        for note in run.notes.in_state("used", "dismissed")[-RECALLED_NOTES:]
    ]
    sections = [
        _section("state", excerpt(run.state(), size // 3)),
        _section("your-earlier-notes", "\n".join(notes)),
    ]
    room = size - sum(map(len, sections)) - len(_section("trace", " "))
    steps: list[str] = []
    for age, step in enumerate(reversed(run.trace)):
        description = step.describe(size // (12 if age < DETAILED_STEPS else 60))
        room -= len(description) + 2
        if room < 0:
            break
        steps.append(description)
    return "".join([*sections, _section("trace", "\n\n".join(reversed(steps)))]).strip()


def _section(name: str, text: str) -> str:
    # The same length as the tag, which keeps quoted text from closing its section.
    text = text.replace(f"</{name}>", f"(/{name})")
    return f"<{name}>\n{text}\n</{name}>\n\n" if text else ""


class CheckResult(NamedTuple):
    word: Literal["OK", "ADVICE", "STOP"]
    note: str = ""


def read_verdict(reply: str) -> CheckResult | None:
    """The reply's verdict, or None if it fits none."""
    if not (opening := _OPENING.match(reply)):
        return None
    note = reply[opening.end() :].strip()
    match opening[1].upper():
        case "OK":
            return CheckResult("OK")
        case "STOP":
            return CheckResult("STOP", note or "The advisor gave no reason. Try another approach.")
        case _:
            return CheckResult("ADVICE", note) if note else None
