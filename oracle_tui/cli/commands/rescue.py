"""List the uncommitted work that was saved before the agent's commands, or put some back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.output import show, tell
from oracle_tui.guard.rescue import Rescue, find_rescue, list_rescues, put_back, short_names
from oracle_tui.project import find_project
from oracle_tui.text import count, one_line, time_since

NOTHING_YET = "Nothing is saved for this project. No command of pi's agent has put work at risk."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="the rescue to put back: its id, a prefix, or last")


def run(args: Namespace) -> int:
    project = find_project()
    if not args.id:
        rescues = list_rescues(project)
        show(args, rescues, "\n".join(_listed(it, project) for it in rescues) or NOTHING_YET)
        if rescues and not args.json:
            tell("`oracle-tui rescue ID` puts one back.")
        return 0
    rescue = find_rescue(project, args.id)
    outcome = put_back(project, rescue)
    lines = [f"Put back {name}" for name in short_names(outcome.restored, project)]
    show(args, outcome, "\n".join(lines) or "These files are already as they were saved.")
    if rescue.left_out:
        tell(f"Too large or unreadable, so never saved: {_names(rescue.left_out, project)}")
    if outcome.undo:
        tell(f"`oracle-tui rescue {outcome.undo}` brings back the versions that this replaced.")
    return 0


def _listed(rescue: Rescue, project: Path) -> str:
    heading = f"{rescue.id}  {time_since(rescue.at):>3} ago  before {one_line(rescue.command, 70)}"
    return f"{heading}\n    {count(len(rescue.files), 'file')}: {_names(rescue.files, project)}"


def _names(paths: list[str], project: Path) -> str:
    return one_line(", ".join(short_names(paths, project)))
