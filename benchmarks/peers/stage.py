"""What every contender meets: one site, one browser and one project."""

import asyncio
import shlex
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.isolation import start_loopback
from oracle_tui.config import Config
from oracle_tui.providers.executable import require_browser
from oracle_tui.standin.account import StandInAccount
from oracle_tui.standin.chatgpt.site import ChatGptStandIn
from tests.support.repos import make_repo

HOST = "chatgpt.com"
UPLOAD_SECONDS = 1
SWITCHES = {
    # The last page that the peers know.
    "shell": "old",
    "picker": "flat",
    "mode": "absent",
    "upload_flow": "direct",
    "suggestions": "absent",
    "late_busy_sign": False,
    "components": False,
    "unread": False,
    "read_burst": None,
    "upload_seconds": UPLOAD_SECONDS,
    # @steipete/oracle loses 20 s when both turns are drawn at once. This overlaps the thinking.
    "accept_seconds": 0.5,
    "thinking_seconds": 0.5,
    "writing_seconds": 0.5,
}


@dataclass
class Stage:
    site: ChatGptStandIn
    browser: Path
    project: Path


@contextmanager
def set_stage():
    start_loopback()
    with TemporaryDirectory(prefix="stage-") as name:
        folder = Path(name)
        with ChatGptStandIn(
            folder, account=StandInAccount("chatgpt", host=HOST), tls=_tls(folder)
        ) as site:
            site.switch(**SWITCHES)
            yield Stage(site, _browser(folder, site.port), _project(folder))


def _tls(folder):
    pem = folder / "site.pem"
    request = ("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={HOST}")
    subprocess.run(
        ["openssl", *request, "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


def _browser(folder, port):
    """The installed browser, to which the stand-in is chatgpt.com and no other host exists."""
    command = (
        str(require_browser(Config())),
        f"--host-resolver-rules=MAP {HOST} 127.0.0.1:{port}, MAP * ~NOTFOUND",
        "--ignore-certificate-errors",
        "--no-sandbox",  # Chromium refuses its sandbox to root, as which the namespace runs.
    )
    wrapper = folder / "chromium"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


def _project(folder):
    """Real code, and enough of it that every contender uploads it rather than pasting it."""
    sources = Path(asyncio.__file__).parent.glob("*.py")
    return make_repo(folder / "project", {f"src/{it.name}": it.read_bytes() for it in sources})
