"""Open the window for this project: its jobs, its workbench, the advisor and the side agent."""

import gc
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.output import tell
from oracle_tui.errors import OracleError
from oracle_tui.text import count


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="FILE", type=Path, help="the pi session to attach to")
    parser.add_argument("--pi", metavar="PID", type=int, help=SUPPRESS)


def run(args: Namespace) -> int:
    if args.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        if args.demo:
            from oracle_tui.cli.demo_job import run_demo_job

            return run_demo_job(args)
        raise OracleError(
            "terminal_required",
            "The window needs a terminal, and prints no JSON.",
            'Run it in one, or use `oracle-tui ask "..." --wait`; `oracle-tui -h` lists the rest.',
        )
    session = args.session and args.session.expanduser().absolute()
    if session and not session.is_file():
        raise OracleError(
            "session_not_found", f"There is no session file {session}.", "pi's /session names it."
        )
    # Textual waits a frame before each repaint, and one key can take two in turn.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Importing makes many objects and no garbage. The window collects again once it is up.
    gc.disable()
    from oracle_tui.config_files import load_config
    from oracle_tui.project import find_project
    from oracle_tui.ui.app import OracleApp

    project = find_project()
    app = OracleApp(project, load_config(project), session, pi_pid=args.pi, demo=args.demo)
    app.run()
    if not args.pi:
        _mention_open_jobs(project)
    return app.return_code or 0


def _mention_open_jobs(project: Path) -> None:
    from oracle_tui.jobs.store import JobStore

    if unfinished := sum(not job.has_ended for job in JobStore().jobs(project)):
        tell(f"{count(unfinished, 'job')} still open. Closing the window stopped nothing.")
