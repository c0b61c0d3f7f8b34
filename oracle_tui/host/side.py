"""Keeps the side agent up to date with the main one, and serves it to windows and terminals."""

from pathlib import Path

from oracle_tui.host.host import Host
from oracle_tui.side.agent import SideAgent
from oracle_tui.side.main_agent import MainAgent
from oracle_tui.side.server import side_handlers


def setup(host: Host) -> None:
    main = MainAgent("busy" if host.busy else "idle")
    for event_type in MainAgent.EVENTS:
        host.on(event_type, main.on_event)
    agent = SideAgent(host.pi, Path(host.session.cwd), main)
    host.provide(agent)
    host.methods |= side_handlers(agent)
