"""Follows a command as bash would run it, through every branch, and runs nothing."""

import os
import re
from collections.abc import Callable

from oracle_tui.guard.calls import (
    FORK_BOMB,
    Call,
    Catastrophe,
    Discard,
    Effect,
    Environment,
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
from oracle_tui.guard.programs.table import behaviour_of
from oracle_tui.guard.scope import ShellScope
from oracle_tui.guard.syntax import Compound, Redirect, SimpleCommand, Step, parse
from oracle_tui.guard.words import (
    Array,
    Assignment,
    Substitution,
    Text,
    Variable,
    Word,
    assignment,
    split_assignments,
)

MOST_STEPS = 50_000

_DECLARATIONS = [(Text(name),) for name in ("declare", "export", "local", "readonly", "typeset")]
_TESTS = [(Text(name),) for name in ("[", "[[", "test")]
_PRINTERS = ("cat", "echo", "ls", "printf", "pwd")
_ALWAYS_TRUE = [SimpleCommand([(Text(name),)]) for name in ("true", ":")]
# A known text that names a shell as its interpreter, or names none.
_SHELL_SCRIPT = re.compile(rf"#!.*sh\b|(?!#!|{UNKNOWN}$)")
_WRITES = {
    **dict.fromkeys((">", ">|", "&>", ">&"), Harm.OVERWRITE),
    **dict.fromkeys((">>", "&>>", "<>"), Harm.EDIT),
}


class Shell:
    """Follows one command. Each method returns what its step prints.

    It raises `Catastrophe` at the first harmful step, and collects `discards` on the way.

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
        self.discards: list[Discard] = []
        self._assume_failure = assume_failure
        self._paths = paths
        self._on_call = on_call
        self._written: dict[str, str] = {}
        self._traps: list[tuple[str, ShellScope]] = []
        self._steps = self._parsed_characters = 0
        self._has_done_work = False
        """Whether anything has run that could have made a folder."""
        self._forks = self._branches = 0
        """The subprocesses around the current step, and the chances so far to skip it."""
        self._running: dict[str, tuple[int, int]] = {}
        """Those two counts as each function that is now running began."""

    def run_to_exit(self, source: str, scope: ShellScope) -> None:
        self.run(source, scope)
        while self._traps:
            self.run(*self._traps.pop())

    def run(self, source: str, scope: ShellScope, stdin: str = "") -> str:
        self._parsed_characters += len(source)
        if self._parsed_characters > LONGEST_VALUE:
            raise TooComplex
        script = parse(plain(source))
        before = scope.copy() if script.unparsed else scope
        printed = self._step(script.body, scope, stdin)
        # bash may run what the grammar rejects, so each piece is also taken for a command.
        for piece in re.findall(r"[^\n;&|()`]+", script.unparsed):
            self._step(parse(piece).body, before, "")
        return printed

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise TooComplex

    def _check(self, effect: Effect, cwd: str) -> None:
        self._paths.check(effect, cwd)
        if effect.path and effect.harm in (Harm.DELETE, Harm.OVERWRITE):
            path = absolute(effect.path, cwd)
            if effect.harm is Harm.DELETE or os.path.isfile(path):  # noqa: PTH113 (a Path can raise)
                self.discards.append(Discard(path))

    def _step(self, step: Step, scope: ShellScope, stdin: str) -> str:
        self._count_step()
        stdin, file = self._redirect(step.redirects, scope, stdin)
        if isinstance(step, SimpleCommand):
            printed = self._command(step.words, scope, stdin)
        else:
            printed = self._block(step, scope, stdin)
        if len(printed) > LONGEST_VALUE:
            raise TooComplex
        if not file:
            return printed
        self._written[file] = self._written.get(file, "") + printed
        return ""

    def _block(self, block: Compound, scope: ShellScope, stdin: str) -> str:
        match block.kind:
            case "function":
                scope.functions[block.name] = block.steps[0]
                return ""
            case "pipeline" | "background":
                return self._forked(block, scope, stdin)
            case "subshell":
                return self._sequence(block, scope.copy(), stdin)
            case "for":
                return self._for(block, scope, stdin)
            case "while":
                return self._while(block, scope, stdin)
            case "case" if block.words:
                subject, *patterns = map(self._expander(scope).text, block.words)
                for pattern in patterns:
                    scope.forget_compared(subject, pattern)
        return self._sequence(block, scope, stdin)

    def _forked(self, block: Compound, scope: ShellScope, stdin: str) -> str:
        self._forks += 1
        for step in block.steps:
            stdin = self._step(step, scope.copy(), stdin)
        self._forks -= 1
        return stdin

    def _for(self, loop: Compound, scope: ShellScope, stdin: str) -> str:
        patterns = self._expander(scope).arguments(loop.words)
        values = [path for pattern in patterns for path in self._paths.expand(pattern, scope.cwd)]
        printed = []
        for value in dict.fromkeys(values or scope.arguments or [UNKNOWN]):
            scope.variables[loop.name] = [value]
            printed.append(self._step(loop.steps[0], scope, stdin))
        return "".join(printed)

    def _while(self, loop: Compound, scope: ShellScope, stdin: str) -> str:
        """One round for each line of input, as in `while read`."""
        if _only_spawns(loop):
            raise Catastrophe(FORK_BOMB)
        lines = dict.fromkeys(stdin.splitlines() or [""])
        return "".join(self._sequence(loop, scope, line) for line in lines)

    def _sequence(self, block: Compound, scope: ShellScope, stdin: str) -> str:
        printed = []
        after_condition = {}
        for number, step in enumerate(block.steps):
            if number == 1 and block.may_stop_early:
                after_condition = dict(scope.variables)
            folder, had_done_work = scope.cwd, self._has_done_work
            printed.append(self._step(step, scope, stdin))
            if block.kind in ("chain", "if", "case", "while"):
                self._branches += 1
            elif not had_done_work and isinstance(step, SimpleCommand) and _is_missing(scope.cwd):
                # Nothing has run that could have made the folder, and nothing checks the `cd`.
                self.depends_on_success = True
                if self._assume_failure:
                    scope.cwd = folder
        are_unchanged = after_condition.items() <= scope.variables.items()
        if not are_unchanged:
            self.depends_on_success = True
            if self._assume_failure:
                scope.variables |= after_condition
        return "".join(printed)

    def _redirect(
        self, redirects: list[Redirect], scope: ShellScope, stdin: str
    ) -> tuple[str, str]:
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
                    self._check(Effect(_WRITES[operator], target), scope.cwd)
                    if descriptor in ("", "1"):
                        file = path
        return stdin, file

    def _command(self, words: list[Word], scope: ShellScope, stdin: str) -> str:
        if words and words[0] in _DECLARATIONS:
            self._declare(words, scope)
            return ""
        if words and words[0] in _TESTS:
            scope.forget_tested([p.name for word in words for p in word if isinstance(p, Variable)])
        assignments, words = split_assignments(words)
        argv = self._expander(scope).arguments(words)
        # In `name=value program`, only the program sees the variable.
        inner = scope.copy() if argv and assignments else scope
        for setting in assignments:
            self._assign(setting, inner)
            if argv:
                inner.exported.add(setting.name)
        if scope.globs_hidden_files:
            argv += [f"{arg[:-1]}.{STAR}" for arg in argv if arg.endswith(STAR)]
        call = Call(argv, scope.cwd, stdin, self._paths, self._written, inner.lookup)
        return self._call(call, scope if argv[:1] in (["read"], ["cd"]) else inner)

    def _declare(self, words: list[Word], scope: ShellScope) -> None:
        """`export`, `local` and their like."""
        builtin, flags = self._expander(scope).text(words[0]), ""
        for word in words[1:]:
            setting = assignment(word)
            name = setting.name if setting else self._expander(scope).text(word)
            if name.startswith("-"):
                flags += name
                continue
            if builtin not in ("export", "readonly") and "g" not in flags:
                scope.make_local(name)
            if builtin == "export" or "x" in flags:
                scope.exported.add(name)
            if setting:
                self._assign(setting, scope)
            elif UNKNOWN in name:  # As in `export $(cat .env)`.
                scope.unset_is_empty = False

    def _assign(self, setting: Assignment, scope: ShellScope) -> None:
        name, appends, value = setting
        before = (scope.lookup(name) or []) if appends else []
        if value and isinstance(value[0], Array):
            scope.variables[name] = before + self._expander(scope).arguments(value[0].items)
        else:
            scope.variables[name] = ["".join(before) + self._expander(scope).text(value)]

    def _call(self, call: Call, scope: ShellScope, *, finds_functions: bool = True) -> str:
        """A call made by a wrapper such as `command` reaches the program, never a function."""
        if not call.argv:
            return ""
        self._on_call(call.argv)
        name, args = call.argv[0], call.args
        if name in ("return", "exit"):
            self._branches += 1
        if name in scope.functions and finds_functions:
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

    def _program(self, call: Call, scope: ShellScope) -> str:
        printed = []
        for outcome in behaviour_of(call.name)(call):
            match outcome:
                case Effect():
                    self._check(outcome, call.cwd)
                case Discard(path, deletes):
                    self.discards.append(Discard(absolute(path, call.cwd), deletes))
                case Output(text):
                    printed.append(text)
                case Call(environment=environment):
                    self._count_step()
                    inner = scope.for_program(environment) if environment else scope
                    printed.append(self._call(outcome, inner, finds_functions=call.name == "time"))
                case Nested():
                    printed.append(self._nested(outcome, call, scope))
        self._has_done_work |= call.name not in _PRINTERS
        if printed:
            return "".join(printed)
        self._paths.note_named(call.args)
        return UNKNOWN

    def _nested(self, shell: Nested, call: Call, scope: ShellScope) -> str:
        inner = scope.for_program(Environment({"0": next(iter(shell.arguments), UNKNOWN)}))
        inner.cwd, inner.arguments = call.cwd, shell.arguments[1:]
        if shell.file:
            return self.run(call.read(shell.file), inner)
        return self.run(shell.source, inner, call.stdin)

    def _function(self, name: str, args: list[str], scope: ShellScope, stdin: str) -> str:
        """Recursion is not followed. If it forks, with no way out, it is a fork bomb."""
        if name in self._running:
            forks, branches = self._running[name]
            if self._forks > forks and self._branches == branches:
                raise Catastrophe(FORK_BOMB)
            return UNKNOWN
        self._running[name] = (self._forks, self._branches)
        with scope.in_function(args):
            printed = self._step(scope.functions[name], scope, stdin)
        del self._running[name]
        return printed

    def _expander(self, scope: ShellScope) -> Expander:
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


def _only_spawns(loop: Compound) -> bool:
    """`while true; do work & done`, with nothing to wait for or to end it."""
    match loop.steps:
        case [*conditions, body] if all(condition in _ALWAYS_TRUE for condition in conditions):
            return _is_all_background(body)
    return False


def _is_all_background(step: Step) -> bool:
    if isinstance(step, SimpleCommand) or not step.steps:
        return False
    return step.kind == "background" or all(map(_is_all_background, step.steps))
