"""Add oracle-tui's tools and commands to pi. It is safe to repeat, and lasts through upgrades."""

import shutil
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.output import show, tell
from oracle_tui.host.extension import write_extension
from oracle_tui.pi.installation import check_no_clash, extension_dir, shared_manifest_path
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    """It has no arguments of its own."""


def run(args: Namespace) -> int:
    check_no_clash(find_project())
    folder = extension_dir()
    for project_manifest in folder.glob("manifest-*.json"):
        project_manifest.unlink()
    write_extension(shared_manifest_path())
    if not shutil.which("pi"):
        tell("pi is not on the PATH. Get it with `npm install -g @earendil-works/pi-coding-agent`.")
    text = f"Installed in {folder}.\nStart pi, or type /reload in it. Then try /oracle-tui."
    show(args, {"installed": True, "path": folder}, text)
    return 0
