"""Putting the functions and classes of a listing where the file has those of the same name."""

import re
from dataclasses import dataclass, field

from oracle_tui.answers.patch import Conflict, LineEdit, indent_of, is_ellipsis
from oracle_tui.answers.placing.code_lines import is_code, is_comment
from oracle_tui.answers.placing.indentation import moved_to
from oracle_tui.answers.placing.insertion import after, after_imports, last_declaration
from oracle_tui.answers.placing.stretches import Rewrite, with_stretches
from oracle_tui.answers.placing.text_file import Span, TextFile
from oracle_tui.answers.syntax import (
    OutlinePart,
    all_parts,
    grammar_of,
    outline,
    outline_of_fragment,
)

ONLY_NEW = "it has nothing that the file has, so it may be only an example"
_RETURNS_VALUE = re.compile(r"\b(return|yield) +[^\s;]")


def with_definitions(lines: list[str], file: TextFile, lead_in: str) -> Rewrite | None:
    """Nothing unless the listing consists of definitions, imports and lines that the file has."""
    parsable = ["" if file.is_gap(line) and not is_comment(line) else line for line in lines]
    new = outline_of_fragment(file.path, lines if grammar_of(file.path) == "python" else parsable)
    old = outline(file.path, file.lines)
    if not new or not old or not any(part.name for part in new):
        return None
    merger = _Merger(lines, file, set(re.findall(r"\w+", lead_in)))
    statements = (lines[part.head : part.end] for part in new if part.kind == "other")
    if not all(file.loose.find(text) or is_ellipsis(text[0]) for text in statements):
        return None
    merger.merge(new, merger.scope_of(new, old), old)
    if not merger.has_replaced and not re.search(r"(?i)\b(add|append|insert)", lead_in):
        merger.question = ONLY_NEW
    return Rewrite(merger.edits, merger.question)


def _may_be_only_the_start(new: list[str], old: list[str]) -> bool:
    """Whether a definition has lost most of its lines, or every value that it returned."""
    kept, had = (sum(map(is_code, lines)) for lines in (new, old))
    returns, returned = (any(map(_RETURNS_VALUE.search, lines)) for lines in (new, old))
    return kept * 2 < had or (returned and not returns and kept <= had)


@dataclass
class _Merger:
    lines: list[str]
    file: TextFile
    words: set[str]
    """Those said before the listing, which may name its class."""
    edits: list[LineEdit] = field(default_factory=list)
    question: str | None = None
    has_replaced: bool = False

    def scope_of(self, new: list[OutlinePart], top: list[OutlinePart]) -> list[OutlinePart]:
        """The statements of the file or class that the listing is a part of."""
        names = {part.name for part in new if part.name}
        first = next(part for part in new if part.name)
        head = " ".join(self.lines[first.head : first.head + 2])
        is_method = bool(indent_of(head) or re.search(r"\( *(&?(mut )?self|cls)\b", head))
        classes = [part for _, part in all_parts(top) if part.kind == "class" and part.members]
        scopes = [(part.name, part.members) for part in classes]
        scopes += [] if is_method and classes else [("", top)]
        having = [(name, parts) for name, parts in scopes if names & {p.name for p in parts}]
        if not having and (not is_method or names & {part.name for part in top}):
            return top
        candidates = having or scopes
        named = [scope for scope in candidates if self.words & set(scope[0].split()[-1:])]
        if len(candidates) > 1 and len(named) != 1:
            raise Conflict(f"it is not clear which `{first.name}` it means")
        if not named and any(self.words & {name} for name, _ in scopes):
            self.question = f"the class that the answer names has no `{first.name}`"
        return (named or candidates)[0][1]

    def merge(self, new: list[OutlinePart], old: list[OutlinePart], top: list[OutlinePart]) -> None:
        previous = None
        for number, part in enumerate(new):
            text = self.lines[self._own_start(part) : part.end]
            if part.kind == "import":
                self._add_import(self.lines[part.head : part.end], top)
            elif not part.name:
                own = self.lines[part.head : part.end]
                if not self.file.loose.find(own) and not is_ellipsis(own[0]):
                    self.question = (
                        "it has a statement that belongs to no definition, left out here"
                    )
            elif twin := self._twin(part, old):
                self._replace(part, twin, top)
                previous = twin
            else:
                self.edits.append(
                    after(self.file, previous or self._place(new[number:], old), text)
                )

    def _place(self, rest: list[OutlinePart], old: list[OutlinePart]) -> OutlinePart:
        """What a new part follows: whatever comes before the next one that the file has."""
        twin = next(filter(None, (self._twin(part, old) for part in rest if part.name)), None)
        return last_declaration([part for part in old if twin and part.end <= twin.start] or old)

    def _twin(self, part: OutlinePart, old: list[OutlinePart]) -> OutlinePart | None:
        twins = [other for other in old if other.name == part.name]
        if len(twins) > 1:
            heading = self._heading(self.lines, part)
            twins = [t for t in twins if t.parameters and t.parameters == part.parameters] or [
                twin for twin in twins if self._heading(self.file.lines, twin) == heading
            ]
            if len(twins) != 1:
                raise Conflict(f"the file has more than one `{part.name}`")
        elif twins and twins[0].parameters.count(",") != part.parameters.count(","):
            self.question = f"this `{part.name}` may be meant as an overload, beside the old one"
        return twins[0] if twins else None

    def _heading(self, lines: list[str], part: OutlinePart) -> str:
        return "".join(map(self.file.essence_of, lines[part.start : part.head + 1]))

    def _own_start(self, part: OutlinePart) -> int:
        """Past any remark above it that stands for other code."""
        gaps = (n for n in range(part.start, part.head) if self.file.is_gap(self.lines[n]))
        return max(gaps, default=part.start - 1) + 1

    def _replace(self, part: OutlinePart, twin: OutlinePart, top: list[OutlinePart]) -> None:
        file, self.has_replaced = self.file, True
        text = self.lines[self._own_start(part) : part.end]
        has_gaps = any(file.is_gap(line) or is_ellipsis(line) for line in text)
        missing = {m.name for m in twin.members if m.is_definition} - {m.name for m in part.members}
        if twin.members and (missing or has_gaps) and any(m.name for m in part.members):
            if not any(map(file.is_gap, self.lines[part.head : part.end])):
                self.question = f"it leaves out `{min(missing or {'...'})}`, which is kept here"
            if file.essence_of(self.lines[part.head]) != file.essence_of(file.lines[twin.head]):
                head = moved_to([self.lines[part.head]], indent_of(file.lines[twin.head]), file)
                self.edits.append(LineEdit(twin.head, twin.head + 1, head))
            self.merge(part.members, twin.members, top)
        elif has_gaps and (inner := with_stretches(text, file, Span(twin.start, twin.end))):
            self.edits += inner.edits
            self.question = self.question or inner.question
        else:
            if _may_be_only_the_start(text, file.lines[twin.head : twin.end]):
                self.question = f"it may be only the start of `{part.name}`, whose end would go"
            self.edits.append(self._in_place_of(twin, text, part.head - self._own_start(part)))

    def _in_place_of(self, twin: OutlinePart, text: list[str], head: int) -> LineEdit:
        """The old comments and decorators stay, unless the new text has some of its own."""
        lines = moved_to(text, indent_of(self.file.lines[twin.head]), self.file)
        old = self.file.lines[twin.start : twin.head]
        comments, decorators = (
            [line for line in lines[:head] if is_comment(line) == kind]
            or [line for line in old if is_comment(line) == kind]
            for kind in (True, False)
        )
        if not head:
            return LineEdit(twin.head, twin.end, lines)
        return LineEdit(twin.start, twin.end, [*comments, *decorators, *lines[head:]])

    def _add_import(self, text: list[str], top: list[OutlinePart]) -> None:
        if not self.file.spans_of(" ".join(text)):
            self.edits.append(after_imports(self.file, top, text))
