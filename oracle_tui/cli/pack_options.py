"""The options with which `ask` and `pack` choose files."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from oracle_tui.pack.narrowing import DEFAULT_BUDGET, Narrowing


def add_pack_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths", metavar="PATH", nargs="*", default=[], help="files, folders or globs; default: all"
    )
    add("--exclude", metavar="GLOB", action="append", default=[], help="leave these out")
    add("--grep", metavar="REGEX", action="append", default=[], help="only files that match")
    add("--changed", action="store_true", help="only files with pending changes")
    add("--auto", action="store_true", help="only the files that the question needs most")
    add(
        "--budget",
        metavar="TOKENS",
        type=_tokens,
        help=f"the most that --auto takes, such as 50k; default: {DEFAULT_BUDGET // 1000}k",
    )
    add("--base", metavar="REF", help="what the pending changes are compared with")


def chosen_paths(args: Namespace) -> list[str]:
    """An empty one, as from an unset variable, stays empty: it must not mean the whole folder."""
    return [_absolute(path) for path in args.paths if not _is_negated(path)]


def narrowing(args: Namespace) -> Narrowing:
    patterns = [*args.exclude, *(path[1:] for path in args.paths if _is_negated(path))]
    # One with a slash may be meant from here or from the project's top. Both are left out.
    from_here = [_absolute(it) for it in patterns if "/" in it.rstrip("/") and it[0] != "/"]
    is_at_top = Path(".git").exists()
    return Narrowing(
        exclude=(*patterns, *([] if is_at_top else from_here)),
        grep=tuple(args.grep),
        changed=args.changed,
        budget=args.budget or (DEFAULT_BUDGET if args.auto else None),
    )


def _is_negated(path: str) -> bool:
    return path.startswith("!") and not Path(path).exists()


def _absolute(path: str) -> str:
    return str(Path(path).absolute()) if path else ""


def _tokens(text: str) -> int:
    written = re.fullmatch(
        r"(\d{1,12}(?:\.\d+)?) ?([km]?)", re.sub("[,_]", "", text.strip().lower())
    )
    tokens = round(float(written[1]) * 1000 ** " km".index(written[2] or " ")) if written else 0
    if not tokens:
        raise ArgumentTypeError(f"{text!r} is not a number of tokens, such as 50000 or 50k")
    return tokens
