"""Print what the advisor was asked in this project, what it said, and what came of it."""

from argparse import ArgumentParser, Namespace
from textwrap import indent

from oracle_tui.advisor.trail import Event, project_events
from oracle_tui.cli.output import show
from oracle_tui.project import find_project
from oracle_tui.text import count, dollars, one_line

NOTHING_YET = "No advice yet. In pi, `/oracle-advisor watchdog` switches the advisor on."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="print whole texts, with the evidence")


def run(args: Namespace) -> int:
    events = project_events(find_project())
    lines = [_in_full(event) if args.full else _in_brief(event) for event in events]
    calls = sum(event.event == "oracle_consultation" for event in events)
    total = f"{count(calls, 'call')}, {dollars(sum(event.cost_usd for event in events))}"
    show(args, events, "\n".join([*lines, total]) if events else NOTHING_YET)
    return 0


def _heading(event: Event) -> str:
    facts = [event.reason, event.model, dollars(event.cost_usd) if event.cost_usd else ""]
    aside = f"({', '.join(filter(None, facts))}) " if any(facts) else ""
    return f"{event.at.astimezone():%Y-%m-%d %H:%M:%S}  {event.event:<21}{aside}"


def _in_brief(event: Event) -> str:
    return f"{_heading(event)}{one_line(event.text, 100)}".rstrip()


def _in_full(event: Event) -> str:
    body = "\n\n".join(filter(None, [event.evidence, event.text]))
    return f"{_heading(event).rstrip()}\n{indent(body, '    ')}\n"
