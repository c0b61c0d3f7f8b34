"""The ledger of things learned about a project, each awaiting a person's decision."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

from oracle_tui.errors import OracleError
from oracle_tui.text import now
from oracle_tui.workbench.folder import DISCOVERIES, MEMORY_CHANGES, Workbench, display_path
from oracle_tui.workbench.outline import (
    HeadedSection,
    Outline,
    as_section_body,
    require_merged,
    with_block,
)
from oracle_tui.workbench.text import require_text, single_line

Verdict = Literal["accepted", "rejected", "deferred"]
STATUSES: tuple[str, ...] = ("open", *get_args(Verdict))
LONGEST_NOTE = 20_000

# `D-7`, `D7` or `[d-007]`, and the title after it.
_ID = re.compile(r"\W*D[-‐–— ]?0*(\d{1,9})\b(?!\.\w)\W*(?P<title>.*)", re.IGNORECASE)
# `- Status: open` or `**Evidence:** ...`, with or without the bullet and the stars.
_FIELD = re.compile(
    r"\s*(?:[-*+]\s+)?\**(?P<key>status|evidence)\**\s*:\**\s*(?P<value>.*)", re.IGNORECASE
)
_WORD = re.compile(r"\w+")
_DATE_ONLY = re.compile(r"[\d\W_TZ]*")


@dataclass(frozen=True)
class Discovery:
    id: str
    """`D-7`. An entry that someone added without a number goes by its heading."""
    text: str
    evidence: str
    status: str
    last_heading_line: int
    status_line: int | None

    @property
    def is_open(self) -> bool:
        return self.status not in get_args(Verdict)


def read_discoveries(bench: Workbench) -> tuple[Discovery, ...]:
    return _parse(bench.read(DISCOVERIES))


def add_discovery(bench: Workbench, text: str, evidence: str = "") -> Discovery:
    """Append a discovery, unless the ledger already holds the same words and evidence."""
    require_text(text=text)
    if len(text) + len(evidence) > LONGEST_NOTE:
        raise OracleError(
            "invalid_arguments",
            f"A discovery holds at most {LONGEST_NOTE:,} characters.",
            "Keep the lasting fact, and point to the rest as evidence.",
        )
    evidence = single_line(evidence)
    with bench.writing():
        known = read_discoveries(bench)
        for other in known:
            if other.text.split() == text.split() and evidence in ("", other.evidence):
                return other
        # People prune the ledger, and the log still speaks of the entries that were there.
        used = [other.id for other in known] + bench.read(MEMORY_CHANGES).split("\n")
        number = max((int(match[1]) for match in map(_ID.match, used) if match), default=0) + 1
        entry = f"## D-{number} ({now():%Y-%m-%d})\n\n{as_section_body(text)}\n\n- Status: open"
        if evidence:
            entry += f"\n- Evidence: {evidence}"
        bench.update(DISCOVERIES, lambda ledger: with_block(ledger or "# Discoveries\n", entry))
    return _parse(entry)[0]


def decide(bench: Workbench, decisions: Mapping[str, str]) -> None:
    """Record a person's decisions, by id."""
    with bench.writing():
        bench.update(DISCOVERIES, lambda ledger: with_decisions(ledger, decisions))


def with_decisions(ledger: str, decisions: Mapping[str, str]) -> str:
    lines = ledger.split("\n")
    for discovery, status in zip(find(ledger, list(decisions)), decisions.values(), strict=True):
        if discovery.status_line is None:
            lines[discovery.last_heading_line] += f"\n\n- Status: {status}"
        else:
            lines[discovery.status_line] = _with_status(lines[discovery.status_line], status)
    return "\n".join(lines)


def find(ledger: str, ids: list[str]) -> list[Discovery]:
    """The one discovery that each id names."""
    by_id = defaultdict(list)
    for discovery in _parse(ledger):
        by_id[discovery.id.lower()].append(discovery)
    found = []
    for given in ids:
        matches = by_id[_id_and_title(given)[0].lower()]
        if len(matches) != 1:
            raise OracleError(
                "discovery_not_found",
                f"{display_path(DISCOVERIES)} has {len(matches) or 'no'} entries "
                f"with the id {given}.",
                "Give each its own number." if matches else "oo_memory lists the ids.",
            )
        found.append(matches[0])
    return found


def _with_status(line: str, status: str) -> str:
    """Only the value's first word is replaced, so that a remark after it stays."""
    if not (field := _FIELD.match(line)):
        return line
    value, replaced = _WORD.subn(status, field["value"], count=1)
    return line[: field.start("value")] + (value if replaced else f" {status}")


@lru_cache(maxsize=4)
def _parse(ledger: str) -> tuple[Discovery, ...]:
    outline = Outline(require_merged(DISCOVERIES, ledger))
    level = _entry_level(outline)
    entries = [s for s in outline.sections if s.level == level or _ID.match(s.title)]
    ends = [entry.start for entry in entries[1:]] + [len(outline.lines)]
    return tuple(_discovery(outline, entry, end) for entry, end in zip(entries, ends, strict=False))


def _entry_level(outline: Outline) -> int:
    """The level of the first heading with an id or a field. Other headings may group entries."""
    starts = {section.start: section for section in outline.sections}
    level = 1
    for number, line in enumerate(outline.prose):
        if section := starts.get(number):
            level = section.level
            if _ID.match(section.title):
                return level
        elif level > 1 and _FIELD.match(line):
            return level
    return 2


def _discovery(outline: Outline, section: HeadedSection, end: int) -> Discovery:
    fields: dict[str, tuple[int, str]] = {}
    rest = []
    for number in range(section.body.start, min(section.body.stop, end)):
        field = _FIELD.match(outline.prose[number])
        if field and field["key"].lower() not in fields:
            fields[field["key"].lower()] = number, field["value"].strip()
        else:
            rest.append(number)
    identifier, title = _id_and_title(section.title)
    status_line, status = fields.get("status", (None, ""))
    word = _WORD.search(status)
    return Discovery(
        id=identifier,
        text=outline.text(rest) or ("" if _DATE_ONLY.fullmatch(title) else title),
        evidence=fields.get("evidence", (0, ""))[1],
        status=word[0].lower() if word else "open",
        last_heading_line=section.body.start - 1,
        status_line=status_line,
    )


def _id_and_title(heading: str) -> tuple[str, str]:
    match = _ID.match(heading)
    return (f"D-{match[1]}", match["title"]) if match else (heading.strip(), heading)
