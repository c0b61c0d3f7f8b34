"""Follows a command as bash would run it, through every branch, and runs nothing."""

import os
import re
from collections.abc import Callable

from oracle_tui.guard.calls import (
    FORK_BOMB,
    Call,
    Catastrophe,
    Effect,
    Harm,
    Nested,
    Output,
    TooComplex,
    absolute,
)
from oracle_tui.guard.expansion import LONGEST_VALUE, Expander
from oracle_tui.guard.markers import STAR, UNKNOWN, has_wildcard, plain
from oracle_tui.guard.options import Options
from oracle_tui.guard.path_check import PathCheck
from oracle_tui.guard.programs.table import program_named
from oracle_tui.guard.scope import Scope
from oracle_tui.guard.syntax import Block, Command, Redirect, Step, parse
from oracle_tui.guard.words import Array, Substitution, Text, Variable, Word, assignment

MOST_STEPS = 50_000

_DECLARATIONS = [(Text(name),) for name in ("declare", "export", "local", "readonly", "typeset")]
_TESTS = [(Text(name),) for name in ("[", "[[", "test")]
_PRINTERS = ("cat", "echo", "ls", "printf", "pwd")
_ALWAYS = [Command([(Text(name),)]) for name in ("true", ":")]
_SHELL_SCRIPT = re.compile(rf"#!.*sh\b|(?!#!|{UNKNOWN}$)")
_WRITES = {
    **dict.fromkeys((">", ">|", "&>", ">&"), Harm.OVERWRITE),
    **dict.fromkeys((">>", "&>>", "<>"), Harm.EDIT),
}


class Shell:
    """Raises `Catastrophe` at the first one. Each method returns what its step would print.

    With `assume_failure`, a variable that was changed under a condition gets its old value back,
    and an unchecked `cd` to a missing folder has no effect. `depends_on_success` tells whether
    that would make a difference.
    """

    def __init__(
        self,
        paths: PathCheck,
        on_call: Callable[[list[str]], None],
        *,
        assume_failure: bool = False,
    ) -> None:
        self.depends_on_success = False
        self._assume_failure = assume_failure
        self._paths = paths
        self._on_call = on_call
        self._written: dict[str, str] = {}
        self._steps = self._forks = self._branches = self._parsed = 0
        self._running: dict[str, tuple[int, int]] = {}
        self._has_done_work = False
        self._traps: list[tuple[str, Scope]] = []

    def run_to_exit(self, source: str, scope: Scope) -> None:
        self.run(source, scope)
        while self._traps:
            self.run(*self._traps.pop())

    def run(self, source: str, scope: Scope, stdin: str = "") -> str:
        self._parsed += len(source)
        if self._parsed > LONGEST_VALUE:
            raise TooComplex
        script = parse(plain(source))
        before = scope.copy() if script.unparsed else scope
        printed = self._step(script.body, scope, stdin)
        # bash may run what the grammar rejects, so each piece is also taken for a command.
        for piece in re.findall(r"[^\n;&|()`]+", script.unparsed):
            self._step(parse(piece).body, before, "")
        return printed

    def _step(self, step: Step, scope: Scope, stdin: str) -> str:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise TooComplex
        stdin, file = self._redirect(step.redirects, scope, stdin)
        if isinstance(step, Command):
            printed = self._command(step.words, scope, stdin)
        else:
            printed = self._block(step, scope, stdin)
        if len(printed) > LONGEST_VALUE:
            raise TooComplex
        if file:
            self._written[file] = self._written.get(file, "") + printed
        return "" if file else printed

    def _block(self, block: Block, scope: Scope, stdin: str) -> str:
        match block.kind:
            case "function":
                scope.functions[block.name] = block.steps[0]
                return ""
            case "pipeline" | "background":
                self._forks += 1
                for step in block.steps:
                    stdin = self._step(step, scope.copy(), stdin)
                self._forks -= 1
                return stdin
            case "for":
                printed = []
                values = self._expander(scope).arguments(block.words)
                values = [path for value in values for path in self._paths.expand(value, scope.cwd)]
                for value in dict.fromkeys(values or scope.arguments or [UNKNOWN]):
                    scope.variables[block.name] = [value]
                    printed.append(self._step(block.steps[0], scope, stdin))
                return "".join(printed)
            case "case" if block.words:
                subject, *patterns = map(self._expander(scope).text, block.words)
                for pattern in patterns:
                    scope.forget_compared(subject, pattern)
            case "while":
                if _only_spawns(block):
                    raise Catastrophe(FORK_BOMB)
                lines = dict.fromkeys(stdin.splitlines() or [""])
                return "".join(self._in_turn(block, scope, line) for line in lines)
        return self._in_turn(block, scope.copy() if block.kind == "subshell" else scope, stdin)

    def _in_turn(self, block: Block, scope: Scope, stdin: str) -> str:
        printed: list[str] = []
        certain = {}
        for step in block.steps:
            if len(printed) == 1 and block.may_stop_early:
                certain = dict(scope.variables)
            folder, is_first = scope.cwd, not self._has_done_work
            printed.append(self._step(step, scope, stdin))
            if block.kind in ("chain", "if", "case", "while"):
                self._branches += 1
            elif is_first and isinstance(step, Command) and _is_missing(scope.cwd):
                # Nothing has run that could have made the folder, and nothing checks the `cd`.
                self.depends_on_success = True
                scope.cwd = folder if self._assume_failure else scope.cwd
        if not certain.items() <= scope.variables.items():
            self.depends_on_success = True
            scope.variables |= certain if self._assume_failure else {}
        return "".join(printed)

    def _redirect(self, redirects: list[Redirect], scope: Scope, stdin: str) -> tuple[str, str]:
        """The step's input, and the file that takes its output."""
        file = ""
        for descriptor, operator, word in redirects:
            if operator in ("<<", "<<<"):
                stdin = self._expander(scope).text(word)
                continue
            for target in self._expander(scope).arguments([word]):
                path = absolute(target, scope.cwd)
                if operator == "<":
                    stdin = self._written.get(path, UNKNOWN)
                elif operator in _WRITES and not re.fullmatch(r"\d*-?", target):
                    self._paths.check(Effect(_WRITES[operator], target), scope.cwd)
                    file = path if descriptor in ("", "1") else file
        return stdin, file

    def _command(self, words: list[Word], scope: Scope, stdin: str) -> str:
        if words and words[0] in _DECLARATIONS:
            for word in words[1:]:
                if not self._assign(word, scope):
                    scope.unset_is_empty &= UNKNOWN not in self._expander(scope).text(word)
            return ""
        if words and words[0] in _TESTS:
            scope.forget_tested([p.name for word in words for p in word if isinstance(p, Variable)])
        leading = next((n for n, word in enumerate(words) if not assignment(word)), len(words))
        argv = self._expander(scope).arguments(words[leading:])
        inner = scope.copy() if argv and leading else scope
        for word in words[:leading]:
            self._assign(word, inner)
        if scope.globs_hidden_files:
            argv += [f"{arg[:-1]}.{STAR}" for arg in argv if arg.endswith(STAR)]
        call = Call(argv, scope.cwd, stdin, self._paths, self._written)
        return self._call(call, scope if argv[:1] in (["read"], ["cd"]) else inner)

    def _assign(self, word: Word, scope: Scope) -> bool:
        if not (found := assignment(word)):
            return False
        name, appends, value = found
        before = (scope.lookup(name) or []) if appends else []
        if value and isinstance(value[0], Array):
            scope.variables[name] = before + self._expander(scope).arguments(value[0].items)
        else:
            scope.variables[name] = ["".join(before) + self._expander(scope).text(value)]
        return True

    def _call(self, call: Call, scope: Scope, *, by_name: bool = True) -> str:
        """A wrapper such as `command` reaches the program, not a function `by_name`."""
        if not call.argv:
            return ""
        self._on_call(call.argv)
        name, args = call.argv[0], call.args
        self._branches += name in ("return", "exit")
        if name in scope.functions and by_name:
            return self._function(name, args, scope, call.stdin)
        if alias := scope.aliases.pop(name, None):
            printed = self.run(" ".join([alias, *args]), scope, call.stdin)
            scope.aliases[name] = alias
            return printed
        if name in ("eval", "source", ".") and args:
            source = " ".join(args) if name == "eval" else call.read(args[0])
            scope.unset_is_empty &= UNKNOWN not in source
            return self.run(source, scope, call.stdin)
        if "/" in name and _SHELL_SCRIPT.match(call.read(name)):
            return self._call(call.running(["sh", *call.argv]), scope)
        if name == "trap":
            self._traps += [(source, scope) for source in Options(args).operands[:1]]
        scope.run_builtin(name, args, call.stdin)
        return self._program(call, scope)

    def _program(self, call: Call, scope: Scope) -> str:
        printed = []
        for outcome in program_named(call.name)(call):
            match outcome:
                case Effect():
                    self._paths.check(outcome, call.cwd)
                case Output(text):
                    printed.append(text)
                case Call():
                    self._steps += 1
                    printed.append(self._call(outcome, scope, by_name=call.name == "time"))
                case Nested(source, arguments, file):
                    inner = scope.copy()
                    inner.cwd, inner.arguments = call.cwd, arguments[1:]
                    inner.variables["0"] = arguments[:1] or [UNKNOWN]
                    source, stdin = (call.read(file), "") if file else (source, call.stdin)
                    printed.append(self.run(source, inner, stdin))
        self._has_done_work |= call.name not in _PRINTERS
        if not printed:
            self._paths.note_named(call.args)
        return "".join(printed) if printed else UNKNOWN

    def _function(self, name: str, args: list[str], scope: Scope, stdin: str) -> str:
        if name in self._running:
            forks, branches = self._running[name]
            if self._forks > forks and self._branches == branches:
                raise Catastrophe(FORK_BOMB)
            return UNKNOWN
        self._running[name] = (self._forks, self._branches)
        outer, scope.arguments = scope.arguments, args
        printed = self._step(scope.functions[name], scope, stdin)
        scope.arguments = outer
        del self._running[name]
        return printed

    def _expander(self, scope: Scope) -> Expander:
        def substitute(substitution: Substitution) -> str:
            opener, source, _ = substitution
            if opener == "$((":
                self.run(f': "{source}"', scope.copy())
                return UNKNOWN
            printed = self.run(source, scope.copy())
            if opener == "$(":
                return printed
            pipe = f"/dev/fd/{len(self._written) + 10}"
            self._written[pipe] = printed
            return pipe

        return Expander(scope.lookup, substitute, scope.variables.__setitem__)


def _is_missing(folder: str) -> bool:
    return UNKNOWN not in folder and not has_wildcard(folder) and not os.path.lexists(folder)


def _only_spawns(loop: Block) -> bool:
    """`while true; do work & done`, with nothing to wait for or to end it."""
    match loop.steps:
        case [*conditions, body] if all(condition in _ALWAYS for condition in conditions):
            return _is_all_background(body)
    return False


def _is_all_background(step: Step) -> bool:
    if isinstance(step, Command) or not step.steps:
        return False
    return step.kind == "background" or all(map(_is_all_background, step.steps))
