"""Code handed to an interpreter: its plainest calls, where they name their target outright."""

import re
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.guard.calls import FORK_BOMB, Call, Catastrophe, Effect, Harm, Outcome, Program
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.files import OnOperands

_STRING = r"""(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_HOME = r"""(?:\w+\.)*home(?:dir)?\(\)|(?:os\.environ|ENV)\[.HOME.\]|process\.env\.HOME"""
_TARGET = rf"(?:(?:\w+\.)*(?:expanduser|expand_path|Path)\()?(?P<target>{_STRING}|{_HOME})"
_FUNCTIONS = {
    **dict.fromkeys(("rmtree", "remove_tree", "rm_rf", "rm_r", "rmSync", "rmdirSync"), Harm.DELETE),
    **dict.fromkeys(("os.remove", "removeSync", "unlink", "unlinkSync"), Harm.DELETE),
    **dict.fromkeys(("writeFile", "writeFileSync"), Harm.OVERWRITE),
    **dict.fromkeys(("appendFile", "appendFileSync"), Harm.EDIT),
}
_SHELLS = ("system", "popen", "Popen", "exec", "execSync", "run", "call", "check_call")
# Strings and comments are matched too, so that a call quoted inside one is passed over.
_TOKEN = re.compile(
    rf"\b(?P<function>os\.remove|\w+)\s?[( ]\s*(?:{_TARGET}|\[(?P<argv>(?:{_STRING}[, ]*)+)\])"
    rf"(?=\)*\s*(?:[,);]|$))(?P<writes>, ?(?:mode=)?['\"][wa]|\)\.(?:write_|unlink))?"
    rf"|(?P<bomb>\bfork while (?:fork|1)|while (?:True|1): ?os\.fork\(\)|loop ?\{{ ?fork ?\}})"
    rf"|{_STRING}|#.*",
    re.MULTILINE,
)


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
    for token in _TOKEN.finditer("\n".join(sources)):
        function, target = token["function"], token["target"] or ""
        text = target.strip("'\"") if target.startswith(("'", '"')) else "~" * bool(target)
        path = re.sub("^~(?=/|$)", lambda _: str(Path.home()), text)
        if token["bomb"]:
            raise Catastrophe(FORK_BOMB)
        if function in _SHELLS and token["argv"]:
            yield call.running([arg[1:-1] for arg in re.findall(_STRING, token["argv"])])
        elif function in _SHELLS:
            yield call.running_shell(text)
        elif function in _FUNCTIONS:
            yield Effect(_FUNCTIONS[function], path, function.startswith(("rm", "remove")))
        elif function in ("open", "Path") and token["writes"]:
            yield Effect(Harm.EDIT if token["writes"].endswith("a") else Harm.OVERWRITE, path)


PROGRAMS: dict[str, Program] = dict.fromkeys(
    ("awk", "bun", "node", "perl", "php", "python", "ruby"), interpreter
)
