"""Print a completion script. For bash, add `source <(oracle-tui completion bash)` to .bashrc."""

from argparse import ArgumentParser, Namespace

import shtab

from oracle_tui.cli.main import COMMANDS, add_arguments
from oracle_tui.cli.output import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: Namespace) -> int:
    parser = ArgumentParser(prog="oracle-tui")
    parser.add_argument("--demo", action="store_true", help="use the local stand-in site")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        add_arguments(commands.add_parser(name, help=summary), name)
    script = shtab.complete(parser, shell=args.shell)
    show(args, {"script": script}, script)
    return 0
