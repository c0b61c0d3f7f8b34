"""Print a completion script. `eval "$(oracle-tui completion SHELL)"` loads it in bash and zsh."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

import shtab

from oracle_tui.cli.main import COMMANDS, add_arguments
from oracle_tui.cli.output import show
from oracle_tui.jobs.reporting import job_choices
from oracle_tui.jobs.store import JobStore
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import PROVIDERS, options_by_name

# Each line of it is an id, a tab and a description. Only zsh and fish can show the description.
LIST_JOBS = "oracle-tui completion jobs"
ZSH_JOBS = f"""
_oracle_tui_jobs() {{
  local -a choices=(${{(f)"$({LIST_JOBS} 2>/dev/null)"}})
  choices=("${{(@)choices/$'\\t'/:}}")
  _describe -V job choices
}}"""


def configure(parser: ArgumentParser) -> None:
    choices = [*shtab.SUPPORTED_SHELLS, "jobs"]
    parser.add_argument("shell", choices=choices, help="the scripts call `jobs` to complete an id")


def run(args: Namespace) -> int:
    if args.shell == "jobs":
        choices = job_choices(JobStore().jobs(find_project()))
        show(args, choices, "\n".join(map("\t".join, choices.items())))
        return 0
    parser = ArgumentParser(prog="oracle-tui")
    parser.add_argument("--demo", action="store_true", help="use the local stand-in site")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        add_arguments(command := commands.add_parser(name, help=summary), name)
        for argument in command._actions:
            _add_completions(argument)
    script = shtab.complete(parser, shell=args.shell)
    show(args, {"script": script}, script)
    return 0


def _add_completions(argument: Action) -> None:
    """Say what an argument can be, by its placeholder or by the providers' descriptors."""
    placeholder = str(argument.metavar).partition("|")[0]
    by_placeholder = {
        "JOB": _jobs(),
        "PATH": shtab.FILE,
        "FILE": shtab.FILE,
        "DIR": shtab.DIRECTORY,
    }
    options = options_by_name().get(argument.dest.removeprefix("option_"), {}).values()
    if placeholder in by_placeholder:
        vars(argument)["complete"] = by_placeholder[placeholder]
    elif argument.dest in ("provider", "also") and argument.option_strings:
        argument.choices = list(PROVIDERS)
    elif values := [value.id for option in options for value in option.values]:
        argument.choices = values


def _jobs() -> dict[str, Any]:
    ids: dict[str, Any] = dict(shtab.cmd(f"{LIST_JOBS} 2>/dev/null | cut -f1"))
    described = {"zsh": "_oracle_tui_jobs", "fish": f"({LIST_JOBS} 2>/dev/null)"}
    return {**ids, **described, "preamble": {**ids["preamble"], "zsh": ZSH_JOBS}}
