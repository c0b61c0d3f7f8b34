"""Take oracle-tui out of pi. Jobs, sign-ins and settings stay."""

import shutil
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.output import show
from oracle_tui.pi.installation import extension_dir


def configure(parser: ArgumentParser) -> None:
    """It has no arguments of its own."""


def run(args: Namespace) -> int:
    folder = extension_dir()
    if folder.exists():
        shutil.rmtree(folder)
        text = f"Removed {folder}.\nType /reload in any pi that is running."
    else:
        text = "oracle-tui was not installed in pi."
    show(args, {"installed": False, "path": folder}, text)
    return 0
