"""Write the archive that `ask` would send, to look at it or to send it by hand."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.input import absolute_paths
from oracle_tui.cli.output import show
from oracle_tui.cli.pack_report import pack_json, pack_text
from oracle_tui.cli.progress import progress_bar
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.formats import format_of
from oracle_tui.pack.plan import plan_pack
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import archive_limit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: the whole project")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help=".tar.zst, .tar.gz or .zip"
    )
    parser.add_argument("--base", metavar="REF", help="the commit that the diff is against")


def run(args: Namespace) -> int:
    limit = archive_limit(format_of(args.output))
    plan = plan_pack(find_project(), absolute_paths(args.paths) or ["."], base=args.base)
    with progress_bar() as on_progress:
        manifest = write_pack(plan, args.output, limit=limit, on_progress=on_progress)
    show(args, pack_json(manifest), f"{args.output}: {pack_text(manifest)}")
    return 0
