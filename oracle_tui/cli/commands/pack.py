"""Write the pack that `ask` would send, to look at it or to send it by hand."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.output import copy_text, print_json, print_verbatim, progress_bar, show, tell
from oracle_tui.cli.pack_options import add_pack_options, chosen_paths, narrowing
from oracle_tui.cli.pack_report import pack_json, pack_text
from oracle_tui.errors import OracleError
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.bans import uploadable_config
from oracle_tui.pack.formats import format_of
from oracle_tui.pack.manifest import Manifest
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import archive_limit
from oracle_tui.temporary import temporary_folder


def configure(parser: ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group(required=True)
    endings = ".tar.zst, .tar.gz, .zip or .md; - prints Markdown"
    target.add_argument("-o", "--output", metavar="FILE", help=endings)
    target.add_argument("--copy", action="store_true", help="put Markdown on the clipboard")
    add_pack_options(parser)
    parser.add_argument("--for", dest="question", metavar="TEXT", help="the question for --auto")


def run(args: Namespace) -> int:
    if args.output not in (None, "-"):
        format_of(Path(args.output))  # A wrong ending is refused before any work.
        manifest = _write(_plan(args), Path(args.output))
        show(args, pack_json(manifest), f"{args.output}: {pack_text(manifest)}")
        return 0
    if args.copy:
        uploadable_config(find_project())
    with temporary_folder() as scratch:
        manifest = _write(_plan(args), scratch / "pack.md")
        text = (scratch / "pack.md").read_bytes()
    if args.copy:
        outcome = copy_text(text.decode())
        show(args, pack_json(manifest), f"{pack_text(manifest)}\n\n{outcome}")
    elif args.json:
        print_json({**pack_json(manifest), "text": text.decode()})
    else:
        print_verbatim(text)
        tell(pack_text(manifest))
    return 0


def _plan(args: Namespace) -> Plan:
    args.auto |= args.question is not None
    keeping = narrowing(args)
    if keeping.budget and not (args.question or "").strip():
        raise OracleError("usage", "--auto needs a question.", "Give it with --for TEXT.")
    paths = chosen_paths(args) or ["."]
    plan = plan_pack(find_project(), paths, base=args.base, narrowing=keeping)
    if not keeping.budget:
        return plan
    from oracle_tui.pack.budget import within_budget

    return within_budget(plan, args.question, keeping.budget)


def _write(plan: Plan, output: Path) -> Manifest:
    limit = archive_limit(format_of(output))
    with progress_bar() as on_progress:
        return write_pack(plan, output, limit=limit, on_progress=on_progress, count_tokens=True)
