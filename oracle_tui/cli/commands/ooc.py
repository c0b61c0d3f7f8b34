"""Ask a read-only copy of pi's agent about its conversation, which stays unchanged."""

import asyncio
import os
import sys
import termios
import tty
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from pathlib import Path

from oracle_tui.cli.output import print_json, tell
from oracle_tui.files import read_input
from oracle_tui.pi.hosts import matching_hosts
from oracle_tui.project import find_project
from oracle_tui.side.agent import LONGEST_QUESTION
from oracle_tui.side.client import SideClient
from oracle_tui.side.saved import newest_session, on_saved_session
from oracle_tui.side.transcript import Transcript, TranscriptEvent
from oracle_tui.text import one_line, printable
from oracle_tui.tools.registry import require_feature

PROGRESS_MARKS = {"tool": "▸ ", "failure": "  ✗ ", "retry": "", "notice": ""}
PROGRESS_WIDTH = 200


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", help="what to ask; - reads it from stdin")
    parser.add_argument(
        "--session",
        metavar="FILE",
        type=Path,
        help="the session to ask (default: this project's live pi, else its newest saved one)",
    )


def run(args: Namespace) -> int:
    project = find_project()
    require_feature("ooc", "ooc", project)
    words = " ".join(args.question)
    question = read_input("-", LONGEST_QUESTION) if words == "-" else words
    session = args.session and args.session.expanduser().resolve()
    transcript = asyncio.run(_ask(project, session, question, streams=not args.json))
    transcript.raise_if_failed()
    if args.json:
        print_json(
            {
                "answer": transcript.answer,
                "model": transcript.model,
                "thinkingLevel": transcript.thinking_level,
                "usage": transcript.usage,
                "warnings": [event.text for event in transcript.events if event.kind == "notice"],
            }
        )
    else:
        tell(" · ".join(transcript.summary))
    return 0


@asynccontextmanager
async def _connected(project: Path, session: Path | None) -> AsyncIterator[SideClient]:
    if hosts := matching_hosts(project, session):
        with closing(await hosts[0].connect()) as peer:
            yield SideClient(peer)
    else:
        async with on_saved_session(project, session or newest_session(project)) as client:
            yield client


async def _ask(project: Path, session: Path | None, question: str, *, streams: bool) -> Transcript:
    events: asyncio.Queue[TranscriptEvent | None] = asyncio.Queue()
    started: list[Transcript] = []
    has_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    async with _connected(project, session) as client:
        following = asyncio.create_task(
            client.follow(
                None, question, started.append, events.put_nowait, can_approve=has_terminal
            )
        )
        following.add_done_callback(lambda _: events.put_nowait(None))
        try:
            await _print_events(events, lambda yes: client.approve(started[0].id, yes), streams)
            await following
        finally:
            following.cancel()
    return started[0]


async def _print_events(
    events: asyncio.Queue[TranscriptEvent | None], approve: Callable[[bool], None], with_text: bool
) -> None:
    """The answer goes to stdout and the rest to stderr, until the queue gives None."""
    is_mid_line = False
    while event := await events.get():
        if event.kind == "text" and with_text:
            print(printable(event.text), end="", flush=True)
            is_mid_line = not event.text.endswith("\n")
        elif is_mid_line and event.kind != "thinking":
            print(flush=True)
            is_mid_line = False
        if event.kind == "approval":
            approve(await _approved(event))
        elif event.kind in PROGRESS_MARKS:
            line = one_line(f"{event.text} {event.detail}", PROGRESS_WIDTH)
            tell(PROGRESS_MARKS[event.kind] + line)


async def _approved(request: TranscriptEvent) -> bool:
    """One key decides. What was typed before the question is discarded."""
    loop, terminal = asyncio.get_running_loop(), sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    pressed = asyncio.Event()
    try:
        tty.setcbreak(terminal, termios.TCSAFLUSH)
        tell(f"\n{request.text}\n\nThis may change things: {request.detail}. Run it? [y/N]")
        loop.add_reader(terminal, pressed.set)
        await pressed.wait()
        return os.read(terminal, 64).strip().lower() == b"y"
    finally:
        loop.remove_reader(terminal)
        termios.tcsetattr(terminal, termios.TCSADRAIN, settings)
