"""A shell command as a small tree, read with tree-sitter-bash. Both judges start from here."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from oracle_tui.guard.masking import find_heredocs, masked, without_heredocs
from oracle_tui.guard.words import Lexer, Text, Word

Kind = Literal[
    "sequence", "chain", "if", "case", "subshell", "pipeline", "background", "for", "while",
    "function",
]  # fmt: skip


class Redirect(NamedTuple):
    """`target` is a file, a descriptor or, after `<<` and `<<<`, the text itself."""

    descriptor: str
    operator: str
    target: Word


@dataclass
class SimpleCommand:
    words: list[Word]
    redirects: list[Redirect] = field(default_factory=list)


@dataclass
class Compound:
    """`name` is a function's name or a loop's variable.

    `words` are that variable's values, or the subject of a `case` followed by its patterns.
    """

    kind: Kind
    steps: "list[SimpleCommand | Compound]"
    redirects: list[Redirect] = field(default_factory=list)
    name: str = ""
    words: list[Word] = field(default_factory=list)

    @property
    def may_stop_early(self) -> bool:
        """Whether it can end after its first step: `a && b`, or an `if` with no `else`."""
        last = self.steps[-1] if self.steps else None
        has_else = isinstance(last, Compound) and last.kind == "sequence"
        return self.kind == "chain" or (self.kind == "if" and not has_else)


Step = SimpleCommand | Compound


class Script(NamedTuple):
    body: Compound
    is_exact: bool
    """Whether bash surely reads it in the same way."""
    unparsed: str
    """Where the grammar found an error, the source without its heredocs. Else empty."""


_PARSER = Parser(Language(tree_sitter_bash.language()))

_HEREDOCS_REJECTED_SINGLY = 4
_OPERATOR = re.compile(r"(\d*)(<<<|<<-?|<>|&>>|&>|>>|[<>]&|>\||[<>])")
_SUBSTITUTIONS = {"command_substitution", "process_substitution", "arithmetic_expansion"}
_SIMPLE = {
    *("command", "declaration_command", "unset_command"),
    *("variable_assignment", "variable_assignments"),
}
_BLOCKS: dict[str, Kind] = {
    **dict.fromkeys(("program", "compound_statement", "do_group", "ERROR"), "sequence"),
    **dict.fromkeys(("while_statement", "c_style_for_statement"), "while"),
    **dict.fromkeys(("list", "negated_command"), "chain"),
    **dict.fromkeys(("if_statement", "elif_clause"), "if"),
    "case_item": "case",
    "subshell": "subshell",
    "pipeline": "pipeline",
    "else_clause": "sequence",
}


def parse(source: str) -> Script:
    reader = _TreeReader(source)
    body = reader.block("sequence", reader.root)
    is_broken = reader.root.has_error
    return Script(body, reader.lexer.is_exact and not is_broken, reader.code if is_broken else "")


class _TreeReader:
    def __init__(self, source: str) -> None:
        self._source = source
        self.lexer = Lexer(source, self._substitution_end)
        # Only a parse can tell that a `<<` was inside quotes or a comment after all.
        rejected: set[int] = set()
        while True:
            self._heredocs = find_heredocs(source, rejected)
            self.code = without_heredocs(source, self._heredocs)
            self.root = _PARSER.parse(masked(self.code)).root_node
            mistaken = [at for at in self._heredocs if not self._around(at, 1, {"file_redirect"})]
            if not mistaken:
                break
            # One mistake can cause the later ones, but a parse for each of many is too slow.
            rejected.update(mistaken[:1] if len(rejected) < _HEREDOCS_REJECTED_SINGLY else mistaken)

    def block(self, kind: Kind, node: Node) -> Compound:
        steps: list[Step] = []
        case_words = set(node.children_by_field_name("value")) if kind == "case" else ()
        for child in _flat_children(node):
            if child.type == "comment":
                # To bash, a `#` starts a comment only after a real break between words.
                before = self._source[max(0, child.start_byte - 2) : child.start_byte]
                self.lexer.is_exact &= before[-1:] in " \t\n;" and before[:1] != "\\"
            elif child.is_named and child not in case_words:
                steps.append(self._step(child))
            elif child.type == "&" and steps:
                steps[-1] = Compound("background", [steps[-1]])
            elif child.type == "((":
                self.lexer.is_exact = False  # Arithmetic can run commands that a variable holds.
        return Compound(kind, steps)

    def _step(self, node: Node) -> Step:
        if node.type in _SIMPLE:
            return self._command(node)
        if node.type in _BLOCKS:
            return self.block(_BLOCKS[node.type], node)
        if node.type == "test_command":
            return self._test(node)
        if node.type == "case_statement":
            return self._case(node)
        if node.type in ("redirected_statement", "function_definition", "for_statement"):
            return self._with_body(node)
        self.lexer.is_exact = False
        return SimpleCommand([(Text(":"),), *self._operands(node.start_byte, node.end_byte)])

    def _with_body(self, node: Node) -> Step:
        body = node.child_by_field_name("body")
        step = self._step(body) if body else SimpleCommand([])
        for child in node.children:
            if child.type == "file_redirect":
                self._redirect(step, child)
        if name := node.child_by_field_name("name"):
            return Compound("function", [step], name=self._text(name))
        if name := node.child_by_field_name("variable"):
            values = node.children_by_field_name("value")
            words = self.lexer.words(values[0].start_byte, values[-1].end_byte) if values else []
            return Compound("for", [step], name=self._text(name), words=words)
        return step

    def _command(self, node: Node) -> SimpleCommand:
        command = SimpleCommand([])
        start = node.start_byte
        for child in node.children:
            if child.type == "file_redirect":
                command.words += self.lexer.words(start, child.start_byte)
                self._redirect(command, child)
                start = child.end_byte
        command.words += self.lexer.words(start, node.end_byte)
        return command

    def _test(self, node: Node) -> SimpleCommand:
        words = self._operands if node.children[0].type == "[[" else self.lexer.words
        return SimpleCommand(words(node.start_byte, node.end_byte))

    def _case(self, node: Node) -> Compound:
        block = self.block("case", node)
        for holder in (node, *(child for child in node.children if child.type == "case_item")):
            for value in holder.children_by_field_name("value"):
                block.words += self._operands(value.start_byte, value.end_byte)
        return block

    def _operands(self, start: int, end: int) -> list[Word]:
        """Words in a test or a pattern, where `|`, `<` and brackets are no shell syntax."""
        was_exact = self.lexer.is_exact
        words = self.lexer.words(start, end)
        self.lexer.is_exact |= was_exact and not re.search(r"\$[({[\\]|`", self._source[start:end])
        return words

    def _redirect(self, step: Step, node: Node) -> None:
        """The grammar hangs a redirect on a whole list, where bash gives it to the last command."""
        while isinstance(step, Compound) and step.steps and step.kind in ("chain", "pipeline"):
            step = step.steps[-1]
        if not (operator := _OPERATOR.match(self._source, node.start_byte)):
            self.lexer.is_exact = False
            return
        target, *arguments = self.lexer.words(operator.end(), node.end_byte) or [()]
        if heredoc := self._heredocs.get(operator.start(2)):
            if heredoc.is_literal:
                target = (Text(self._source[heredoc.start : heredoc.end], quoted=True),)
            else:
                target = self.lexer.heredoc(heredoc.start, heredoc.end)
        step.redirects.append(Redirect(operator[1], operator[2].removesuffix("-"), target))
        if isinstance(step, SimpleCommand):
            step.words += arguments

    def _substitution_end(self, start: int) -> int | None:
        node = self._around(start, 2, _SUBSTITUTIONS)
        return node.end_byte if node else None

    def _around(self, start: int, length: int, types: set[str]) -> Node | None:
        """The node that the token at `start` belongs to, if it is of one of these types."""
        token = self.root.descendant_for_byte_range(start, start + length)
        node = token.parent if token and not token.is_named else None
        return node if node and node.type in types else None

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte]


def _flat_children(node: Node) -> list[Node]:
    """The grammar nests `a && b && c` leftwards, too deeply for recursion if the list is long."""
    children = node.children
    later: list[Node] = []
    while node.type == "list" and children[0].type == "list":
        later += reversed(children[1:])
        children = children[0].children
    return [*children, *reversed(later)]
