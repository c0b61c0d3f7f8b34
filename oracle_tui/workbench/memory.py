"""Changes to project memory: a model proposes, and only a person's approval writes."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.text import count, normalized, one_line, without_surrogates
from oracle_tui.workbench import discoveries
from oracle_tui.workbench.folder import (
    DISCOVERIES,
    MEMORY,
    MEMORY_BACKUP,
    MEMORY_CHANGES,
    PROJECT_MEMORY,
    PROPOSALS,
    Workbench,
)
from oracle_tui.workbench.merging import diff, merge
from oracle_tui.workbench.outline import as_section_body, with_block
from oracle_tui.workbench.text import require_text, timestamp

LONGEST_MEMORY = 500_000


class Proposal(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    at: str
    base: str
    """PROJECT.md as it was when this was proposed."""
    content: str | None
    changelog: str
    decisions: dict[str, discoveries.Verdict]

    @property
    def title(self) -> str:
        if self.changelog:
            return one_line(self.changelog)
        return "Update PROJECT.md" if self.content else count(len(self.decisions), "decision")


@dataclass(frozen=True)
class Review:
    """What a person is shown, and exactly what their approval writes."""

    proposal: Proposal
    before: str
    after: str
    diff: str
    remarks: list[str]

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [self.diff, "\n".join(self.remarks)]))


def propose(
    bench: Workbench,
    content: str | None,
    changelog: str,
    decisions: dict[str, discoveries.Verdict],
) -> Proposal:
    """Store a change for a person to approve. Memory itself is not touched."""
    base = bench.read(PROJECT_MEMORY)
    if content is not None:
        require_text(content=content)
        if len(content) > LONGEST_MEMORY:
            message = f"PROJECT.md holds at most {LONGEST_MEMORY:,} characters."
            raise OracleError("invalid_arguments", message, "Keep only what lasts.")
        content = without_surrogates(normalized(content)).removesuffix("\n") + "\n"
    found = discoveries.find(bench.read(DISCOVERIES), list(decisions))
    proposal = Proposal(
        id=os.urandom(4).hex(),
        at=timestamp(),
        base=base,
        content=None if content == base else content,
        changelog=without_surrogates(changelog.strip()),
        decisions=dict(zip((entry.id for entry in found), decisions.values(), strict=True)),
    )
    if not (proposal.content or proposal.changelog or proposal.decisions):
        raise OracleError(
            "nothing_to_apply",
            "That would change nothing.",
            "Give new content, a changelog entry or decisions.",
        )
    with bench.writing():
        for other in waiting_proposals(bench):
            if msgspec.structs.replace(other, id=proposal.id, at=proposal.at) == proposal:
                return other
        bench.write(_file(proposal), msgspec.json.encode(proposal).decode())
    return proposal


def waiting_proposals(bench: Workbench) -> list[Proposal]:
    proposals = []
    for path in bench.path(PROPOSALS).glob("*.json"):
        # One that was settled a moment ago, or is not ours, is simply not waiting.
        with suppress(msgspec.DecodeError, OracleError, FileNotFoundError):
            proposal = msgspec.json.decode(bench.read(f"{PROPOSALS}/{path.name}"), type=Proposal)
            if proposal.id == path.stem:
                proposals.append(proposal)
    return sorted(proposals, key=lambda proposal: (proposal.at, proposal.id))


def review(bench: Workbench, proposal: Proposal) -> Review:
    # A discovery that has been deleted since must not hold up the rest.
    known = {entry.id for entry in discoveries.read_discoveries(bench)}
    decisions = {name: verdict for name, verdict in proposal.decisions.items() if name in known}
    proposal = msgspec.structs.replace(proposal, decisions=decisions)
    before = after = bench.read(PROJECT_MEMORY)
    remarks = []
    if proposal.content:
        after, fits = merge(proposal.base, proposal.content, before)
        if not fits:
            after = proposal.content
            remarks.append(
                "PROJECT.md was edited after this was proposed; this undoes those edits."
            )
    if proposal.changelog:
        remarks.append(f"Changelog: {proposal.changelog}")
    found = discoveries.find(bench.read(DISCOVERIES), list(proposal.decisions))
    remarks += [
        f"{entry.id} {verdict}: {one_line(entry.text, 200)}"
        for entry, verdict in zip(found, proposal.decisions.values(), strict=True)
    ]
    return Review(proposal, before, after, diff(before, after), remarks)


def approve(bench: Workbench, seen: Review) -> None:
    """Write what a person has just approved, provided that it is still what they saw."""
    proposal = seen.proposal

    def replaced(current: str) -> str:
        if current != seen.before:
            raise _changed_meanwhile()
        return seen.after

    with bench.writing():
        if not is_waiting(bench, proposal):
            raise OracleError("proposal_settled", "That proposal has already been settled.")
        if review(bench, proposal) != seen:
            raise _changed_meanwhile()
        # A file that cannot be used must stop this before any other is written.
        for name in (PROJECT_MEMORY, DISCOVERIES, MEMORY_CHANGES):
            bench.read(name)
            bench.require_writable(name)
        if seen.after != seen.before:
            if seen.before:
                _back_up(bench)
            bench.update(PROJECT_MEMORY, replaced)
        bench.update(DISCOVERIES, lambda text: discoveries.with_decisions(text, proposal.decisions))
        bench.update(
            MEMORY_CHANGES,
            lambda log: with_block(log or "# Changes to PROJECT.md\n", _log_entry(proposal)),
        )
        discard(bench, proposal)


def discard(bench: Workbench, proposal: Proposal) -> None:
    bench.path(_file(proposal)).unlink(missing_ok=True)


def is_waiting(bench: Workbench, proposal: Proposal) -> bool:
    return bench.path(_file(proposal)).exists()


def was_approved(bench: Workbench, proposal: Proposal) -> bool:
    return f"(proposal {proposal.id})" in bench.read(MEMORY_CHANGES)


def _back_up(bench: Workbench) -> None:
    source = bench.path(PROJECT_MEMORY)
    # A link in the backup's place is replaced. Following it would overwrite some other file.
    backup = bench.path(MEMORY) / PurePath(MEMORY_BACKUP).name
    write_atomically(backup, source.read_bytes(), source.stat().st_mode)


def _file(proposal: Proposal) -> str:
    return f"{PROPOSALS}/{proposal.id}.json"


def _log_entry(proposal: Proposal) -> str:
    decided = "".join(f"- {name}: {verdict}\n" for name, verdict in proposal.decisions.items())
    summary = as_section_body(proposal.changelog or proposal.title)
    return f"## {timestamp()} (proposal {proposal.id})\n\n{summary}\n\n{decided}"


def _changed_meanwhile() -> OracleError:
    return OracleError(
        "memory_changed",
        "Project memory changed while the proposal was on screen, so nothing was written.",
        "Review it again in the Workbench tab.",
    )
