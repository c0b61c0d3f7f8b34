"""A shell command as a small tree, read with tree-sitter-bash. Both judges start from here."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from oracle_tui.guard.words import Lexer, Text, Word

Kind = Literal[
    "sequence", "chain", "branch", "subshell", "pipeline", "background", "for", "while", "function"
]


class Redirect(NamedTuple):
    """`target` is a file, a descriptor or, after `<<` and `<<<`, the text itself."""

    descriptor: str
    operator: str
    target: Word


@dataclass
class Command:
    words: list[Word]
    redirects: list[Redirect] = field(default_factory=list)


@dataclass
class Block:
    """`name` is a function's name or a loop's variable, and `words` are that variable's values."""

    kind: Kind
    steps: "list[Command | Block]"
    redirects: list[Redirect] = field(default_factory=list)
    name: str = ""
    words: list[Word] = field(default_factory=list)


Step = Command | Block


class Script(NamedTuple):
    """`is_broken`: the grammar found an error. `is_exact`: bash surely reads it in this way."""

    body: Block
    is_broken: bool
    is_exact: bool


_PARSER = Parser(Language(tree_sitter_bash.language()))

# What the grammar trips over, and a stand-in of the same length. Words and operators are read
# from the real source, and offsets agree because the masked source is ASCII.
_MASKS = (
    (re.compile(r"[^\t\n -~]|(?<=[\n\t ])(?<!<< )\\(?=\w)"), "_"),
    (re.compile(r"(?<![$\w])\{([\w/-]*,[\w/,~.-]*)\}"), r"_\1_"),
    (re.compile(r"<<<"), "<  "),
    (re.compile(r"<>"), "> "),
)
_OPERATOR = re.compile(r"(\d*)(<<<|<<|<>|&>>|&>|>>|[<>]&|>\||[<>])")
_SUBSTITUTIONS = {"command_substitution", "process_substitution", "arithmetic_expansion"}
_REDIRECTS = {"file_redirect", "heredoc_redirect"}
_SIMPLE = {
    *("command", "declaration_command", "unset_command"),
    *("variable_assignment", "variable_assignments"),
}
_BLOCKS: dict[str, Kind] = {
    **dict.fromkeys(("program", "compound_statement", "do_group", "ERROR"), "sequence"),
    **dict.fromkeys(("else_clause", "c_style_for_statement"), "sequence"),
    **dict.fromkeys(("list", "negated_command"), "chain"),
    **dict.fromkeys(("if_statement", "elif_clause", "case_statement", "case_item"), "branch"),
    "subshell": "subshell",
    "pipeline": "pipeline",
    "while_statement": "while",
}


def parse(source: str) -> Script:
    reader = _Reader(source)
    body = reader.block("sequence", reader.root)
    is_broken = reader.root.has_error
    return Script(body, is_broken, reader.lexer.is_exact and not is_broken)


class _Reader:
    def __init__(self, source: str) -> None:
        masked = self._source = source
        for pattern, stand_in in _MASKS:
            masked = pattern.sub(stand_in, masked)
        self.root = _PARSER.parse(masked.encode()).root_node
        self.lexer = Lexer(source, self._substitution_end)

    def block(self, kind: Kind, node: Node) -> Block:
        children = node.children
        later: list[Node] = []
        while node.type == "list" and children[0].type == "list":  # `a && b && c` nests leftwards.
            later += reversed(children[1:])
            children = children[0].children
        steps: list[Step] = []
        for child in (*children, *reversed(later)):
            if child.type == "comment":
                before = self._source[max(0, child.start_byte - 2) : child.start_byte]
                self.lexer.is_exact &= before[-1:] in " \t\n;" and before[:1] != "\\"
            elif child.is_named:
                steps.append(self._step(child))
            elif child.type == "&" and steps:
                steps[-1] = Block("background", [steps[-1]])
            elif child.type == "((":
                self.lexer.is_exact = False  # Arithmetic can run commands that a variable holds.
        return Block(kind, steps)

    def _step(self, node: Node) -> Step:
        if node.type in _SIMPLE:
            return self._command(node)
        if node.type in _BLOCKS:
            return self.block(_BLOCKS[node.type], node)
        if node.type == "test_command":
            return self._test(node)
        if node.type not in ("redirected_statement", "function_definition", "for_statement"):
            return Command([(Text(":"),), *self._operands(node.start_byte, node.end_byte)])
        body = node.child_by_field_name("body")
        step = self._step(body) if body else Command([])
        for child in node.children:
            if child.type in _REDIRECTS:
                step = self._redirected(step, child)
        if name := node.child_by_field_name("name"):
            return Block("function", [step], name=self._text(name))
        if name := node.child_by_field_name("variable"):
            values = node.children_by_field_name("value")
            words = self.lexer.words(values[0].start_byte, values[-1].end_byte) if values else []
            return Block("for", [step], name=self._text(name), words=words)
        return step

    def _command(self, node: Node) -> Command:
        command = Command([])
        start = node.start_byte
        for child in node.children:
            if child.type in _REDIRECTS:
                command.words += self.lexer.words(start, child.start_byte)
                self._redirected(command, child)
                start = child.end_byte
        command.words += self.lexer.words(start, node.end_byte)
        return command

    def _test(self, node: Node) -> Command:
        words = self._operands if node.children[0].type == "[[" else self.lexer.words
        return Command(words(node.start_byte, node.end_byte))

    def _operands(self, start: int, end: int) -> list[Word]:
        """Words in a test or a pattern, where `|`, `<` and brackets are no shell syntax."""
        was_exact = self.lexer.is_exact
        words = self.lexer.words(start, end)
        self.lexer.is_exact |= was_exact and not re.search(r"\$[({[\\]|`", self._source[start:end])
        return words

    def _redirected(self, step: Step, node: Node) -> Step:
        """The grammar hangs a redirect on a whole list, where bash gives it to the last command."""
        if isinstance(step, Block) and step.steps and step.kind in ("chain", "pipeline"):
            step.steps[-1] = self._redirected(step.steps[-1], node)
            return step
        operator = _OPERATOR.match(self._source, node.start_byte)
        if not operator:
            self.lexer.is_exact = False
            return step
        if operator[2] == "<<":
            return self._with_heredoc(step, node)
        target, *arguments = self.lexer.words(operator.end(), node.end_byte) or [()]
        step.redirects.append(Redirect(operator[1], operator[2], target))
        if isinstance(step, Command):
            step.words += arguments
        return step

    def _with_heredoc(self, step: Step, node: Node) -> Step:
        """The rest of the heredoc's first line, such as `| sh`, is inside its node."""
        whole, is_literal = step, False
        for child in node.named_children:
            if child.type == "heredoc_start":
                is_literal = bool(re.search(r"""['"\\]""", self._text(child)))
            elif child.type == "heredoc_body":
                text: Word = (Text(self._text(child), quoted=True),)
                if not is_literal:
                    text = self.lexer.document(child.start_byte, child.end_byte)
                step.redirects.append(Redirect("", "<<", text))
            elif child.type in _REDIRECTS:
                self._redirected(step, child)
            elif child.type == "pipeline":
                whole = Block("pipeline", [step, *self.block("pipeline", child).steps])
            elif child == node.child_by_field_name("right"):
                whole = Block("chain", [step, self._step(child)])
        if isinstance(step, Command) and (rest := node.children_by_field_name("argument")):
            step.words += self.lexer.words(rest[0].start_byte, rest[-1].end_byte)
        return whole

    def _substitution_end(self, start: int) -> int | None:
        opener = self.root.descendant_for_byte_range(start, start + 2)
        node = opener and opener.parent
        return node.end_byte if node and node.type in _SUBSTITUTIONS else None

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte]
