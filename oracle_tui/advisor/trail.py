"""The audit trail on disk: a folder for each project, and in it a JSONL file for each session."""

import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import msgspec

from oracle_tui.advisor.events import Event
from oracle_tui.files import private_dir, private_opener
from oracle_tui.locations import state_dir

FORMAT = 1

_decode = msgspec.json.Decoder(Event).decode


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
                yield _decode(line)


def project_events(project: Path, sessions: int | None = None) -> list[Event]:
    """The events of all of the project's sessions, or of the latest few, oldest first."""
    paths = sorted(trail_dir(project).glob("*.jsonl"), key=lambda path: -path.stat().st_mtime)
    events = [event for path in paths[:sessions] for event in read_events(path)]
    return sorted(events, key=lambda event: event.at)
