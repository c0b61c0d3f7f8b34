"""List the project's files by how much they matter to a question. No model is called."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.output import show, tell
from oracle_tui.errors import OracleError
from oracle_tui.files import read_input
from oracle_tui.project import find_project
from oracle_tui.text import one_line

DEFAULT_LIMIT = 30
_WIDEST_PATH = 110
_LONGEST_PIPED = 16 * 1024 * 1024


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "question", nargs="+", metavar="QUESTION", help="a question or a bug report; - reads stdin"
    )
    parser.add_argument(
        "--limit",
        type=int,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"how many files to list (default: {DEFAULT_LIMIT})",
    )


def run(args: Namespace) -> int:
    from oracle_tui.pack.plan import plan_pack
    from oracle_tui.pack.ranking.rank import rank_files

    if args.limit < 1:
        raise OracleError("usage", "The limit is less than 1.", "Say how many files to list.")
    is_piped = args.question == ["-"]
    question = read_input("-", _LONGEST_PIPED) if is_piped else " ".join(args.question)
    if not question.strip():
        raise OracleError("usage", "The question is empty.", "Say what you want to find out.")
    best = rank_files(plan_pack(find_project(), ["."], for_upload=False), question)[: args.limit]
    rows = [{"path": file.path, "tokens": file.tokens, "reason": file.reason} for file in best]
    related = [file for file in best if file.reason]
    width = min(max((len(file.path) for file in related), default=0), _WIDEST_PATH)
    lines = (f"{f.tokens:>9,}  {one_line(f.path, 4096):<{width}}  {f.reason}" for f in related)
    heading = f"{'Tokens':>9}  {'File':<{width}}  Why"
    show(args, rows, "\n".join([heading, *lines]) if related else "")
    if not related:
        tell("No file has a word of the question. Try the names that the code uses.")
    return 0
