"""Reading the statement around a value from right to left, to learn whose value it is.

A name that the value is given to decides alone. Without one, as for an argument, an option or a
default, the nearest names before it decide, or else the call or command that it stands in.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from oracle_tui.pack.secret_check.names import NAME_HINT, SECRET_MEANINGS, Meaning, meaning_of

REACH = 240
"""How far from a value its statement is read."""
_LONGEST_ASSIGNMENT = 90
_MINIFIED_SPACING = 25
_NAMES_BACK = 6

_USUAL_USER = r"\b(?:root|admin|[Aa]dministrator|sa|postgres)|@[\w-]+\.[a-z.]+"
HINT = rf"""{NAME_HINT}|\s-[uUD]|[-/]user\b|echo |printf |(?:{_USUAL_USER})(?:["'],| ?[:/] ?\w)"""
"""For RE2: every statement that can give a secret away holds this."""

_OPEN_LINE = re.compile(r"(?:[,(:\[{>|+\\]|(?<!=)=|[>|]-)\s*\Z")
_ESCAPED = re.compile(r"&quot;|\\+[nrt]|\\(?=[\"'])")
_NAME = re.compile(r"[A-Za-z_][\w./@-]*")
_OWNER = re.compile(
    r"""(?<![\w.]) ([A-Za-z_][\w.-]*+) [\s"'`\[\]*]*+ (?:[:?!=]?=>?|:|<-)
        [\s"'`(\[{<>|@*-]* (?:(?<!\w)[bfruN]["'`]+)? \Z""",
    re.VERBOSE,
)
_STANDS_FOR_PARENT = re.compile(
    r"(?i)(?:\w+\.)?"
    r"(?:value|default(?:value)?|data|text|content|params|args|(?:secret)?str|string)$"
)
_TWO_WORD_NAME = re.compile(r"(?<=[A-Za-z]) (?=(?i:key|token)\b)")
_BASE64_RUN = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{56,}=*")
_KEY_TAG = re.compile("</?key>")
_NAMES_SOMETHING = re.compile(
    r"""(?:\barn:\S*|://\S*:|\bKEY `|\b(?i:get|find)(?!\w*(?:By|_by))\w*\(["'])\Z"""
)
"""An AWS resource, a port, an SQL index, or what a function is to look up."""
_IN_STRING_OR_COMMENT = re.compile(r"""^\s*[*#]+\s|(?:^|\s)(?://|/\*|#\s)""")
_ACCOUNT = re.compile(
    rf"""["'](?:[\w.+-]+(?=@))?(?:{_USUAL_USER})["'],\s*\w?["']\Z"""
    r"|(?<!\S)(?:root:|admin(?::| / ))\Z"
)

# Command lines
_PASSWORD_OPTION = re.compile(r"""\s-[pPaw]\s?["']?\Z""")
_USER_OPTION = re.compile(r"(?<!\S)(?:-[uUD]|--user\w*|/user:)")
_AFTER_USER = re.compile(_USER_OPTION.pattern + r"""[\s=]*["']?[^\s:%]+["']?[:% ]["']?\Z""")
_ECHOED = re.compile(r"""\b(?:echo|printf)\s(?:-\w\s)?["']?(?:\w+:)?\Z""")
_PIPED_TO_LOGIN = re.compile(r"""["']?\s*\|[^\n|]*(?:pass|login|sudo\s+-\w*S)""")

# Calls and sentences
_ANOTHER_LITERAL = re.compile(r"""["'],\s*["']""")
_OTHER_VALUE = re.compile(r""",[^,]*,|\w["']\s*,""")
_TAKES_ITS_VALUE = re.compile(r"(?i)\.(?:equals|set|put)\w*$")
_SENTENCE_END = re.compile(r"[;.]\s|[)}],\s*[({]")
_CALLEE = re.compile(r"(?<![\w.])([\w.]++)[(=]?\(")
_ARGUMENT = re.compile(r"""[(,]\s*\w?["']\Z""")
_LATER_ARGUMENT = re.compile(r"""(?:,|\b(?i:auth\w*|log.?in)\()\s*\w?["']\Z""")
_LOGIN_AND_USER = re.compile(r"(?<!\S)(\w++):? (?:is )?(?:[\w.@-]+(?::| / ))?\Z")


class ValuePlace(NamedTuple):
    meaning: Meaning
    is_direct: bool
    """Whether it is given straight to that name or function, and does not merely stand near it."""


@lru_cache(maxsize=4096)
def is_plain(name: bytes) -> bool:
    """Whether a value that is given to this name is surely no secret."""
    is_known = meaning_of(name.decode()) not in (None, Meaning.HARMLESS)
    return not is_known and not _STANDS_FOR_PARENT.match(name.decode())


def statement_before(data: bytes, start: int) -> str:
    """The value's line up to it, and the lines before for as long as they belong to it."""
    text = data[max(0, start - REACH) : start].decode("latin-1")
    *lines, lead = _ESCAPED.sub(lambda escape: '"' * (escape[0] == "&quot;") or " ", text).split(
        "\n"
    )
    lines = [line for line in lines if line.strip()]
    owner = _owner(lead)
    if owner and _STANDS_FOR_PARENT.match(owner):
        return " ".join([*lines[-3:], lead])
    whole = lead
    while lines and not owner and _OPEN_LINE.search(lines[-1]) and _is_continued(whole):
        whole = f"{lines.pop().strip()} {whole.strip()}"
        owner = _owner(whole)
    # An item of a long list has nothing to do with the item before it.
    return lead if whole.startswith(tuple("\"'")) and "," in whole else whole


def _owner(lead: str) -> str:
    """The name that the value is given to, as in `name = `, `"name": [` or `name <- `."""
    owner = _OWNER.search(lead, max(0, len(lead) - _LONGEST_ASSIGNMENT))
    return owner[1] if owner else ""


def _is_continued(lead: str) -> bool:
    """Whether this is only the rest of something: arguments, options or a bare value."""
    return not re.search(r"[=({]|\w: ", re.sub(r""""[^"]*"|'[^']*'""", "", lead))


def is_literal(lead: str) -> bool:
    """In code, any other word is a variable or a number."""
    if lead.endswith(tuple("\"'`")):
        return True
    if len(lead) > _LONGEST_ASSIGNMENT and lead.count(" ") < len(lead) / _MINIFIED_SPACING:
        return False  # In minified code, the quotes cannot be counted from the line's start.
    is_in_string = any(lead.count(quote) % 2 for quote in "\"'`")
    return is_in_string or _IN_STRING_OR_COMMENT.search(lead) is not None


def place_of(lead: str, rest: str) -> ValuePlace | None:
    """What the text before and after a value says that it is, if that is a secret."""
    if _AFTER_USER.search(lead) or (_ECHOED.search(lead) and _PIPED_TO_LOGIN.match(rest)):
        return ValuePlace(Meaning.PASSWORD, is_direct=False)
    if _NAMES_SOMETHING.search(lead):
        return None
    lead = _BASE64_RUN.split(lead)[-1]  # Any short name occurs in one by chance.
    lead = _TWO_WORD_NAME.sub("_", _KEY_TAG.sub(" ", lead))
    owner = _owner(lead)
    if owner and not _STANDS_FOR_PARENT.match(owner):
        if (meaning := meaning_of(owner)) in SECRET_MEANINGS:
            return ValuePlace(meaning, is_direct=True)
        if owner.lower().endswith(("login", "authentication")):
            return ValuePlace(Meaning.ANY_KEY, is_direct=True)
        if not lead.endswith(":") or meaning:  # In `login is bob:VALUE`, bob is no owner.
            return None
    if _PASSWORD_OPTION.search(lead):
        meanings = set(map(meaning_of, _NAME.findall(lead)))
        is_login = _USER_OPTION.search(lead) or {Meaning.LOGIN, Meaning.PASSWORD} & meanings
        return ValuePlace(Meaning.PASSWORD, is_direct=False) if is_login else None
    if lead.rstrip("\"'").endswith("(") and _ANOTHER_LITERAL.match(rest):
        return None  # In `Password("bob", "…")`, the first names whose it is.
    return _by_nearest_name(_SENTENCE_END.split(lead)[-1]) or _by_call(lead)


def _by_nearest_name(lead: str) -> ValuePlace | None:
    names = [name for name in _NAME.finditer(lead) if not _STANDS_FOR_PARENT.match(name[0])]
    for back, name in enumerate(reversed(names[-_NAMES_BACK:])):
        meaning, between = meaning_of(name[0]), lead[name.end() :]
        if meaning is Meaning.HARMLESS:
            return None
        if (name[0] == "pass" and between[:1] not in "\"'") or between.lstrip().startswith("+"):
            continue  # A verb, or a variable that is joined to the text.
        is_callee = between.startswith("(")
        if is_callee and not _TAKES_ITS_VALUE.search(name[0]):
            meaning = meaning_of(name[0].rpartition(".")[2])  # Not `credentials.list(…)`.
        if meaning in SECRET_MEANINGS and (is_callee or not _OTHER_VALUE.search(between)):
            is_weak = meaning is Meaning.ANY_KEY and back
            return None if is_weak else ValuePlace(meaning, is_direct=not back)
    return None


def _by_call(lead: str) -> ValuePlace | None:
    """A password follows its user, and a function that signs or encrypts takes a key."""
    callees = set(map(meaning_of, _CALLEE.findall(lead)))
    if _ACCOUNT.search(lead) or (Meaning.LOGIN in callees and _LATER_ARGUMENT.search(lead)):
        return ValuePlace(Meaning.PASSWORD, is_direct=True)
    if Meaning.CLIENT in callees and _ARGUMENT.search(lead):
        return ValuePlace(Meaning.ANY_KEY, is_direct=False)
    if Meaning.CRYPTO in callees and _ARGUMENT.search(lead):
        return ValuePlace(Meaning.KEY, is_direct=True)
    last = _LOGIN_AND_USER.search(lead)
    is_login = last and meaning_of(last[1]) is Meaning.LOGIN
    return ValuePlace(Meaning.PASSWORD, is_direct=False) if is_login else None
