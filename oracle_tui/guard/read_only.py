"""Whether a shell command surely only reads.

The guard looks for harm and allows what it does not know. This check is the reverse: every
program and option must be known to only read, and no variable is trusted.
"""

import os
import re

from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.readers import UNKNOWN_WORDS, MayWrite, launched_by_reader
from oracle_tui.guard.syntax import Block, Redirect, Step, parse
from oracle_tui.guard.words import Array, Substitution, Text, Variable, Word, assignment

LONGEST_COMMAND = 20_000

_HARMLESS_SETTING = re.compile(r"LC_\w+|LANG|TZ|NO_COLOR|COLUMNS|IFS")
_COMMIT_ID = re.compile(r"git merge-base( \w[\w./@~^-]*)+")
_PATTERN = re.compile(r"[*?]|\[.*\]|\{.*(,|\.\.).*\}", re.DOTALL)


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
    if not script.is_exact or re.search(r"[^\t\n -~\xa0-\ud7ff]", source):
        raise MayWrite("its syntax could be read in more than one way")
    _check_step(script.body)


def _check_step(step: Step) -> None:
    for redirect in step.redirects:
        _check_redirect(redirect)
    if isinstance(step, Block):
        if step.kind in ("function", "background"):
            raise MayWrite("it defines a function or leaves something running")
        if step.name:
            _check_variable(step.name)
        for word in step.words:
            _argument(word)
        for inner in step.steps:
            _check_step(inner)
        return
    words = list(step.words)
    while words and (found := assignment(words[0])):
        _check_variable(found[0])
        _argument(words.pop(0))
    _check_call([_argument(word) for word in words])


def _check_call(argv: list[str]) -> None:
    match argv:
        case ["sh" | "bash", "-c", source] if UNKNOWN not in source:
            _check_source(source)
        case ["read", "-r", *names] | ["read", *names]:
            for name in names:
                _check_variable(name)
        case [program, *args]:
            for launched in launched_by_reader(re.sub("^(/usr)?/bin/", "", program), args):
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


def _argument(word: Word) -> str:
    """The word's text as far as it is certain, and then `UNKNOWN`."""
    known, splits = [], False
    unquoted = "".join(part.text for part in word if isinstance(part, Text) and not part.quoted)
    is_pattern = _PATTERN.search(unquoted)
    for part in word:
        match part:
            case Text(text, quoted):
                known.append(
                    re.sub(r"[*?[{]", UNKNOWN, text) if is_pattern and not quoted else text
                )
            case Array():
                raise MayWrite("it builds an array")
            case Substitution("$(", source) if _COMMIT_ID.fullmatch(source) and len(word) == 1:
                known.append(f"0{UNKNOWN}")  # Hexadecimal digits cannot turn out to be an option.
            case Substitution(opener, source, quoted):
                if opener != "$((":
                    _check_source(source)
                elif re.search(r"[^\d\s()*/%+-]", source):
                    raise MayWrite("arithmetic can run commands")
                known.append("/dev/fd/63" if opener == "<(" else UNKNOWN)
                splits |= not quoted and opener != "<("
            case Variable(name, quoted, subscript, operator, operand):
                is_plain = operator[-1:] != "=" if operator else not operand
                if name.startswith("!") or subscript or not is_plain:
                    raise MayWrite(f"the expansion of {name} can have side effects")
                _argument(operand)
                known.append(UNKNOWN)
                splits |= not quoted or name == "@"
    certain, unknown, _ = "".join(known).partition(UNKNOWN)
    return UNKNOWN_WORDS if splits else certain + unknown
