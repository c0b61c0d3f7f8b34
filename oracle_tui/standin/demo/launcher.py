"""Starts the demo's site process. Light, since every `--demo` command comes through here."""

import fcntl
from contextlib import ExitStack
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.config_files import load_config, state_config_path
from oracle_tui.files import is_locked, locked, private_dir, private_opener, write_atomically
from oracle_tui.standin.account import EMAIL, StandInAccount, new_token

URL_SETTINGS = {"chatgpt": "chatUrl", "grok": "grokUrl"}

_held_until_exit = ExitStack()


class Address(msgspec.Struct):
    """What a site keeps from one run to the next, so that saved links and sign-ins still work."""

    port: int = 0
    token: str = msgspec.field(default_factory=new_token)


def folder() -> Path:
    return private_dir(locations.state_dir() / "standin")


def site_lock() -> Path:
    """Held for as long as the site process lives."""
    return folder() / "site.lock"


def clients_lock() -> Path:
    """Shared by running demo commands and windows. The site process exits only if none holds it."""
    return folder() / "visitors.lock"


def address(site: str) -> Address:
    try:
        return msgspec.json.decode(_address_path(site).read_bytes(), type=Address)
    except (FileNotFoundError, msgspec.DecodeError):
        return Address()


def account(site: str) -> StandInAccount:
    return StandInAccount(site, address(site).token)


def ensure_running(module: str) -> None:
    """Start `module` unless it runs, and keep it from exiting until this process ends."""
    _held_until_exit.enter_context(locked(clients_lock(), shared=True))
    with locked(folder()):
        if is_locked(site_lock()):
            _write_config()
            return
        _start(module)
        _write_config()
        _sign_in()


def _start(module: str) -> None:
    """The process inherits its lock and its listening sockets, so nobody has to wait for it."""
    from socket import create_server

    from oracle_tui.detach import detach

    with ExitStack() as handles:
        lock = handles.enter_context(open(site_lock(), "wb", opener=private_opener))
        fcntl.flock(lock, fcntl.LOCK_EX)
        descriptors = [lock.fileno()]
        for site in URL_SETTINGS:
            kept = address(site)
            try:
                listener = create_server(("127.0.0.1", kept.port))
            except OSError:  # Another program has taken the port since.
                listener = create_server(("127.0.0.1", 0))
            descriptors.append(handles.enter_context(listener).fileno())
            kept.port = listener.getsockname()[1]
            write_atomically(_address_path(site), msgspec.json.encode(kept))
        process = detach(module, folder() / "site.log", descriptors=descriptors)
        lock.write(b"%d\n" % process.pid)


def _write_config() -> None:
    """Checked by every demo command: without this file, a demo job would go to the real sites."""
    path, wanted = state_config_path(), msgspec.json.encode(_settings())
    if not path.exists() or path.read_bytes() != wanted:
        write_atomically(path, wanted)


def _sign_in() -> None:
    from oracle_tui.providers import contract, sign_ins

    config = load_config()
    for site in URL_SETTINGS:
        sign_in = sign_ins.SignIn(account=contract.Account(EMAIL), cookies=account(site).cookies())
        sign_ins.save(site, config, sign_in)


def _settings() -> dict[str, dict[str, str | None]]:
    urls = {
        setting: f"http://{account(site).host}:{address(site).port}/"
        for site, setting in URL_SETTINGS.items()
    }
    return {"browser": {**urls, "attach": None}}


def _address_path(site: str) -> Path:
    return folder() / f"{site}.json"
