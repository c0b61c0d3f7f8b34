"""The audit trail: a folder for each project, and in it a JSONL file of events for each session."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import msgspec
from msgspec import Struct

from oracle_tui.files import private_dir, private_opener
from oracle_tui.locations import state_dir

EventName = Literal[
    "oracle_consultation",
    "oracle_response",
    "oracle_error",
    "oracle_cancelled",
    "oracle_advice",
    "incorporating_advice",
    "advice_skipped",
    "oracle_intervention",
    "cap_reached",
    "time_limit",
    "checkpoint",
    "mode_changed",
]
FORMAT = 1


class Event(Struct, frozen=True, rename="camel", omit_defaults=True):
    """The events about one model call share its `call` id."""

    at: datetime
    event: EventName
    call: str = ""
    text: str = ""
    """The question, reply, note, error, checkpoint or mode."""
    reason: str = ""
    """Why a call was made or a note skipped, or what an intervention did."""
    model: str = ""
    evidence: str = ""
    """All that the model was shown besides the question."""
    verdict: str = ""
    cost_usd: float = 0
    session: str = ""


def trail_dir(project: Path) -> Path:
    return state_dir() / "advice" / sha256(os.fsencode(project)).hexdigest()[:16]


def trail_path(project: Path, session: str) -> Path:
    return trail_dir(project) / f"{quote(session, safe='')}.jsonl"


def append_event(path: Path, event: Event) -> None:
    line = msgspec.json.encode({"v": FORMAT, **msgspec.to_builtins(event)}) + b"\n"
    private_dir(path.parent)
    with open(path, "a+b", opener=private_opener) as file:
        # A crash can leave half a line, which must not take this one with it.
        is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
        file.write(b"\n" + line if is_torn else line)


def read_events(path: Path) -> Iterator[Event]:
    """One session's events. A damaged line is passed over."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for line in file:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield msgspec.json.decode(line, type=Event)


def project_events(project: Path, sessions: int | None = None) -> list[Event]:
    """The events of all of the project's sessions, or of the latest few, oldest first."""
    paths = sorted(trail_dir(project).glob("*.jsonl"), key=lambda path: -path.stat().st_mtime)
    events = [event for path in paths[:sessions] for event in read_events(path)]
    return sorted(events, key=lambda event: event.at)
