"""Whether a shell command surely only reads.

The guard looks for harm and allows what it does not know. This check is the reverse: every
program and option must be known to only read, and no variable is trusted.
"""

import os
import re

from oracle_tui.guard.markers import UNKNOWN, shown
from oracle_tui.guard.programs.reading import UNKNOWN_WORDS
from oracle_tui.guard.programs.table import PROGRAMS
from oracle_tui.guard.syntax import Compound, Redirect, Step, parse
from oracle_tui.guard.words import Array, Substitution, Text, Variable, Word, split_assignments

LONGEST_COMMAND = 20_000

_HARMLESS_SETTING = re.compile(r"LC_\w+|LANG|TZ|NO_COLOR|COLUMNS|IFS")
_COMMIT_ID = re.compile(r"git merge-base( \w[\w./@~^-]*)+")
_GLOB_OR_BRACES = re.compile(r"[*?]|\[.*\]|\{.*(,|\.\.).*\}", re.DOTALL)
_CONTROL_OR_MARKER = re.compile(r"[^\t\n -~\xa0-\ud7ff]")


class MayWrite(Exception):
    """Why a command may do more than read."""


def why_not_read_only(command: str) -> str | None:
    """Why the command may write, or None if it only reads."""
    try:
        _check_source(command)
    except MayWrite as reason:
        return str(reason)
    except RecursionError:
        return "it is nested too deeply to check"
    return None


def _check_source(source: str) -> None:
    if len(source) > LONGEST_COMMAND:
        raise MayWrite("it is too long to check")
    script = parse(source)
    if not script.is_exact or _CONTROL_OR_MARKER.search(source):
        raise MayWrite("its syntax could be read in more than one way")
    _check_step(script.body)


def _check_step(step: Step) -> None:
    for redirect in step.redirects:
        _check_redirect(redirect)
    if isinstance(step, Compound):
        _check_block(step)
    else:
        _check_command(step.words)


def _check_block(block: Compound) -> None:
    if block.kind in ("function", "background"):
        raise MayWrite("it defines a function or leaves something running")
    if block.name:
        _check_variable(block.name)
    for word in block.words:
        _argument(word)
    for step in block.steps:
        _check_step(step)


def _check_command(words: list[Word]) -> None:
    assignments, words = split_assignments(words)
    for name, _, value in assignments:
        _check_variable(name)
        _argument(value)
    _check_call([_argument(word) for word in words])


def _check_call(argv: list[str]) -> None:
    match argv:
        case ["sh" | "bash", "-c", source] if UNKNOWN not in source:
            _check_source(source)
        case ["read", "-r", *names] | ["read", *names]:
            for name in names:
                _check_variable(name)
        case [path, *args]:
            name = re.sub("^(/usr)?/bin/", "", path)
            program = PROGRAMS.get(name)
            if not (program and program.reads):
                raise MayWrite(f"{shown(name)} is not known to only read")
            if not program.reads(args):
                raise MayWrite(f"with these arguments, {name} may write or run something")
            for launched in program.launches(args):
                _check_call(launched)


def _check_redirect(redirect: Redirect) -> None:
    _, operator, word = redirect
    target = _argument(word)
    if operator == "<<":
        raise MayWrite("it has a heredoc")
    if operator == "<<<" or (operator.endswith("&") and re.fullmatch(r"\d|-", target)):
        return
    if operator == "<" and not target.startswith((UNKNOWN, "/dev/")):
        return
    if target not in ("/dev/null", "/dev/stdout", "/dev/stderr"):
        raise MayWrite(f"it redirects to {target.replace(UNKNOWN, '…')}")


def _check_variable(name: str) -> None:
    """Programs obey variables such as PAGER and PATH, but none in lower case that is not set."""
    is_own = re.fullmatch(r"[a-z_][a-z\d_]*", name) and name not in os.environ
    if not (is_own or _HARMLESS_SETTING.fullmatch(name)):
        raise MayWrite(f"it sets {name}")


def _check_substitution(substitution: Substitution) -> None:
    if substitution.opener != "$((":
        _check_source(substitution.source)
    elif re.search(r"[^\d\s()*/%+-]", substitution.source):
        raise MayWrite("arithmetic can run commands")


def _check_expansion(variable: Variable) -> None:
    name, _, subscript, operator, operand = variable
    assigns, rewrites = operator.endswith("="), operand and not operator
    if name.startswith("!") or subscript or assigns or rewrites:
        raise MayWrite(f"the expansion of {name} can have side effects")
    _argument(operand)


def _argument(word: Word) -> str:
    """Check what the word runs, and give its text as far as that is certain, then `UNKNOWN`."""
    pieces, may_split = [], False
    unquoted = "".join(part.text for part in word if isinstance(part, Text) and not part.quoted)
    is_pattern = _GLOB_OR_BRACES.search(unquoted)
    for part in word:
        match part:
            case Text(text, quoted=False) if is_pattern:
                pieces.append(re.sub(r"[*?[{]", UNKNOWN, text))
            case Text(text):
                pieces.append(text)
            case Array():
                raise MayWrite("it builds an array")
            case Substitution("$(", source) if _COMMIT_ID.fullmatch(source) and len(word) == 1:
                pieces.append(f"0{UNKNOWN}")  # Hexadecimal digits cannot turn out to be an option.
            case Substitution("<("):
                _check_substitution(part)
                pieces.append("/dev/fd/63")
            case Substitution():
                _check_substitution(part)
                pieces.append(UNKNOWN)
                may_split |= not part.quoted
            case Variable():
                _check_expansion(part)
                pieces.append(UNKNOWN)
                may_split |= not part.quoted or part.name == "@"
    certain, unknown, _ = "".join(pieces).partition(UNKNOWN)
    return UNKNOWN_WORDS if may_split else certain + unknown
