"""The command line. A command's module in `commands/` is imported only when it is used."""

import argparse
import sys
from importlib import import_module
from io import TextIOWrapper
from itertools import takewhile
from typing import NoReturn, cast

from oracle_tui.cli.output import discard_output, report_error
from oracle_tui.errors import OracleError, explain
from oracle_tui.version import VERSION

COMMANDS = {
    "window": "open the window for this project (the default)",
    "ask": "pack the project and send it with a question",
    "pack": "write the archive that ask would send",
    "files": "rank the files that a question needs",
    "status": "show one job, or list this project's",
    "read": "print a job's answer",
    "logs": "print a job's log",
    "wait": "block until a job ends or pauses",
    "cancel": "stop a job",
    "retry": "resume a paused or failed job",
    "rename": "give a job a title of your own",
    "clean": "delete ended jobs",
    "search": "find jobs by question or answer",
    "compare": "print where a council's answers agree and differ",
    "apply": "apply the patches in an answer",
    "auth": "sign in to ChatGPT or Grok",
    "doctor": "check the set-up, without sending anything",
    "export": "take out a job's prompt and pack, to send by hand",
    "finish": "give a job the conversation or answer that you got by hand",
    "ooc": "ask the side agent about the pi conversation",
    "advice": "print the advisor's audit trail",
    "guard": "judge a shell command without running it",
    "rescue": "list or put back the uncommitted work that the guard saved",
    "tool": "call an agent tool",
    "install": "add the bridge to pi",
    "uninstall": "remove the bridge from pi",
    "mcp": "serve the tools to other agents over stdio",
    "worker": "show or stop the background worker",
    "completion": "print a shell completion script",
}
# Small commands share a module, which has a `configure_NAME` and a `run_NAME` for each.
SHARED_MODULES = {
    **dict.fromkeys(("status", "read", "logs", "wait", "search", "compare"), "reading"),
    **dict.fromkeys(("cancel", "retry", "rename", "finish", "clean"), "managing"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OracleError("usage", f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} -h`.")


def main() -> int:
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    try:
        status = _run_and_report(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130  # What a shell reports for SIGINT.
    except OSError as error:
        discard_output(sys.stdout)
        if isinstance(error, BrokenPipeError):  # The reader left early, as `head` does.
            return 0
        report_error(explain(error), as_json=False)
        return 1
    return status


def _run_and_report(arguments: list[str]) -> int:
    try:
        return _run(arguments)
    except BrokenPipeError:
        raise
    except Exception as error:  # noqa: BLE001 (a script gets its JSON document even for a bug)
        if (failure := explain(error)).code == "unexpected_error":
            sys.excepthook(type(error), error, error.__traceback__)
        options = takewhile(lambda word: word != "--", arguments)
        report_error(failure, as_json="--json" in options)
        return 2 if failure.code == "usage" else 1


def add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    """Give `parser` the arguments of one command, and its function as `run`."""
    shared = SHARED_MODULES.get(name)
    module, suffix = (
        import_module(f"oracle_tui.cli.commands.{shared or name}"),
        f"_{name}" if shared else "",
    )
    run = getattr(module, f"run{suffix}")
    parser.description = run.__doc__ if shared else module.__doc__
    getattr(module, f"configure{suffix}")(parser)
    parser.add_argument("--demo", action="store_true", help="use the local stand-in site")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.set_defaults(run=run)


def _run(arguments: list[str]) -> int:
    name, rest = _split(arguments)
    if name is None:
        print(f"oracle-tui {VERSION}" if "--version" in rest else _overview())
        return 0
    parser = Parser(prog=f"oracle-tui {name}", allow_abbrev=False)
    add_arguments(parser, name)
    args = _parse(parser, rest)
    if args.demo:
        from oracle_tui.cli.demo import enter_demo

        enter_demo()
    status: int = args.run(args)
    return status


def _parse(parser: Parser, words: list[str]) -> argparse.Namespace:
    """Intermixed parsing takes options anywhere, but drops `--`: use it unless that matters."""
    end = words.index("--") if "--" in words else len(words)
    operands = words[end + 1 :]
    if any(word.startswith("-") for word in operands):
        return parser.parse_args(words)
    return parser.parse_intermixed_args(words[:end] + operands)


def _split(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command's name and its arguments. No name stands for help or the version."""
    words = [word for word in arguments if word not in ("--demo", "--json")]
    if words[:1] == ["help"] and words[1:]:
        return _split([words[1], "--help"])
    if words and words[0] in ("-h", "--help", "help", "--version"):
        return None, arguments
    if not words or words[0].startswith("-"):
        return "window", arguments
    if words[0] not in COMMANDS:
        raise _unknown_command(words[0])
    position = arguments.index(words[0])
    return words[0], arguments[:position] + arguments[position + 1 :]


def _unknown_command(word: str) -> OracleError:
    from difflib import get_close_matches

    guess = "".join(f"Did you mean `{name}`? " for name in get_close_matches(word, COMMANDS, 1))
    return OracleError("usage", f"There is no command {word!r}.", f"{guess}See `oracle-tui -h`.")


def _overview() -> str:
    commands = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: oracle-tui [COMMAND] [--demo] [--json]\n\n"
        f"A companion window for the pi coding agent.\n\n{commands}\n\n"
        "`oracle-tui COMMAND -h` describes a command. `--demo` needs no account."
    )
