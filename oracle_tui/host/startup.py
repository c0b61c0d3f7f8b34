"""Puts a host together when the bridge says which session it serves."""

import os
from contextlib import AsyncExitStack
from importlib import import_module
from pathlib import Path

import msgspec

from oracle_tui import locations, rpc
from oracle_tui.host import activity
from oracle_tui.host.calls import run_command, run_tool
from oracle_tui.host.host import Host, Method
from oracle_tui.pi.hosts import LiveHost, listed
from oracle_tui.pi.manifest import Manifest
from oracle_tui.pi.primitives import Pi, State
from oracle_tui.text import now
from oracle_tui.tools.registry import features_on

# Each of these modules has a `setup(host)`.
MODULES = {
    "guard": "guard",
    "ooc": "side",
    "oracle": "oracle",
    "advisor": "advisor",
}
HELPER_FEATURES = ("ooc",)
SHARED_PRIMITIVES = ("state", "models", "branch", "snapshot", "release", "stream", "runTool", "ui")


def bridge_handlers(resources: AsyncExitStack) -> rpc.Handlers:
    """What the bridge can call. It calls `start` first."""
    host: Host

    async def start(request: rpc.Request) -> None:
        nonlocal host
        manifest = msgspec.convert(request.params["manifest"], Manifest)
        session = msgspec.convert(request.params["session"], State)
        host = Host(Pi(request.peer), session, helper=manifest.helper)
        host.methods |= {name: _relay(request.peer, name) for name in SHARED_PRIMITIVES}
        host.methods["prompt"] = lambda asked: host.pi.send_user_message(asked.params["text"])
        # No await comes before this, so the features hear of every event.
        _set_up_features(host, manifest)
        if manifest.caller:
            resources.callback((await rpc.connect(Path(manifest.caller), host.methods)).close)
        elif not manifest.helper:
            await _go_live(host, resources)

    async def event(request: rpc.Request) -> None:
        host.dispatch(request.params)

    return {
        "start": start,
        "event": event,
        "hook": lambda request: host.answer(request.params),
        "tool": lambda request: run_tool(host, request),
        "command": lambda request: run_command(host, request),
    }


def _set_up_features(host: Host, manifest: Manifest) -> None:
    features = set(features_on(host.project)) - {"guard"}
    if manifest.helper:
        features &= set(HELPER_FEATURES)
    if manifest.guarded:
        features.add("guard")

    activity.setup(host)
    for feature, module in MODULES.items():
        if feature in features:
            try:
                import_module(f"oracle_tui.host.{module}").setup(host)
            except Exception as error:  # noqa: BLE001 (the other features still work)
                host.report(error)


async def _go_live(host: Host, resources: AsyncExitStack) -> None:
    socket = locations.socket_path(f"host-{os.getpid()}")

    def on_connect(peer: rpc.Peer) -> None:
        host.spawn(peer.wait_closed())

    resources.callback((await rpc.listen(socket, host.methods, on_connect)).close)
    session = host.session
    live = LiveHost(session.pid, str(host.project), session.session_file, str(socket), now())
    resources.enter_context(listed(live))
    host.is_live.set()


def _relay(bridge: rpc.Peer, primitive: str) -> Method:
    return lambda request: bridge.call(primitive, request.params, request.update)
