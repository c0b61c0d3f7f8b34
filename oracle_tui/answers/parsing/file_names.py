"""Which file an answer is speaking of, as it is read from the top."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from pygments.lexers import get_all_lexers

from oracle_tui.answers.parsing.headers import PATH
from oracle_tui.answers.syntax import grammar_of

SHELLS = ("sh", "bash", "zsh", "shell", "console")
LONGEST_LINE_READ = 300
MOST_WORDS_IN_A_LABEL = 5

_NAME_IN_INFO = re.compile(
    rf"""(?:^\w+[: ](?!\w+=)|(?:title|file|filename|path)=["']?|^(?=\S*\.\w+$))({PATH})"""
)
_QUOTED_NAME = re.compile(rf"(?:`|\*\*)({PATH})(?::[\d–-]+)?:?(?:`|\*\*)")
_CREATED = re.compile(
    rf"(?i)\b(?:create|new)(?: a| the)?(?: new)?(?P<file> file)?[,:]? `(?P<name>{PATH})`"
)
_TITLE = re.compile(
    rf"(?i)\s*(?:#|//|--|/\*|<!--|;)?[ =-]*(?:(?:new )?file(?:name|path)?: *|path: *)?({PATH})"
    r"(?P<remark> +\(.*\))?[ =-]*(?:\*/|-->)?\s*"
)
_ONLY_A_NAME = re.compile(rf"(?i)[\s#*/>\d.)-]*?(?:(?:file|in):? )?[*`]*({PATH})[*`:\s]*")
_HAS_EXTENSION = re.compile(r".*\.[a-zA-Z]\w*")
_SAME_LANGUAGE = ({"js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"}, {"c", "h", "cpp", "hpp"})
_TEXT_ENDINGS = {"txt", "env", "example", "gitignore", "dockerignore", "csv", "conf", "mod"}


class FileNames:
    def __init__(self, paths: Collection[str]) -> None:
        """`paths` are the project's, which tell a file's name from any other word."""
        self._known = {*paths, *(path.rpartition("/")[2] for path in paths)}
        self.label = ""
        """A name that stands as the title of the next block."""
        self.mentioned = ""
        """The one file named since the last block."""
        self.topic = ""
        """The file last named under the present heading."""
        self._topic_level = 0
        self.heading = ""
        """The name in the heading, if no block has come since."""

    def read_prose(self, text: str, heading_level: int) -> None:
        lines = [line[:LONGEST_LINE_READ] for line in text.split("\n")]
        names = {name for line in lines for name in self._names_in(line)}
        # `app.py` beside `src/app.py` is the same file.
        names = {a for a in names if not any(b.endswith(f"/{a}") for b in names)}
        if created := _CREATED.search(lines[-1]):
            is_file = self._is_file(created["name"]) or created["file"]
            names = {created["name"]} if is_file else names
        if names or 0 < heading_level <= (self._topic_level or heading_level):
            self.mentioned = self.topic = min(names) if len(names) == 1 else ""
            self._topic_level = heading_level
        self.label = ""
        last = lines[-1]
        if (bare := last.strip("#*`: ")) in self._known:  # Whatever characters it has.
            self.take(bare)
        elif (alone := _ONLY_A_NAME.fullmatch(last)) and self._may_be_file(alone[1]):
            self.take(alone[1])
        elif title := self.title_in(last):
            self.take(title)
        elif len(own := set(self._names_in(last))) == 1:
            outside_brackets = re.sub(r"\(.*?\)", "", last.replace(min(own), ""))
            if len(re.findall(r"[^\W\d]+", outside_brackets)) <= MOST_WORDS_IN_A_LABEL:
                self.take(min(own))

        self.heading = self.label if heading_level else self.heading

    def read_info(self, info: str) -> None:
        found = _NAME_IN_INFO.search(info[:LONGEST_LINE_READ])
        if found and self._may_be_file(found[1]):
            self.take(found[1])

    def title_in(self, line: str) -> str:
        """The file that a line of a block names, as in `# src/app.py`. Empty if it is code."""
        found = _TITLE.fullmatch(line[:LONGEST_LINE_READ])
        if not found or line.lstrip().startswith("#!") or not self._is_file(found[1]):
            return ""
        is_comment = not line.strip().startswith(found[1])
        return found[1] if is_comment or (found[1] in self._known and not found["remark"]) else ""

    def take(self, name: str) -> None:
        self.label = self.mentioned = self.topic = name

    def end_block(self) -> None:
        self.label = self.mentioned = self.heading = ""

    def _names_in(self, line: str) -> list[str]:
        words = (word.rstrip(".").strip("()") for word in re.findall(PATH, line))
        bare = [w for w in words if "." in w and (w in self._known or re.match(r"[\w.].*/", w))]
        return list(filter(self._is_file, [*_QUOTED_NAME.findall(line), *bare]))

    def _may_be_file(self, name: str) -> bool:
        return self._is_file(name) or bool(_HAS_EXTENSION.fullmatch(name))

    def _is_file(self, name: str) -> bool:
        if name in self._known or name.rpartition("/")[2] in _languages():
            return True
        is_known_kind = _ending(name) in _TEXT_ENDINGS or f"*.{_ending(name)}" in _languages()
        return "." in name and "//" not in name and (is_known_kind or _is_path(name))


def is_written_in(path: str, language: str) -> bool:
    """Whether a block with this language after its fence can hold the text of such a file."""
    ending = _ending(path)
    own = _languages().get(path.rpartition("/")[2]) or _languages().get(f"*.{ending}")
    if not language or language == ending or language in (own or ()):
        return True
    if not grammar_of(path):
        return language not in SHELLS or "env" in path
    endings = {kind[2:] for kind, names in _languages().items() if language in names}
    is_related = any(ending in group and endings & group for group in _SAME_LANGUAGE)
    return not endings or is_related


def _is_path(name: str) -> bool:
    return "/" in name and bool(_HAS_EXTENSION.fullmatch(name))


def _ending(name: str) -> str:
    return name.rpartition(".")[2]


@cache
def _languages() -> dict[str, set[str]]:
    """For each name or pattern, such as `*.py`, the words for its language."""
    languages: dict[str, set[str]] = defaultdict(set)
    for _, words, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            languages[pattern].update(words)
    return dict(languages)
