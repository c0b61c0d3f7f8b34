"""The demo's site process: both sites, with their conversations on disk, until they are idle."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from socket import socket

import msgspec

from oracle_tui.files import locked, private_dir, write_atomically
from oracle_tui.standin.chatgpt.site import ChatGptStandIn
from oracle_tui.standin.demo import launcher
from oracle_tui.standin.demo.answer import compose
from oracle_tui.standin.grok.site import GrokStandIn
from oracle_tui.standin.questions import ReceivedQuestion
from oracle_tui.standin.site import StandIn

IDLE_SECONDS = float(os.environ.get("ORACLE_TUI_DEMO_IDLE_SECONDS", 120))
IDLE_CHECKS = 10
KINDS: tuple[type[StandIn], ...] = (ChatGptStandIn, GrokStandIn)
PACE = {"thinking_seconds": 1, "writing_seconds": 6}


def serve(descriptors: list[str], has_work: Callable[[], bool]) -> None:
    """`descriptors` are the site lock and the sockets that the launcher passed on."""
    site_lock, *listeners = map(int, descriptors)
    clients_lock = launcher.clients_lock()
    # The clients' lock is released last, so a new client finds the ports and the site lock free.
    with ExitStack() as no_clients, os.fdopen(site_lock, "wb"), ExitStack() as serving:
        sites = [
            serving.enter_context(_reopen(kind, socket(fileno=listener)))
            for kind, listener in zip(KINDS, listeners, strict=True)
        ]
        idle_checks = 0
        while idle_checks < IDLE_CHECKS:
            no_clients.close()
            time.sleep(IDLE_SECONDS / IDLE_CHECKS)
            try:
                no_clients.enter_context(locked(clients_lock, wait=False))
                writing = any(question.running for site in sites for question in site.questions)
                idle_checks = 0 if writing or has_work() else idle_checks + 1
            except BlockingIOError:
                idle_checks = 0
            except FileNotFoundError:  # The user has deleted the demo's folder.
                return


def _reopen(kind: type[StandIn], listener: socket) -> StandIn:
    """The site as it was left. An answer that was cut short is written again."""
    folder = private_dir(launcher.folder() / kind.name)
    site = kind(folder, account=launcher.account(kind.name), listener=listener)
    site.switch(**PACE)
    site.compose = compose
    site.lets_anyone_sign_in = False  # Any user of this machine can reach loopback.
    questions = []
    for path in folder.glob("*.json"):
        with suppress(msgspec.DecodeError):
            questions.append(msgspec.json.decode(path.read_bytes(), type=ReceivedQuestion))
    unread = {Path(a.path) for q in questions if q.running for a in q.attachments}
    for upload in set(folder.glob("uploads/*")) - unread:
        upload.unlink()
    with site.changed:  # No answer may end before it can be saved.
        for question in sorted(questions, key=lambda question: question.received_at):
            site.receive(question)
        site.on_start_or_end = lambda question: _save(folder, question)
    return site


def _save(folder: Path, question: ReceivedQuestion) -> None:
    with suppress(OSError):  # On a full disk the conversation still lives in memory.
        write_atomically(folder / f"{question.answer_id}.json", msgspec.json.encode(question))
    if not question.running:
        for attachment in question.attachments:
            Path(attachment.path).unlink(missing_ok=True)
