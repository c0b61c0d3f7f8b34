"""Puts a host together when the bridge says which session it serves."""

import os
import sys
from contextlib import AsyncExitStack
from importlib import import_module

import msgspec

from oracle_tui import locations, rpc
from oracle_tui.errors import explain
from oracle_tui.host import activity
from oracle_tui.host.calls import list_choices, run_command, run_tool
from oracle_tui.host.host import Host, Method
from oracle_tui.pi.hosts import LiveHost, listed
from oracle_tui.pi.manifest import BridgeManifest
from oracle_tui.pi.primitives import Pi, State
from oracle_tui.text import now
from oracle_tui.tools.registry import features_on

# Each feature's module in this package, which has a `setup(host)`.
MODULES = {"guard": "guard", "ooc": "side", "oracle": "oracle", "advisor": "advisor"}
PRIMITIVES_FOR_WINDOWS = ("state", "models", "ui")


def bridge_handlers(resources: AsyncExitStack) -> rpc.Handlers:
    """What the bridge can call. It calls `start` first, and does not wait for the reply."""
    host: Host

    async def start(request: rpc.Request) -> None:
        nonlocal host
        try:
            # No await comes before this, so the features hear of every event.
            host = _new_host(request)
            if not host.helper:
                await _listen_and_list(host, resources)
        except Exception as error:  # noqa: BLE001 (the bridge shows our last line on stderr)
            print(explain(error).message, file=sys.stderr, flush=True)
            request.peer.close()

    async def event(request: rpc.Request) -> None:
        host.dispatch(request.params)

    return {
        "start": start,
        "event": event,
        "hook": lambda request: host.answer(request.params),
        "tool": lambda request: run_tool(host, request),
        "choices": lambda request: list_choices(host, request),
        "command": lambda request: run_command(host, request),
    }


def _new_host(start: rpc.Request) -> Host:
    manifest = msgspec.convert(start.params["manifest"], BridgeManifest)
    session = msgspec.convert(start.params["session"], State)
    host = Host(Pi(start.peer), session, helper=bool(manifest.caller))
    host.methods |= {name: _relay(start.peer, name) for name in PRIMITIVES_FOR_WINDOWS}
    host.methods["prompt"] = lambda request: host.pi.send_user_message(request.params["text"])
    # An earlier host of this session may have left these behind.
    host.pi.set_hooks([])
    host.pi.set_status("oracle", None)

    # The guard must be there exactly when the bridge asks for it, whatever the config says by now.
    features = set() if host.helper else set(features_on(host.project)) - {"guard"}
    if manifest.guarded:
        features.add("guard")
    activity.setup(host)
    for feature, module in MODULES.items():
        if feature in features:
            try:
                import_module(f"oracle_tui.host.{module}").setup(host)
            except Exception as error:  # noqa: BLE001 (the other features still work)
                host.report(error)
    return host


async def _listen_and_list(host: Host, resources: AsyncExitStack) -> None:
    socket = locations.socket_path(f"host-{os.getpid()}")

    def on_connect(peer: rpc.Peer) -> None:
        host.spawn(peer.wait_closed())

    resources.callback((await rpc.listen(socket, host.methods, on_connect)).close)
    session = host.session
    live = LiveHost(session.pid, str(host.project), session.session_file, str(socket), now())
    resources.enter_context(listed(live))
    host.is_live.set()


def _relay(bridge: rpc.Peer, primitive: str) -> Method:
    return lambda request: bridge.call(primitive, request.params)
