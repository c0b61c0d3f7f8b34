"""Add oracle-tui's tools and commands to pi. It is safe to repeat, and lasts through upgrades."""

import shutil
from argparse import SUPPRESS, ArgumentParser, Namespace

from oracle_tui.cli.output import show, tell
from oracle_tui.host.extension import write_extension
from oracle_tui.pi.installation import check_no_clash, package_manifest_path, shared_manifest_path
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--package", action="store_true", help=SUPPRESS)  # For `pi install`.


def run(args: Namespace) -> int:
    check_no_clash(find_project())
    manifest = package_manifest_path() if args.package else shared_manifest_path()
    folder = manifest.parent
    for project_manifest in folder.glob("manifest-*.json"):
        project_manifest.unlink()
    write_extension(manifest)
    if not (args.package or shutil.which("pi")):
        tell("pi is not on the PATH. Get it with `npm install -g @earendil-works/pi-coding-agent`.")
    text = f"Installed in {folder}.\nStart pi, or type /reload in it. Then try /oracle-tui."
    show(args, {"installed": True, "path": folder}, text)
    return 0
