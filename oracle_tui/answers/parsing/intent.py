"""What the words around a block say of it: wanted, one of several, or a warning.

Words can only hold a block back or say how much of a file it is. Whether it fits, and whether it
loses anything, is always decided by the file.
"""

import re
from collections import defaultdict

from oracle_tui.answers.patch import Alternative, Patch

_BLOCK = r"(?:this|that|these|it|so|the (?:following|one|next|below)|what follows|below)"
_BAD = (
    r"(?:wrong|bad|incorrect|broken|buggy|unsafe|insecure|harmful|dangerous|naive|tempting|rejected"
    r"|anti-?pattern|counter-?example|a mistake|a trap|a bad idea|not recommended|discouraged)"
)
_WARNS = re.compile(
    rf"(?:\bnot|n't|\bnever|\bavoid\w*|\bresist|\bagainst)\b(?! forget| only| hesitate)"
    rf"(?: \w+){{0,4}}? {_BLOCK}"
    r"(?: (?:patch|diff|change|fix|one|way|approach|version|code|below))?"
    r"(?: (?:either|instead|though|here|at all))? *(?:[:.!,;(—–]|-|$)"
    rf"|\b{_BLOCK}(?: \w+){{0,2}} (?:is|are|would be|looks \w+,? but is)(?: \w+)? {_BAD}"
    rf"|\b{_BLOCK}(?: \w+){{0,2}} (?:would|will|wo|does|do|should|must) ?"
    r"(?:not|n't) "
    r"(?:work|help|fix|be (?:applied|used|merged))"
    rf"|^(?:(?:the|an?) )?(?:\w+,? but )?{_BAD}"
    r"(?: (?:fix|way|example|approach|version|patch|change|solution|code))? *(?:[:(,—–]|$)"
    rf"|\b(?:an?|one) {_BAD} (?:fix|way|approach|version|patch|diff|change|solution)\b"
    r"|\b(?:common|typical|easy) (?:mistake|pitfall|trap)|\b(?:rejected|ruled out) (?:it|this)"
    r"|\b(?:be tempted|tempting|what not to|not to do|counter-?example|anti-?pattern)"
    r"|\bfor (?:illustration|reference|comparison|contrast)\b"
    r"|\bonly (?:an illustration|to illustrate)"
    r"|^(?:do not|don't|never|avoid)(?: (?:do|apply|use|write))? *[:.!]?$|[❌✗✘🚫⛔👎]"
)
_WARNS_AFTER = re.compile(
    r"(?:but |please )?(?:do not|don't|never) (?:do|apply|use|merge) "
    r"(?:that|it|the above|this\b(?!.*:))"
    rf"|(?:but )?(?:that|the above)(?: \w+)? (?:is|would be)(?: \w+)? {_BAD}"
)
_NUMBERED = re.compile(
    r"(?:\w+ [—–-] |\w+: )?(?:option|opción|opção|alternative|approach|variante?|solution|route"
    r"|plan(?= [ab]\b)|choice|方案|вариант) ?#?(\d|[a-d]\b|one|two|three)"
    r"|(first|second|third) (?:option|alternative|approach|way)"
)
_FIRST = ("1", "a", "one", "first")
_ANOTHER = re.compile(
    r"^(?:or|otherwise)\b|[.!?] or\b[^.]*:$"
    r"|(?:^|[.!?] |\()(?:alternativ\w+|failing that|as an alternative"
    r"|a(?:nother|n alternative| different| second) (?:way|option|approach|fix|solution)"
    r"|if you(?:'d| would)? (?:prefer|rather)|(?:as a )?fallback[,:]"
    r"|if (?:that|this) (?:does ?n[o']t|fails|is ?n[o']t|is too))"
    r"|\binstead of (?:\w+ )?(?:[a-d]|\d)(?:[),.:]|$)"
    r"|\b(?:instead of|rather than|in place of) (?:the (?:above|first|previous)|that\b|this\b[,:])"
    r"|\b(?:this|the following|could|can)(?: \w+){0,2} instead[.:]?$|\bnot both\b"
)
_ONE_OF = re.compile(
    r"\b(?:pick|choose|apply|use|take)(?: just| only| exactly)? (?:one|either)"
    r"(?: of (?:these|them|the (?:two|three|following))| *[.:),]|$)"
    r"|\b(?:two|three) (?:options|alternatives|ways|possible fixes)\b|\beither:?$"
)
_WHOLE = re.compile(
    r"\b(?:whole|entire|full|complete|final)(?: \w+){0,2} (?:of )?(?:file|contents?|text|FILE)\b"
    r"|\b(?:contents?|all) of FILE|\boverwrite\b|\breplace (?:the file|FILE)(?: entirely)? with\b"
    r"|FILE \W*(?:full|complete|whole|entire)\b"
)
_PART = re.compile(r"\b(?:excerpt|snippet|partial|fragment|relevant|sketch|append|addition)")
_DESCRIBES = re.compile(
    r"\b(?:current(?:ly)?|existing|original|today|right now|has a bug|the (?:problem|bug|culprit)"
    r"|(?:for|an) example|e\.g\.|could|might|like this|something like|sketch|pseudo|roughly)"
)
_INSTRUCTS = re.compile(r"\b(?:replac|chang|updat|rewrit|swap|fix|correct|add|new\b|creat|use\b)")
_SAVE_AS = re.compile(
    r"(?i)(?:save|put) (?:this|that|it|the above)(?: \w+)? (?:as|in|to|at) `(\S+)`"
)
_NEW = re.compile(r"\b(?:new|creat\w+|save|put|add (?:an? |the )?(?:\w+ )?(?:file|module|FILE))\b")
_OLD_TEXT = re.compile(
    r"\b(?:replace|change|swap|before|old|current\w*|original|find|from|instead of)\b"
)
_NEW_TEXT = re.compile(
    r"(?:and |then )?(?:(?:replace|change|swap)(?: \w+){0,2} )?"
    r"(?:with|to|by|for|into|after|becomes|new|fixed|updated|use|write|should (?:be|become|read))"
    r"(?: (?:this|code|version|the following))?(?: \(.*\))?[:.]?"
)


def plain(text: str, name: str = "") -> str:
    """In lower case, without marks or a leading number. The file's name becomes `FILE`."""
    text = text[-600:].lower().replace("’", "'")
    text = re.sub(rf"[\w./-]*{re.escape(name.lower())}", "FILE", text) if name else text
    return re.sub(r"^(?:[^\w❌✗✘🚫⛔👎]|\d+[.)])+", "", " ".join(re.sub("[*`]", "", text).split()))


def warns_against(text: str) -> bool:
    """Whether the end of some prose presents what follows as something not to do."""
    last = re.split(r"(?<=[.!?]) (?=.{25})", plain(text))[-1]
    return bool(_WARNS.search(last)) and not last.startswith("if ")


def warns_against_last(text: str) -> bool:
    """Whether the start of some prose takes back the block before it."""
    return bool(_WARNS_AFTER.match(plain(text[:200])))


def calls_it_whole(text: str, name: str) -> bool:
    return bool(_WHOLE.search(plain(text, name))) and not calls_it_a_part(text)


def calls_it_a_part(text: str) -> bool:
    return bool(_PART.search(plain(text)))


def only_describes(text: str) -> bool:
    """Whether code is brought in as what there is, or might be, with no word of making it so."""
    return bool(_DESCRIBES.search(plain(text))) and not _INSTRUCTS.search(plain(text))


def name_for_last(text: str) -> str:
    """The file in "Save this as `a.py`.", after a block."""
    found = _SAVE_AS.match(text)
    return found[1] if found and not text.rstrip().endswith(":") else ""


def calls_it_new(text: str, name: str) -> bool:
    return bool(_NEW.search(plain(text, name)))


def pairs_old_with_new(before_first: str, between: str) -> bool:
    """As in "Replace: … with: …", or "Before: … After: …"."""
    return bool(_OLD_TEXT.search(plain(before_first)) and _NEW_TEXT.fullmatch(plain(between)))


class Alternatives:
    """Sorts patches into the options of a choice, as the answer is read from the top."""

    def __init__(self) -> None:
        self._options: dict[Alternative, list[Patch]] = defaultdict(list)
        self._current: Alternative | None = None
        self._choices = 0
        self._level = 0
        """Of the heading under which the current choice is made; no lower one ends it."""
        self._last_level = 0
        self._section: list[Patch] = []
        self._last_section: list[Patch] = []
        self._is_one_each = False
        self._since_another = 2
        """How much prose has come since some that offered another way."""

    def read_prose(self, text: str, heading_level: int) -> None:
        words = plain(text[:600])
        self._since_another += 1
        if heading_level:
            self._last_section, self._section = self._section or self._last_section, []
        if numbered := _NUMBERED.match(words):
            self._is_one_each = False
            if not self._current or (numbered[1] or numbered[2]) in _FIRST:
                self._begin_choice([] if (numbered[1] or numbered[2]) in _FIRST else None)
            self._next_option(heading_level)
        elif _ANOTHER.search(words) and heading_level:
            self._another_option(heading_level)
        elif _ANOTHER.search(words):
            self._since_another = 0
        elif _ONE_OF.search(words) and not self._current:
            self._begin_choice([])
            self._is_one_each, self._level = True, heading_level or self._last_level
        elif 0 < heading_level <= (self._level or heading_level):
            self._current, self._is_one_each = None, False
        self._last_level = heading_level or self._last_level

    def add(self, patches: list[Patch]) -> None:
        """The patches of one block."""
        if patches and self._since_another < 2:
            self._another_option(0)
        self._since_another = 2
        self._section += patches
        if self._current and patches:
            if self._is_one_each and self._options[self._current]:
                self._current = self._current._replace(number=self._current.number + 1)
            self._options[self._current] += patches

    def mark(self) -> None:
        """Give each patch its option. A first option that has no rival in code is no choice."""
        choices: dict[int, list[Alternative]] = defaultdict(list)
        for option, patches in self._options.items():
            if any(not patch.is_optional for patch in patches):
                choices[option.choice].append(option)
        for options in choices.values():
            if len(options) > 1 or options[0].number > 1:
                for option in options:
                    for patch in self._options[option]:
                        patch.option = option

    def _another_option(self, heading_level: int) -> None:
        if not self._current:
            self._begin_choice(None)
        if self._current and self._options[self._current]:
            self._next_option(heading_level)

    def _begin_choice(self, first: list[Patch] | None) -> None:
        """`first` are the patches of a first option that was not called one."""
        self._choices += 1
        first = self._section or self._last_section if first is None else first
        self._current = Alternative(self._choices, 1)
        self._options[self._current] = first.copy()
        self._level = 0

    def _next_option(self, heading_level: int) -> None:
        assert self._current
        if self._options[self._current] or self._level:
            self._current = self._current._replace(number=self._current.number + 1)
        self._level = heading_level or self._last_level or 6
