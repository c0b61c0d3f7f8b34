"""What a file becomes by a listing: code that an answer gives without `+` and `-`.

The listing may be all of the file, some of its definitions, a stretch between lines that the file
has, or just a quotation. The file decides which, and what would drop unquoted code needs a yes.
"""

import re
from itertools import groupby
from typing import NamedTuple

from oracle_tui.answers.parsing.search_replace import derived_hunks, replacing
from oracle_tui.answers.patch import (
    Conflict,
    Hunk,
    LineEdit,
    Listing,
    has_words,
    indent_of,
)
from oracle_tui.answers.placing.code_lines import is_remark
from oracle_tui.answers.placing.definitions import with_definitions
from oracle_tui.answers.placing.stretches import Rewrite, with_stretches
from oracle_tui.answers.placing.text_file import TextFile
from oracle_tui.answers.syntax import (
    OutlinePart,
    all_parts,
    grammar_of,
    outline,
    outline_of_fragment,
)
from oracle_tui.text import count

_ADDS = re.compile(r"(?i)\b(add|append)\b")
_NO_PLACE = "nothing shows where in the file this code goes"


class Derived(NamedTuple):
    hunks: list[Hunk]
    """Empty if the file has the listing already."""
    question: str | None = None


def hunks_for(listing: Listing, file: TextFile, lead_in: str) -> Derived:
    old = file.lines
    new = [line.removesuffix("\r") for line in listing.lines]
    if listing.extent == "appended":
        return Derived([] if old[-len(new) :] == new else derived_hunks(old, old + new))
    if listing.replaces and _is_quotation(listing.replaces, file):
        return Derived(replacing(listing.replaces, new))
    if listing.extent == "unknown" and _is_verbatim(new, file):
        return Derived([])
    rewrite = _rewrite(listing, new, file, lead_in)
    result = old.copy()
    for edit in sorted(rewrite.edits, key=lambda edit: edit[:2])[::-1]:
        result[edit.start : edit.end] = edit.lines
    is_abridged = listing.extent == "unknown" and _is_quotation(new, file)
    question = "it only leaves out lines, so it may just quote the file" if is_abridged else None
    return Derived(derived_hunks(old, result), rewrite.question or question)


def _rewrite(listing: Listing, new: list[str], file: TextFile, lead_in: str) -> Rewrite:
    whole = [LineEdit(0, len(file.lines), new)]
    has_gaps = any(map(file.is_gap, new))
    if not any(map(has_words, file.lines)):
        is_meant = listing.is_labelled or listing.extent == "whole"
        return Rewrite(whole, None if is_meant else "it may not be meant for this empty file")
    if not has_gaps and (listing.extent == "whole" or _is_whole(listing, new, file)):
        return Rewrite(whole)
    is_flat = not grammar_of(file.path) and not any(indent_of(x) for x in file.lines if x.strip())
    if is_flat and _ADDS.search(lead_in) and not any(x in file.loose for x in new if x.strip()):
        question = "nothing says where it goes, so it is put last" if file.is_prose else None
        return Rewrite([LineEdit(len(file.lines), len(file.lines), new)], question)
    rewrite = with_definitions(new, file, lead_in) or with_stretches(new, file, file.whole)
    if rewrite:
        return rewrite
    if listing.extent == "whole":
        return Rewrite(whole)  # A remark that takes the place of code is asked about later.
    if listing.is_labelled and not has_gaps and _share_kept(new, file) >= 0.2:
        lost = count(sum(line not in set(new) for line in file.exact.lines), "line")
        return Rewrite(whole, f"it may be only a part of the file, which would lose {lost}")
    raise Conflict(_NO_PLACE)


def _is_whole(listing: Listing, new: list[str], file: TextFile) -> bool:
    """Whether it has the file's beginning and end, and leaves out nothing that has a name."""
    old_code, new_code = (
        list(filter(has_words, map(file.essence_of, x))) for x in (file.lines, new)
    )
    if not old_code or not new_code or _share_kept(new, file) < 0.3:
        return False
    starts_alike, ends_alike = old_code[0] == new_code[0], old_code[-1] == new_code[-1]
    is_as_long = len(new_code) >= 0.8 * len(old_code)
    before, after = outline(file.path, file.lines), outline_of_fragment(file.path, new)
    if not before or not any(part.name for part in before):
        return is_as_long and (starts_alike or ends_alike) and _share_kept(new, file) >= 0.6
    if not after:
        return starts_alike and ends_alike and is_as_long

    def number(parts: list[OutlinePart], kind: str) -> int:
        return sum(part.kind == kind for part in parts)

    old_names, new_names = ({name for name, _ in all_parts(parts)} for parts in (before, after))
    has_imports = bool(number(after, "import")) or not number(before, "import")
    has_statements = ends_alike or number(after, "other") >= number(before, "other")
    is_renamed = (
        listing.is_labelled and is_as_long and len(old_names & new_names) * 2 >= len(old_names)
    )
    has_names = old_names <= new_names or (is_renamed and len(new_names) >= len(old_names))
    return has_imports and has_statements and has_names and (starts_alike or is_as_long)


def _share_kept(new: list[str], file: TextFile) -> float:
    given = set(map(file.essence_of, new))
    code = list(filter(has_words, map(file.essence_of, file.lines)))
    return sum(line in given for line in code) / max(1, len(code))


def _is_verbatim(lines: list[str], file: TextFile) -> bool:
    """Whether the file has each stretch of it, between the remarks that leave lines out."""
    stretches = (list(group) for is_gap, group in groupby(lines, file.is_gap) if not is_gap)
    filled = ("\n".join(stretch).strip("\n").split("\n") for stretch in stretches)
    return all(file.loose.find(stretch) for stretch in filled)


def _is_quotation(lines: list[str], file: TextFile) -> bool:
    """Whether its code is all in the file, in this order, and it has no new comment."""
    position = 0
    for line in lines:
        if line.strip() and not is_remark(line):
            ends = (span.end for span in file.spans_of(line) if span.start >= position)
            if not (position := next(ends, 0)):
                return False
    return True
