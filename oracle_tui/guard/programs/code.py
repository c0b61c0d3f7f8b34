"""Code handed to an interpreter: its plainest calls, on a literal path or a variable set to one."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.guard.calls import FORK_BOMB, Call, Catastrophe, Effect, Harm, Outcome
from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.files import OnOperands

_STRING = r"""(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_HOME = r"(?:\w+\.)*home(?:dir)?\(\)|Dir\.home|(?:os\.environ|ENV)\[.HOME.\]|process\.env\.HOME"
_CWD = r"(?:\w+\.)*(?:get)?cwd\(\)|Dir\.pwd"
_VALUE = rf"{_STRING}|{_HOME}|{_CWD}|\w+"
_AS_PATH = r"(?:(?:\w+\.)*(?:expanduser|expand_path|Path)\()?"
_TOKEN = re.compile(
    rf"""
    # A fork bomb in Perl, Python or Ruby.
    (?P<bomb> \bfork[ ]while[ ](?:fork|1) | while[ ](?:True|1):[ ]?os\.fork\(\) | loop\W+fork\W*}} )
    # name = value
    | \b(?P<name>\w+) [ ]?=[ ]? (?: {_AS_PATH} (?P<value>{_VALUE}) \)? (?=[ ]*(?:[;\#]|$)) )?
    # name.write_text(...)
    | \b(?P<written>\w+) \. (?:write_text\(|write_bytes\(|unlink\(\))
    # function(target), function([argv]), open(target, 'w') or Path(target).unlink()
    | \b(?P<function>os\.remove|\w+) (?: \s?\(\s* | [ ](?=['"]) )
      (?: {_AS_PATH} (?P<target>{_VALUE}) | \[ (?P<argv>(?:{_STRING}[, ]*)+) \] )
      (?= \)*\s*(?:[,);]|$) )
      (?: ,[ ]?(?:mode=)? ['"](?P<mode>[wa])[bt+]*['"] | \)\.(?P<method>write_|unlink) )?
    # Names that a loop or a function gives new values.
    | \b(?:for|as|def|function|lambda) (?= (?P<rebound>(?:(?!\bin\b)[\w ,(]){{1,200}}) )
    | \b(?P<chdir>chdir)\b
    # Strings and comments, so that a call quoted in one is passed over.
    | {_STRING} | \#.*
    """,
    re.MULTILINE | re.VERBOSE,
)
_FUNCTIONS = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "rmSync", "rmdirSync"), Harm.DELETE),
    **dict.fromkeys(("os.remove", "removeSync", "unlink", "unlinkSync"), Harm.DELETE),
    **dict.fromkeys(("writeFile", "writeFileSync"), Harm.OVERWRITE),
    **dict.fromkeys(("appendFile", "appendFileSync"), Harm.EDIT),
}
_OPENERS = ("open", "Path")
_SHELLS = ("system", "popen", "Popen", "exec", "execSync", "run", "call", "check_call")


def interpreter(call: Call) -> Iterator[Outcome]:
    inline = "-r" if call.name == "php" else "-c -e -E --eval"
    options = Options(call.args, f"-m {inline}")
    sources = options.values(inline)
    if call.name in ("perl", "ruby") and options.has("-i"):
        yield from (Effect(Harm.EDIT, path) for path in options.operands)
    if call.name.endswith("awk"):
        sources = Options(call.args, "-F -v -f -i").operands[:1]
        yield from OnOperands(Harm.EDIT, "-F -v -f -i", only_with="-i")(call)
    if not (sources or options.has("-m")):
        sources = [call.read(next(iter(options.operands), "-"))]
    yield from _outcomes(call, "\n".join(sources))


def _outcomes(call: Call, source: str) -> Iterator[Outcome]:
    variables: dict[str, str] = {}
    folder = ""
    for token in _TOKEN.finditer(source):
        function = token["function"]
        text = _evaluate(token["target"] or token["value"] or token["written"] or "", variables)
        path = posixpath.join(folder, re.sub("^~(?=/|$)", lambda _: str(Path.home()), text))
        if token["bomb"]:
            raise Catastrophe(FORK_BOMB)
        if token["name"]:
            variables[token["name"]] = text
        elif token["rebound"]:
            variables |= dict.fromkeys(re.findall(r"\w+", token["rebound"]), UNKNOWN)
        elif token["chdir"] or function == "chdir":
            folder = f"/tmp/{UNKNOWN}" if text == UNKNOWN else path
        elif function in _SHELLS and token["argv"]:
            yield call.running([arg[1:-1] for arg in re.findall(_STRING, token["argv"])], folder)
        elif function in _SHELLS:
            yield call.running_shell(text, folder)
        elif function in _FUNCTIONS and text:
            is_recursive = function.startswith(("rm", "remove"))
            yield Effect(_FUNCTIONS[function], path, is_recursive)
        elif token["written"] or token["method"] or (token["mode"] and function in _OPENERS):
            yield Effect(Harm.EDIT if token["mode"] == "a" else Harm.OVERWRITE, path)


def _evaluate(expression: str, variables: dict[str, str]) -> str:
    if expression.startswith(("'", '"')):
        return expression.strip(expression[0])
    if re.fullmatch(_HOME, expression):
        return "~"
    return "." if re.fullmatch(_CWD, expression) else variables.get(expression, UNKNOWN)
